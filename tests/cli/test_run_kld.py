"""The kld plugin, which runs reproaudit kld as a plan's measurement."""

import json
from pathlib import Path

import numpy as np
import pytest

from plans import plan, run, run_error, saved_record
from support import reproaudit


@pytest.fixture(autouse=True)
def _logits(_in_scratch_folder):
    generator = np.random.default_rng(1)
    reference = generator.normal(size=(32, 64)).astype("f4")
    for name, noise in (("reference", 0), ("near", 0.1), ("far", 0.5)):
        np.save(f"{name}.npy", reference + noise * generator.normal(size=(32, 64)).astype("f4"))


def kld(**settings):
    return {"kld": {"plugin": "kld", "settings": settings}}


def test_saved_logits_are_compared_with_the_reference_arm():
    run(plan(kld(args=["--threads", 1]), model={"full": "reference.npy", "small": "near.npy"}))
    direct = json.loads(reproaudit("kld", "reference.npy", "near.npy", "--format", "json").stdout)
    results = saved_record("r1")["results"]["kld"]
    assert (results["mean_full"], results["mean_small"]) == (0, direct["results"]["kld"]["mean"])


@pytest.mark.parametrize("keep", [False, True])
def test_a_gate_captures_each_side_and_compares_it(keep):
    measurements = kld(reference="reference.npy", capture=["cp", "{model}", "{output}"], keep=keep)
    verdict = run(plan(measurements, model="near.npy", gate={"head": {"model": "far.npy"}}))
    assert verdict.row("kld.mean")["outcome"] == "regression"
    assert bool(list(Path("out/launches").glob("*/logits"))) == keep


def test_sides_with_different_references_are_incomparable():
    head = {"settings": {"kld": {"reference": "other/reference.npy"}}}
    Path("other").mkdir()
    Path("far.npy").rename("other/reference.npy")
    path = plan(kld(reference="reference.npy"), model="near.npy", gate={"head": head})
    assert run(path)["decision"] == "incomparable"


def test_logits_that_are_not_finite_fail_with_the_reason():
    np.save("near.npy", np.full((32, 64), np.nan, "f4"))
    assert run(plan(kld(reference="reference.npy"), model="near.npy"))["decision"] == "incomplete"
    assert "NaN" in saved_record("r1")["failures"][0]["reason"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"capture": ["true"]}, 'the measurement needs a "reference"'),
        ({"reference": "gone"}, "gone: there is no such file"),
        ({"args": ["--format", "md"]}, "--format"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, words):
    assert words in run_error(plan(kld(**settings), model="near.npy"))
