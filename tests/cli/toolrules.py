"""A small case for each rule of BFCL's checker, with its expected verdict.

tests/e2e/test_toolcall_checker.py confirms these verdicts with BFCL's own checker.
"""

from typing import NamedTuple


class Rule(NamedTuple):
    case: dict
    calls: list
    is_right: bool


def function(name="f", required=(), **properties):
    parameters = {"type": "dict", "properties": properties, "required": list(required)}
    return {"name": name, "description": "", "parameters": parameters}


def rules(case, right, wrong):
    """One rule for each reply in `right` and `wrong`. A reply is a list of calls."""
    return [Rule(case, calls, calls in right) for calls in right + wrong]


def values(types, choices, right, wrong):
    """Rules for one parameter, whose type is written like "array float".

    `choices` are the accepted answers. `right` and `wrong` are the model's values, as JSON text.
    """
    outer, *inner = types.split()
    schema = {"type": outer} | ({"items": {"type": inner[0]}} if inner else {})
    case = {
        "category": "simple_python",
        "function": [function(x=schema)],
        "ground_truth": [{"f": {"x": choices}}],
    }
    return rules(case, *([[("f", f'{{"x": {text}}}')] for text in side] for side in (right, wrong)))


def calls_to(name, *arguments):
    return [(name, text) for text in arguments]


INTEGER = {"type": "integer"}
OPTIONS = {
    "category": "multiple",
    "function": [function("g"), function("m.f", "a", a=INTEGER, b=INTEGER, c=INTEGER, d=INTEGER)],
    "ground_truth": [{"m.f": {"a": ["", 1], "b": [2], "c": ["", 3]}}],
}
PARALLEL = {
    "category": "parallel",
    "function": [function(x=INTEGER)],
    "ground_truth": [{"f": {"x": [1, 2]}}, {"f": {"x": [1]}}],
}
IRRELEVANT = {"category": "irrelevance", "function": [function()]}

RULES = [
    *values("integer", [5], ["5", '4, "x": 5'], ["5.0", "5e0", '"5"', "6", "05", "null", "[5]"]),
    *values("integer", [1], [], ["true"]),
    *values("integer", [0], ["-0"], ["false"]),
    *values("integer", [2**53], [str(2**53)], [str(2**53 + 1)]),
    *values("float", [5.0], ["5", "5.0", "0.5E1"], ["5.001", "5.", '"5"', "NaN"]),
    *values("float", [float("inf")], ["Infinity", "1e999"], ["-Infinity", "inf"]),
    *values("boolean", ["", True], ["true"], ["1", '"true"', "false", '""']),
    *values("string", ["New York, NY"], ['"new-york_n.y"'], ['"New York"', '"New\\tYork NY"']),
    *values("string", ["l'Été"], ['"L\\"\\u00e9TÉ"'], ['"lété"', '"l\'Été\\u0000"']),
    *values("string", ["a\nb"], ['"a\\nb"'], ['"a\nb"']),
    *values("string", ["\U0001f600"], ['"\\ud83d\\ude00"'], ['"\\ud83d"']),
    *values("string", ["", "m"], ['""', '"..."'], ["null"]),
    *values("any", ["a b"], ['"AB"'], ["1"]),
    *values("array float", ["my_data"], ['"my_data"'], ['"My_Data"', "[1.0]"]),
    *values("array float", [[1.0, 2.0]], ["[1.0, 2.0]"], ["[1, 2]", "[2.0, 1.0]", "[1.0]"]),
    *values("array float", [[1.0], ""], ["[1]", "[true]", "[]"], ["[2]"]),
    *values("tuple string", [["A b"]], ['["ab"]'], ['"ab"', "[]"]),
    *values("array array", [[["A"], [1]]], ['[["A"], [1.0]]'], ['[["a"], [1]]']),
    *values(
        "dict",
        [{"k": ["A b"], "n": ["", 1]}],
        ['{"k": "ab"}', '{"n": 1.0, "k": "AB"}'],
        ['{"n": 1}', '{"k": "ab", "z": 1}', '{"k": "ab", "n": 2}'],
    ),
    *values(
        "array dict",
        [[{"k": [1]}, {"k": [2]}]],
        ['[{"k": 1}, {"k": 2}]'],
        ['[{"k": 2}, {"k": 1}]', '[{"k": 1}]', "[1, 2]"],
    ),
    *rules(
        OPTIONS,
        [calls_to("m_f", '{"b": 2, "a": 1}'), calls_to("m_f", '{"a": 1, "b": 2, "c": 3}')],
        [
            *(
                [call]
                for call in calls_to(
                    "m_f", '{"a": 1}', '{"b": 2}', '{"a": 1, "b": 2, "d": 4}', "[]", ""
                )
            ),
            calls_to("m.f", '{"a": 1, "b": 2}'),
            calls_to("m_f", '{"a": 1, "b": 2}', '{"a": 1, "b": 2}'),
            [],
        ],
    ),
    *rules(
        PARALLEL,
        [calls_to("f", '{"x": 2}', '{"x": 1}'), calls_to("f", '{"x": 1}', '{"x": 1}')],
        [calls_to("f", '{"x": 1}', '{"x": 2}'), calls_to("f", '{"x": 1}')],
    ),
    *rules(
        IRRELEVANT,
        [[], calls_to("f", "{"), calls_to("f", "5")],
        [calls_to("f", "{}"), calls_to("g", '{"a": NaN}')],
    ),
]
