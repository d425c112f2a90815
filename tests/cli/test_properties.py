"""Properties that must hold for any records, checked on seeded random records."""

import itertools
import json
import random

import pytest

from records import files, frozen
from support import audit, imported, reproaudit, write

SEEDS = range(12)
KEYS = ["ppl", "acc", "tg_tps", "load_time_ms", "peak_rss_kib", "wobble", "file_bytes"]


def experiment(seed, count):
    """Reruns with models, arms, deltas, spreads, zeros and, for odd seeds, rounds."""
    rng = random.Random(seed)
    distributions = {
        (model, key): (
            rng.choice([0, -1, 1, 1, 1]) * 10 ** rng.uniform(-3, 6),
            rng.choice([0, 0.01, 0.2]),
        )
        for model in ("a.1", "b")
        for key in rng.sample(KEYS, 4)
    }

    def launch():
        results = {}
        for (model, key), (level, sigma) in distributions.items():
            x, y = (float(f"{level * k * rng.lognormvariate(0, sigma):.6g}") for k in (1, 1.5))
            arms = {f"{key}_x1": x, f"{key}_x2": y, f"{key}_delta": y - x}
            results.setdefault(model, {"tps": 50, "tps_stddev": 1}).update(arms)
        return {"results": results}

    def run(index):
        body = {"rounds": [launch() for _ in range(3)]} if seed % 2 else launch()
        return body | {"id": f"run {index}", "machine": {"gpu": rng.choice("AB"), "os": "x"}}

    return [run(index) for index in range(count)]


def shuffled(node, rng):
    if isinstance(node, dict):
        return {key: shuffled(node[key], rng) for key in rng.sample(list(node), len(node))}
    return [shuffled(each, rng) for each in node] if isinstance(node, list) else node


@pytest.mark.parametrize("seed", SEEDS)
def test_key_order_changes_nothing(seed):
    runs = experiment(seed, 2 + seed % 5)
    rng = random.Random(seed)
    for output_format in ("md", "json", "csv"):
        plain = reproaudit("audit", *files(*runs), "--format", output_format)
        mixed = reproaudit("audit", *files(*shuffled(runs, rng)), "--format", output_format)
        assert plain.stdout
        assert (mixed.stdout, mixed.returncode) == (plain.stdout, plain.returncode)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_run_reproduces_itself(seed):
    (path,) = files(*experiment(seed, 1))
    # The bound says that these made-up times may be zero or negative.
    policy = write("policy.json", {"rules": [{"match": "*", "min": -1e300, "max": 1e300}]})
    verdict = audit(*[path] * (2 + seed % 5), "--tolerance", "0%", "--policy", policy)
    assert (verdict["decision"], verdict["counts"]["failing"]) == ("reproduced", 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_wider_tolerance_never_fails_more_quantities(seed):
    paths = files(*experiment(seed, 2 + seed % 5))
    failing = [
        {
            quantity["name"]
            for quantity in audit(*paths, "--tolerance", tolerance)["quantities"]
            if not quantity["pass"]
        }
        for tolerance in ("0%", "0.5%", "2%", "30%", "1000%")
    ]
    assert failing[0] > failing[-1]
    for narrow, wide in itertools.pairwise(failing):
        assert wide <= narrow


@pytest.mark.parametrize("seed", SEEDS)
def test_imported_records_give_the_same_verdict(seed):
    paths = files(*experiment(seed, 2))
    copies = [write(f"imported-{path}", imported(path)) for path in paths]
    assert audit(*copies) == audit(*paths)


def noisy_run(rng):
    """An unchanged run: three families of eight quantities, at three noise levels."""
    sigmas = {"pp_tps": 0.005, "tg_tps": 0.02, "load_time_ms": 0.04}
    return {
        f"m{i}": {key: 100 * rng.lognormvariate(0, sigma) for key, sigma in sigmas.items()}
        for i in range(8)
    }


@pytest.mark.parametrize("pilot_count", [2, 6])
@pytest.mark.repetitive
def test_unchanged_reruns_pass_the_widened_policy_and_are_not_called_shifted(pilot_count):
    rng = random.Random(pilot_count)
    trials, passed, shifted = 150, 0, 0
    for _ in range(trials):
        pilots = [noisy_run(rng) for _ in range(pilot_count)]
        reruns = files(noisy_run(rng), noisy_run(rng))
        policy, _ = frozen(*pilots, flags=["--widen"])
        passed += reproaudit("audit", *reruns, "--policy", policy).returncode == 0
        policy, _ = frozen(*pilots)
        result = reproaudit("audit", *reruns, "--policy", policy, "--format", "json")
        shifted += json.loads(result.stdout)["decision"] == "shifted"
    # The stated rates are 95% passed and 1% shifted. These are their 99.9% binomial limits.
    assert passed >= 133
    assert shifted <= 6
