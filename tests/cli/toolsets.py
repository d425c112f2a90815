"""Helpers that read and write test sets in BFCL's format, and run the toolcall plugin."""

import json
from pathlib import Path

from plans import plan, saved_record
from serving import completion, running
from support import ROOT, reproaudit

CATEGORIES = ["simple_python", "multiple", "parallel", "parallel_multiple", "irrelevance"]
EXAMPLES = ROOT / "examples" / "serving"


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def read_set(folder):
    """Returns the questions by id, each with its "category" and any "ground_truth"."""
    cases = {}
    for category in CATEGORIES:
        name = f"BFCL_v4_{category}.json"
        cases |= {case["id"]: case | {"category": category} for case in lines(folder / name)}
        if category != "irrelevance":
            for answer in lines(folder / "possible_answer" / name):
                cases[answer["id"]] |= answer
    return cases


def write_set(cases):
    """Writes the cases to set/, with each case's index as its prompt. Returns the categories."""
    Path("set/possible_answer").mkdir(parents=True)
    for index, case in enumerate(cases):
        name = f"BFCL_v4_{case['category']}.json"
        question = {"question": [[{"role": "user", "content": str(index)}]]}
        with open(f"set/{name}", "a") as file:
            print(
                json.dumps({"id": str(index), **question, "function": case["function"]}), file=file
            )
        if "ground_truth" in case:
            with open(f"set/possible_answer/{name}", "a") as file:
                print(
                    json.dumps({"id": str(index), "ground_truth": case["ground_truth"]}), file=file
                )
    return sorted({case["category"] for case in cases})


def toolcall(server, **settings):
    """A plan's measurements, using the example set unless `settings` name another set."""
    settings = {"server": server, "set": str(EXAMPLES / "toolset")} | settings
    return {"m": {"plugin": "toolcall", "settings": settings, "repeat": False}}


def measure(measurements, model="model", env=None, **keys):
    """Performs one run and returns its record. Checks that the exit code reflects any failure."""
    path = plan(measurements, **{"model": model, "audit": {"runs": 1}} | keys)
    result = reproaudit("run", path, "--out", "out", timeout=900, env=env)
    assert result.returncode != 2, result.stderr
    record = saved_record("r1")
    assert result.returncode == (4 if "failures" in record else 0)
    return record


def reason(record):
    (failure,) = record["failures"]
    return failure["reason"]


def launch_file(name):
    return min(Path("out/launches").glob(f"*/{name}"))


def verdicts(cases, replies):
    """Returns each case's entry in toolcall.jsonl when the model makes the calls in `replies`."""
    categories = write_set(cases)
    with running(lambda body: completion(*replies[int(body["messages"][0]["content"])])) as server:
        record = measure(toolcall({"url": server.url}, set="set", categories=categories))
    assert "failures" not in record
    entries = sorted(lines(launch_file("toolcall.jsonl")), key=lambda entry: int(entry["id"]))
    assert len(entries) == len(cases)
    outcomes = {entry["id"]: int(entry["outcome"] == "right") for entry in entries}
    assert record["quantities"]["toolcall.score"]["items"] == outcomes
    return entries
