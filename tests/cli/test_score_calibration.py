"""The error rates for scores, on seeded simulations. bench/scores.py measures them more exactly."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from support import ROOT, reproaudit

BENCH = runpy.run_path(str(ROOT / "bench" / "scores.py"))
SMALL_SUITE = replace(BENCH["SUITE"], tasks=(100,) * 12 + (400,) * 3)
UNCHANGED = {
    "one task": BENCH["ONE_TASK"],
    "suite": SMALL_SUITE,
    "totals": replace(SMALL_SUITE, has_items=False),
    "samples": BENCH["SAMPLED"],
    "passages": BENCH["PASSAGES"],
}
TRIALS = 100
MOST_FALSE_BLOCKS = stats.binom.isf(0.005, TRIALS, 0.01)

pytestmark = pytest.mark.repetitive


@pytest.mark.parametrize("name", UNCHANGED)
def test_about_one_unchanged_run_in_a_hundred_is_blocked_even_with_a_tight_tolerance(name):
    for counts in BENCH["measure"](UNCHANGED[name], TRIALS, 1, "--tolerance", "0.1%").values():
        assert counts["block"] <= MOST_FALSE_BLOCKS


@pytest.mark.parametrize("name", ["one task", "suite", "totals"])
def test_most_unchanged_runs_pass(name):
    for counts in BENCH["measure"](UNCHANGED[name], 50, 2).values():
        assert counts["pass"] >= 43


@pytest.mark.parametrize(
    "design",
    [replace(BENCH["ONE_TASK"], loss=0.03), replace(SMALL_SUITE, loss=0.15, losing_tasks=1)],
)
def test_a_loss_is_blocked_and_never_passes(design):
    counts = BENCH["measure"](design, 40, 3)["gate"]
    assert (counts["pass"], counts["block"] >= 36) == (0, True)


@pytest.mark.parametrize("name", ["suite", "totals"])
def test_a_policy_from_three_pilots_keeps_the_error_rate(name):
    design, blocks = UNCHANGED[name], 0
    for trial in range(TRIALS // 2):
        runs = BENCH["draw_runs"](design, np.random.default_rng([4, trial]), 5)
        paths = [BENCH["write_record"](design, r, Path(f"{i}.json")) for i, r in enumerate(runs)]
        assert reproaudit("freeze", *paths[:3], "-o", "policy.json").returncode == 0
        for command in ("gate", "audit"):
            status = reproaudit(command, *paths[3:], "--policy", "policy.json").returncode
            assert status in (0, 1, 3)
            blocks += status == 1
    assert blocks <= MOST_FALSE_BLOCKS
