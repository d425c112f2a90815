"""Helpers for testing the readers of known programs' result files."""

import json

from support import FIXTURES, imported, write

SAMPLES = FIXTURES / "producers"


def text_of(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def json_of(name):
    return json.loads(text_of(name))


def lines_of(name):
    return [json.loads(line) for line in text_of(name).splitlines()]


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def read(content, name="result"):
    """Imports text or JSON from a file whose name does not reveal its format."""
    return imported(write(name, content))


def reasons(record):
    """The reasons of all the record's failures, joined into one string."""
    return " / ".join(failure["reason"] for failure in record.get("failures", []))


def launches(record, name):
    """The value of the quantity in each round that has it."""
    return [each["results"][name] for each in record["rounds"] if name in each["results"]]


def flat(results, prefix=""):
    """Flattens nested results into a dict with dotted names."""
    names = {}
    for key, value in results.items():
        names |= (
            flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return names
