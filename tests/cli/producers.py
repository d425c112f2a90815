"""Helpers for the tests of the readers of named producers."""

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
    """Imports text or JSON from a file whose name says nothing about its format."""
    return imported(write(name, content))


def reasons(record):
    return " / ".join(failure["reason"] for failure in record.get("failures", []))


def launches(record, name):
    return [each["results"][name] for each in record["rounds"] if name in each["results"]]


def flat(results, prefix=""):
    """Results by their full names."""
    names = {}
    for key, value in results.items():
        names |= (
            flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return names
