"""Compares the scorer with BFCL's verdicts on published replies of real models."""

import ast
import json
import re

from support import shared
from toolsets import lines, read_set, verdicts


class Literals(ast.NodeTransformer):
    """Like BFCL, evaluates arithmetic and replaces a variable by its name as a string."""

    def visit_Name(self, node):
        return ast.Constant(ast.unparse(node))

    visit_Subscript = visit_Call = visit_Name

    def visit_BinOp(self, node):
        assert re.fullmatch(r"[\d ./*+e()-]+", ast.unparse(node))
        return ast.Constant(eval(ast.unparse(node)))


def as_tool_call(call):
    arguments = {word.arg: ast.literal_eval(Literals().visit(word.value)) for word in call.keywords}
    return ast.unparse(call.func).replace(".", "_"), json.dumps(arguments)


def calls_in(text):
    """Parses a reply. These models were asked to write Python, such as [math.gcd(a=4, b=6)]."""
    text = text.strip("`\n ").removeprefix("[").removesuffix("]")
    try:
        calls = ast.parse(f"[{text}]", mode="eval").body.elts
    except SyntaxError:
        return []
    return (
        list(map(as_tool_call, calls)) if all(isinstance(call, ast.Call) for call in calls) else []
    )


def published(cases):
    """Yields (id, reply, passed). Score files list only failed cases, and result files list all."""
    for path in sorted(shared("public/bfcl-results").glob("*/*_score.json")):
        failed = {
            line["id"]: line.get("model_result_raw", line.get("model_result"))
            for line in lines(path)[1:]
        }
        results = path.with_name(path.name.replace("_score", "_result"))
        given = {line["id"]: line["result"] for line in lines(results)} if results.exists() else {}
        for key, text in (failed | given).items():
            if key in cases:
                yield key, text, key not in failed


def test_published_replies_get_bfcls_verdicts():
    cases = read_set(shared("public/bfcl-data"))
    keys, texts, expected = zip(*published(cases), strict=True)
    entries = verdicts([cases[key] for key in keys], [calls_in(text) for text in texts])
    differing = [
        (key, entry)
        for key, entry, is_right in zip(keys, entries, expected, strict=True)
        if (entry["outcome"] == "right") != is_right
    ]
    assert differing == []
    print(f"{len(keys)} published replies, of which BFCL failed {expected.count(False)}")
    assert min(expected.count(False), expected.count(True)) >= 10
