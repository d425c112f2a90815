"""Builds stores of nightly runs, and runs the commands that read them."""

import csv
import datetime
import random

from support import Verdict, judge, reproaudit, validated, write

STORE = "store"


def day(number):
    return str(datetime.date(2026, 1, 1) + datetime.timedelta(number))


def noisy(level, count, sd=0.01, seed=1):
    noise = random.Random(seed)
    return [round(level * noise.lognormvariate(0, sd), 4) for _ in range(count)]


def table(series, first=0, path="nights.csv", **columns):
    """A table of the runs n0, n1, ... `series` maps names to values, where None is a hole.

    Each other column is one value, or a list with one for each run.
    """
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["run", "date", "name", "value", *columns])
        for name, values in series.items():
            for index, value in enumerate(values):
                cells = [c[index] if isinstance(c, list) else c for c in columns.values()]
                if value is not None:
                    writer.writerow([f"n{first + index}", day(first + index), name, value, *cells])
    return path


def add(*arguments):
    result = reproaudit("history", "add", STORE, *arguments)
    assert result.returncode == 0, result.stderr
    return result


def store(series, first=0, **columns):
    add(table(series, first, **columns))


def mark(action, *arguments):
    result = reproaudit("history", action, STORE, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def history(*flags, exit_code=0):
    result = reproaudit("history", STORE, *flags, "--format", "json")
    assert result.returncode == exit_code, result.stderr
    return Verdict(validated(result.stdout, "history"))


def gated(results, *flags, **record):
    head = write("head.json", {"results": results, **record})
    return judge("gate", "--history", STORE, head, *flags)
