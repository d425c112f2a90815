"""Runs the real binary, and builds and checks the files that it reads and writes."""

import json
import os
import re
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
# The names in the findings' templates: "run" in {run}, "rms" in {rms:3}.
PLACEHOLDER_NAMES = {
    name
    for table in (ROOT / "src" / "finding").glob("*.def")
    for name in re.findall(r"\{(\w+)[:}]", table.read_text())
}


def shared(name):
    """A path in the optional collection of published result files. Skips the test if absent."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip("the collection of published result files is not beside the checkout")
    return path


def reproaudit(*arguments, stdin="", timeout=120, **options):
    """Runs the binary, and fails the test if it crashes."""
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
    """Options for reproaudit() that limit each file it writes to `size` bytes.

    The limit would also truncate gcov's coverage counts, so those go to a scratch folder.
    """
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": os.environ
        | {
            "GCOV_ERROR_FILE": os.devnull,
            "GCOV_PREFIX": str(Path.cwd().parent / "truncated-coverage"),
        },
    }


def validated(text, schema):
    """Parses strict JSON, and checks it against one of the project's schemas."""

    def reject_constant(word):
        raise AssertionError(f"{word} is not JSON")

    document = json.loads(text, parse_constant=reject_constant)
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


def folder(name, files):
    """Writes `files`, a dict from a relative path to its content, into a new folder."""
    for file, content in files.items():
        path = Path(name, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path, content)
    return Path(name)


def without_notes(stderr):
    """Standard error without the notes on what was guessed in reading."""
    return re.sub(r"(?m)^reproaudit: note: .*\n", "", stderr)


def imported(path, *flags):
    """The run record that `reproaudit import` prints for a file."""
    result = reproaudit("import", path, *flags)
    assert (result.returncode, without_notes(result.stderr)) == (0, "")
    return validated(result.stdout, "run")


def refusal(*arguments, **options):
    """Runs a command that must exit with 2 and print no result. Returns its one-line error."""
    result = reproaudit(*arguments, **options)
    assert (result.returncode, result.stdout) == (2, "")
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


class Verdict(dict):
    """A JSON verdict, with look-ups by quantity name and finding code."""

    def row(self, name):
        return next(row for row in self["quantities"] if row["name"] == name)

    @property
    def codes(self):
        return [finding["code"] for finding in self["findings"]]

    def finding(self, code):
        return next(finding for finding in self["findings"] if finding["code"] == code)


def appears_in_input(text, arguments):
    """Whether `text` is in an argument, or in the name or content of a file that one names."""
    for argument in map(str, arguments):
        path = Path(argument)
        files = path.rglob("*") if os.path.isdir(path) else [path]
        if text in argument or any(
            text in str(file) or (os.path.isfile(file) and text.encode() in file.read_bytes())
            for file in files
        ):
            return True
    return False


def assert_placeholders_are_filled(verdict, arguments):
    """A finding that lacks an argument prints the template's {name} in place of the value."""
    messages = [finding["message"] for finding in verdict["findings"]]
    for text in (verdict["reason"], verdict["next_step"], *messages):
        for name in PLACEHOLDER_NAMES.intersection(re.findall(r"\{(\w+)\}", text)):
            assert appears_in_input(f"{{{name}}}", arguments), f"{{{name}}} is unfilled in: {text}"


def judge(*arguments):
    """Runs a command for its verdict, and checks the schema, the exit code and the messages."""
    result = reproaudit(*arguments, "--format", "json")
    assert result.returncode != 2, result.stderr
    verdict = Verdict(validated(result.stdout, "verdict"))
    assert result.returncode == EXIT_CODES[verdict["decision"]]
    assert_placeholders_are_filled(verdict, arguments)
    return verdict


def audit(*arguments):
    return judge("audit", *arguments)


def gate(*arguments):
    return judge("gate", *arguments)
