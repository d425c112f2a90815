"""The scorer against the checker of the bfcl-eval package, on that package's own questions."""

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
    # The table of models imports every vendor's SDK. The checker asks it only how names were sent.
    table = {"any": types.SimpleNamespace(underscore_to_dot=True)}
    module = types.SimpleNamespace(MODEL_CONFIG_MAPPING=table)
    monkeypatch.setitem(sys.modules, "bfcl_eval.constants.model_config", module)
    checker = importlib.import_module("bfcl_eval.eval_checker.ast_eval.ast_checker")

    def passes(case, calls):
        """None if the checker raises. What comes before it is what BFCL's runner does."""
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


def pick(choices, chance):
    """One of the right values. An object in it has choices for each key in turn."""
    value = chance.choice(choices)
    if isinstance(value, list):
        return [pick([item], chance) for item in value]
    return right_arguments(value, chance) if isinstance(value, dict) else value


def right_arguments(right, chance):
    picked = {
        key: pick(choices, chance) if isinstance(choices, list) else choices
        for key, choices in right.items()
    }
    return {key: value for key, value in picked.items() if value != ""}


def altered(value, chance):
    if isinstance(value, list | dict) and value and chance.random() < 0.7:
        value = copy.copy(value)
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = altered(value[key], chance)
        if chance.random() < 0.15:
            del value[key]
        return value
    if isinstance(value, str):
        near = [value.upper(), value.replace(" ", "_"), f" {value}.", value + "s", value + "!"]
    elif isinstance(value, list):
        near = [value[::-1], value * 2, []]
    elif isinstance(value, dict):
        near = [value | {"extra": 1}, dict(reversed(value.items())), {}]
    else:
        near = [float(value), int(value), bool(value), value + 1] if value is not None else [0]
    return chance.choice(near * 2 + [str(value), [value], None, ""])


def altered_calls(case, chance, changes):
    offered = [function["name"] for function in case["function"]]
    calls = [
        [name, right_arguments(right, chance)]
        for call in case.get("ground_truth", [])
        for name, right in call.items()
    ]
    for _ in range(changes):
        lot = chance.random()
        if not calls or lot < 0.04:
            calls.append(list(chance.choice(calls)) if calls else [offered[0], {}])
        elif lot < 0.08:
            calls.pop()
        elif lot < 0.12:
            chance.choice(calls)[0] = chance.choice([*offered, offered[0].upper()])
        else:
            call = chance.choice(calls)
            call[1] = altered(call[1], chance)
    chance.shuffle(calls)
    return [(name.replace(".", "_"), json.dumps(arguments)) for name, arguments in calls]


def test_the_table_of_rules_has_bfcls_verdicts(bfcl_passes):
    assert [rule for rule in RULES if bfcl_passes(rule.case, rule.calls) != rule.is_right] == []


def test_altered_answers_get_the_checkers_verdicts(bfcl_passes):
    chance = random.Random(1)
    questions = list(read_set(DATA).values())
    cases = questions * 4
    replies = [
        altered_calls(case, chance, changes) for changes in (0, 1, 1, 2) for case in questions
    ]
    tally, differing = collections.Counter(), []
    for case, calls, entry in zip(cases, replies, verdicts(cases, replies), strict=True):
        expected = bfcl_passes(case, calls)
        tally[expected] += 1
        if (entry["outcome"] == "right") != bool(expected):
            differing.append((case["id"], entry))
    assert differing == []
    print(f"BFCL passed {tally[True]}, failed {tally[False]} and raised on {tally[None]}")
    assert min(tally[True], tally[False]) > 1000 > 100 * tally[None]
