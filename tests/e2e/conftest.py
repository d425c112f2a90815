"""These tests need what ./dev e2e installs: real programs on PATH, and a model in $MODELS."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))
pytest.register_assert_rewrite("support", "plans")

from default_signals import _default_signals_in_children  # noqa: E402, F401

TIME_LIMIT_SECONDS = 1800  # longer than in pyproject.toml, because these tests run real models


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.timeout(TIME_LIMIT_SECONDS))


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
