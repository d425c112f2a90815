"""Fixtures for every command-line test. The time limit for a test is in pyproject.toml."""

import pytest

from default_signals import _default_signals_in_children  # noqa: F401

pytest.register_assert_rewrite("support", "logits")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # `run` keeps a key there.
    monkeypatch.setenv("XDG_DATA_HOME", f"{tmp_path}-data")
    monkeypatch.delenv("REPROAUDIT_ADDRESS_KEY", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", f"{tmp_path}-cache")
    # Git must not depend on who runs the tests.
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
