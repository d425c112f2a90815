"""Plans whose arms end in a comparison."""

import json
from pathlib import Path

import pytest

from plans import NOISY, background_run, calls, journal, plugin, program, run_error, until
from support import reproaudit, validated, write

# An arm's time is the sum of what each way of varying it contributes.
SUM = """
ms = settings.get("ms", 0) + int(os.environ.get("EXTRA", 0)) + {"a": 100, "b": 200}.get(model, 0)
answer(results={"wall_ms": ms})
"""
TWO = {"slow": {"settings": {"m": {"ms": 2000}}}, "fast": {}}


def plan(compare, *, is_valid=True, **keys):
    content = {"measurements": {"m": {"plugin": "fake"}}, "path": "bin", "rounds": 2}
    content |= {"compare": compare} | keys
    if is_valid:
        validated(json.dumps(content), "plan")
    return write("plan.json", content)


def compared(path, *flags, code=0):
    result = reproaudit("run", path, "--out", "out", "--format", "json", *flags, timeout=900)
    assert result.returncode == code, result.stderr
    assert result.stdout == Path("out/comparison.json").read_text()
    return validated(result.stdout, "comparison")


def cells(comparison, name="wall_ms", field="value"):
    (quantity,) = (each for each in comparison["quantities"] if each["name"] == name)
    return {cell["system"]: cell[field] for cell in quantity["cells"]}


def test_arms_differ_in_model_settings_or_environment():
    plugin(SUM)
    arms = {"plain": {}, "b": {"model": "b"}, "env": {"env": {"EXTRA": 5}}}
    arms["set"] = {"settings": {"m": {"ms": 30}}}
    comparison = compared(plan({"arms": arms, "baseline": "env", "best": "wall*"}, model="a"))
    assert cells(comparison) == {"plain": 100, "b": 200, "env": 105, "set": 130}
    assert (comparison["baseline"], comparison["choice"]) == ("env", "plain")
    assert {path.stem for path in Path("out/records").iterdir()} == set(arms)
    assert Path("out/analysis.md").exists()


def test_arms_differ_in_their_build():
    plugin()
    for build, speed in {"old": 10, "new": 30}.items():
        program(f"{build}/bin/bench", f'#!/bin/sh\necho \'{{"tps": {speed}}}\' >"$1"\n')
    settings = {"command": ["bench", "{output}"], "output": "result.json"}
    measurements = {"m": {"plugin": "command", "settings": settings}}
    path = plan({"grid": {"path": ["old/bin", "new/bin"]}}, measurements=measurements)
    assert cells(compared(path), "tps") == {"old-bin": 10, "new-bin": 30}
    Path("new/bin/bench").rename("bin/bench")
    assert "compare: new-bin: path: " in run_error(path, "--dry-run")


def test_a_grid_is_the_product_of_its_lists_and_the_arms_of_the_model():
    plugin(SUM)
    grid = {"env": {"EXTRA": [1, 2]}, "settings": {"m": {"ms": {"low": 10, "high": 20}}}}
    comparison = compared(plan({"grid": grid}, model={"A": "a", "B": "b"}, rounds=1))
    assert cells(comparison) == {
        f"{model},EXTRA={extra},{name}": base + extra + ms
        for model, base in (("A", 100), ("B", 200))
        for extra in (1, 2)
        for name, ms in (("low", 10), ("high", 20))
    }


def test_every_arm_has_the_baseline_as_its_reference():
    plugin('answer(results={"kld": float(request["reference"] != model)})')
    grid = {"model": ["models/q4.gguf", "models/f16.gguf"]}
    assert cells(compared(plan({"grid": grid, "baseline": "f16"})), "kld") == {"f16": 0, "q4": 1}


def test_each_round_has_every_arm_in_random_order_and_speeds_are_paired_by_round():
    # The machine drifts by far more between rounds than the arms differ.
    plugin('answer(results={"wall_ms": (1 + (call - 1) // 3) * settings["ms"] + call % 2})')
    grid = {"settings": {"m": {"ms": [1000, 1050, 1100]}}}
    comparison = compared(plan({"grid": grid}, rounds=10, seed=1))
    orders = [tuple(calls()[start : start + 3]) for start in range(0, 33, 3)]
    assert {frozenset(order) for order in orders} == {
        frozenset(f"ms={ms}-m" for ms in (1000, 1050, 1100))
    }
    assert len(set(orders)) > 3
    assert comparison["quantities"][0]["basis"] == "paired_rounds"
    assert list(cells(comparison, field="rank").values()) == [[1, 1], [2, 2], [3, 3]]
    again = reproaudit("compare", *sorted(Path("out/records").iterdir()), "--format", "json")
    assert json.loads(again.stdout)["quantities"] == comparison["quantities"]


