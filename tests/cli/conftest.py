import pytest

pytest.register_assert_rewrite("support", "logits")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
