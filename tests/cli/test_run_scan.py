"""A plan that scans its models first."""

import numpy as np
import pytest

from models import f32, gguf, layers, norm
from plans import calls, plan, plugin, run, run_error, saved_record

NORM = "blk.1.attn_norm.weight"


def model(path, values=None):
    return str(gguf(layers() | ({} if values is None else {NORM: f32(values)}), path))


def test_a_clean_scan_goes_into_the_record():
    plugin()
    verdict = run(plan(model={"a": model("a.gguf"), "b": model("b.gguf")}, scan=True))
    assert (verdict["decision"], saved_record("r2")["scan"]["b.decision"]) == (
        "reproduced",
        "clean",
    )


def test_a_suspect_model_is_launched_and_is_a_finding():
    plugin()
    verdict = run(plan(model=model("m.gguf", 1000 * norm()), scan=True))
    assert (verdict["decision"], "suspect_model" in verdict.codes) == ("reproduced", True)


def test_a_faulty_model_is_never_launched():
    plugin(actions=["prepare", "launch"])
    broken = model("broken.gguf", np.full(256, np.nan))
    verdict = run(plan(model=model("m.gguf"), gate={"head": {"model": broken}}, scan=True))
    assert (verdict["decision"], calls()) == ("incomplete", [])
    assert NORM in saved_record("head")["scan"]["findings"][0]
    assert "broken.gguf is faulty" in saved_record("head")["failures"][0]["reason"]


@pytest.mark.parametrize("against", ["source.gguf", {"m": "source.gguf"}])
def test_a_model_can_be_compared_with_its_source(against):
    plugin()
    model("source.gguf")
    path = plan(models={"m": model("m.gguf", norm(seed=99))}, scan={"against": against})
    assert run(path)["decision"] == "incomplete"


def test_a_plan_whose_model_cannot_be_scanned_is_refused():
    plugin()
    assert "scan: the plan has no model" in run_error(plan(scan=True))
    assert "scan: " in run_error(plan(model="owner/name", scan=True))
    assert 'no model "x"' in run_error(plan(model="m.gguf", scan={"against": {"x": "a"}}))
    assert calls() == []