def test_the_exit_code_is_1_if_no_arm_qualifies():
    plugin()
    assert compared(plan({"arms": TWO, "require": "wall_ms<=5"}), code=1)["choice"] is None


def test_an_arm_that_fails_is_shown_as_missing_and_never_chosen():
    plugin(f'settings or answer(error="no GPU")\n{NOISY}')
    comparison = compared(plan({"arms": TWO | {"b": TWO["slow"]}, "best": "wall_ms"}))
    assert cells(comparison)["fast"] is None
    assert comparison["choice"] in ("slow", "b")
    assert "no GPU" in json.dumps(comparison["findings"])


def test_the_exit_code_is_4_if_every_launch_fails():
    plugin('answer(error="no GPU")')
    assert compared(plan({"arms": TWO, "require": ["wall_ms<=5"]}), code=4)["choice"] is None


def test_a_killed_comparison_resumes_and_a_finished_one_launches_nothing():
    plugin(f"call == 6 and time.sleep(600)\n{NOISY}")
    path = plan({"arms": TWO, "best": "wall_ms"}, rounds=3)
    with background_run(path) as runner:
        until(lambda: len(calls()) == 6)
        runner.kill()
        runner.wait()
    until(lambda: reproaudit("run", path, "--out", "out", "--resume").returncode == 0)
    launched, entries = calls(), journal()
    assert compared(path, "--resume")["choice"] == "fast"
    assert (calls(), journal()) == (launched, entries)
    assert len(json.loads(Path("out/records/fast.json").read_text())["rounds"]) == 3
    write("out/records/fast.json", {"tps": 1})
    assert "did not write this file" in run_error(path, "--resume")


def test_a_glob_that_matches_nothing_leaves_the_records():
    plugin()
    message = run_error(plan({"arms": TWO, "best": "size"}))
    assert "reproaudit compare " in message
    assert "--resume" not in message
    assert reproaudit("compare", *Path("out/records").iterdir(), "--best", "wall*").returncode == 0


def test_secrets_in_a_grid_are_never_recorded():
    plugin()
    keys = {"one": "first-password-71", "two": "second-password-72"}
    compared(plan({"grid": {"settings": {"m": {"api_key": keys}}}}))
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    assert [path for path in files if "-password-7" in path.read_text()] == []


@pytest.mark.parametrize(
    ("compare", "keys", "words"),
    [
        ({}, {}, "two or more arms"),
        ({"arms": TWO}, {"audit": {}}, 'either "audit"'),
        ({"arms": TWO}, {"reference": "slow"}, '"baseline" is the reference'),
        ({"arms": TWO, "baseline": "quick"}, {}, 'no arm "quick". The arms are slow'),
        ({"arms": TWO, "require": ["wall_ms<5"]}, {}, "wall_ms<5"),
        ({"arms": {"a": "a.gguf", "b": {}}}, {}, "compare: arms: a: expected an object"),
        ({"arms": {"a": {"setings": {}}, "b": {}}}, {}, "compare: a: "),
        ({"arms": {"../a": {}, "b": {}}}, {}, "not a valid name"),
        ({"grid": {"threads": [1, 2]}}, {}, "compare: grid: "),
        ({"grid": {"env": {"N": 4}}}, {}, "grid: env: N: expected a list"),
        ({"grid": {"env": {"N": []}}}, {}, "grid: env: N: expected a list"),
        ({"grid": {"env": {"N": [1, 1]}}}, {}, "value 2 gives its arm no name"),
        ({"grid": {"env": {"API_KEY": ["k1", "k2"]}}}, {}, "value 1 gives its arm no name"),
        ({"grid": {"settings": {"m": {"args": [["-t", 1], ["-t", 2]]}}}}, {}, "names each value"),
        ({"grid": {"settings": {"n": {"ms": [1, 2]}}}}, {}, 'found "n"'),
        ({"grid": {"env": {name: list(range(11)) for name in "AB"}}}, {}, "more than 100 arms"),
        ({"arms": TWO, "grid": {"settings": {"m": {"ms": [1, 2]}}}}, {}, '"ms" varies in two'),
    ],
)
def test_a_mistake_in_the_plan_shows_before_any_launch(compare, keys, words):
    plugin()
    assert words in run_error(plan(compare, is_valid=False, **keys))
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "flags",
    [
        ("--allow", "diverged"),
        ("--label", "a"),
        ("--format", "junit"),
        ("-o", "out/records/a.json"),
    ],
)
def test_a_flag_that_does_not_fit_shows_before_any_launch(flags):
    plugin()
    run_error(plan({"arms": TWO}), *flags)
    assert not Path("out").exists()
