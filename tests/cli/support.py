"""Runs the real binary, and builds and checks the files that it reads and writes."""

import json
import os
import resource
import subprocess
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
BINARY = os.environ.get("REPROAUDIT", str(ROOT / "build" / "reproaudit"))
EXIT_CODES = {
    "reproduced": 0,
    "pass": 0,
    "regression": 1,
    "diverged": 1,
    "shifted": 1,
    "capability_gap": 3,
    "incomparable": 4,
    "incomplete": 4,
}


def shared(name):
    """A path in the optional collection of other people's result files, or a visible skip."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip("the collection of published result files is not beside the checkout")
    return path


def reproaudit(*arguments, stdin="", timeout=120, **options):
    result = subprocess.run(
        [BINARY, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        check=False,
        **options,
    )
    assert 0 <= result.returncode <= 4, result.stderr
    return result


def files_limited_to(size):
    """Options for a process that cannot write more, and so would cut the counts of coverage."""
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": os.environ
        | {"GCOV_ERROR_FILE": os.devnull, "GCOV_PREFIX": str(Path.cwd().parent / "cut-counts")},
    }


def validated(text, schema):
    """Parses strict JSON, and checks it against one of the project's schemas."""

    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    document = json.loads(text, parse_constant=refuse)
    jsonschema.Draft202012Validator(
        json.loads((ROOT / "schemas" / f"{schema}.schema.json").read_text())
    ).validate(document)
    return document


def write(path, content):
    """Writes bytes or text as they are, and anything else as JSON."""
    if not isinstance(content, bytes | str):
        content = json.dumps(content)
    path = Path(path)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def imported(path, *flags):
    result = reproaudit("import", path, *flags)
    assert (result.returncode, result.stderr) == (0, "")
    return validated(result.stdout, "run")


def refusal(*arguments, **options):
    """The one line of a command that must fail with exit code 2 and print no result."""
    result = reproaudit(*arguments, **options)
    assert (result.returncode, result.stdout) == (2, "")
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


class Verdict(dict):
    def row(self, name):
        return next(row for row in self["quantities"] if row["name"] == name)

    @property
    def codes(self):
        return [finding["code"] for finding in self["findings"]]

    def finding(self, code):
        return next(finding for finding in self["findings"] if finding["code"] == code)


def judge(*arguments):
    """Runs a command, and checks the schema and that the exit code is the decision's."""
    result = reproaudit(*arguments, "--format", "json")
    assert result.returncode != 2, result.stderr
    verdict = Verdict(validated(result.stdout, "verdict"))
    assert result.returncode == EXIT_CODES[verdict["decision"]]
    return verdict


def audit(*arguments):
    return judge("audit", *arguments)


def gate(*arguments):
    return judge("gate", *arguments)
