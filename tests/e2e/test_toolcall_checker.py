"""Compares the scorer with the bfcl-eval package's checker, on that package's own questions."""

import collections
import copy
import importlib
import json
import random
import sys
import types
from pathlib import Path

import pytest

from toolrules import RULES
from toolsets import read_set, verdicts

bfcl = pytest.importorskip("bfcl_eval")
DATA = Path(bfcl.__file__).parent / "data"


@pytest.fixture
def bfcl_passes(monkeypatch):
    # Replace BFCL's table of models, which imports every vendor's SDK. The checker uses the table
    # only to learn whether dots in function names were sent as underscores.
    table = {"any": types.SimpleNamespace(underscore_to_dot=True)}
    module = types.SimpleNamespace(MODEL_CONFIG_MAPPING=table)
    monkeypatch.setitem(sys.modules, "bfcl_eval.constants.model_config", module)
    checker = importlib.import_module("bfcl_eval.eval_checker.ast_eval.ast_checker")

    def passes(case, calls):
        """Decodes the calls as BFCL's runner does, then checks them. None if the checker raises."""
        try:
            decoded = [{name: json.loads(text)} for name, text in calls]
        except ValueError:
            decoded = []
        if not all(isinstance(value, dict) for call in decoded for value in call.values()):
            decoded = []
        if case["category"] == "irrelevance":
            return not decoded
        try:
            return checker.ast_checker(
                case["function"],
                decoded,
                case["ground_truth"],
                checker.Language.PYTHON,
                case["category"],
                "any",
            )["valid"]
        except (AttributeError, TypeError):
            return None

    return passes


def pick(choices, rng):
    """Picks one accepted value. An object inside it has its own choices for each key."""
    value = rng.choice(choices)
    if isinstance(value, list):
        return [pick([item], rng) for item in value]
    return right_arguments(value, rng) if isinstance(value, dict) else value


def right_arguments(right, rng):
    picked = {
        key: pick(choices, rng) if isinstance(choices, list) else choices
        for key, choices in right.items()
    }
    return {key: value for key, value in picked.items() if value != ""}


def altered(value, rng):
    if isinstance(value, list | dict) and value and rng.random() < 0.7:
        value = copy.copy(value)
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = altered(value[key], rng)
        if rng.random() < 0.15:
            del value[key]
        return value
    if isinstance(value, str):
        variants = [value.upper(), value.replace(" ", "_"), f" {value}.", value + "s", value + "!"]
    elif isinstance(value, list):
        variants = [value[::-1], value * 2, []]
    elif isinstance(value, dict):
        variants = [value | {"extra": 1}, dict(reversed(value.items())), {}]
    else:
        variants = [float(value), int(value), bool(value), value + 1] if value is not None else [0]
    return rng.choice(variants * 2 + [str(value), [value], None, ""])


def altered_calls(case, rng, changes):
    offered = [function["name"] for function in case["function"]]
    calls = [
        [name, right_arguments(right, rng)]
        for call in case.get("ground_truth", [])
        for name, right in call.items()
    ]
    for _ in range(changes):
        draw = rng.random()
        if not calls or draw < 0.04:
            calls.append(list(rng.choice(calls)) if calls else [offered[0], {}])
        elif draw < 0.08:
            calls.pop()
        elif draw < 0.12:
            rng.choice(calls)[0] = rng.choice([*offered, offered[0].upper()])
        else:
            call = rng.choice(calls)
            call[1] = altered(call[1], rng)
    rng.shuffle(calls)
    return [(name.replace(".", "_"), json.dumps(arguments)) for name, arguments in calls]


def test_the_table_of_rules_has_bfcls_verdicts(bfcl_passes):
    assert [rule for rule in RULES if bfcl_passes(rule.case, rule.calls) != rule.is_right] == []


def test_altered_answers_get_the_checkers_verdicts(bfcl_passes):
    rng = random.Random(1)
    questions = list(read_set(DATA).values())
    cases = questions * 4
    replies = [altered_calls(case, rng, changes) for changes in (0, 1, 1, 2) for case in questions]
    tally, differing = collections.Counter(), []
    for case, calls, entry in zip(cases, replies, verdicts(cases, replies), strict=True):
        expected = bfcl_passes(case, calls)
        tally[expected] += 1
        if (entry["outcome"] == "right") != bool(expected):
            differing.append((case["id"], entry))
    assert differing == []
    print(f"BFCL passed {tally[True]}, failed {tally[False]} and raised on {tally[None]}")
    assert min(tally[True], tally[False]) > 1000 > 100 * tally[None]
