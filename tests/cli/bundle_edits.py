"""Edits to a bundle's reports that verify must catch, whichever version wrote them.

Each `*_edits` function takes a report's text, and yields a description and the edited text.
"""

import copy
import csv
import io
import json
import re

from bundles import rewrite
from support import reproaudit

CHECKED_TITLE = re.compile(
    r"quantity|run\d+|base|head|(abs|rel)[ _]diff|change|pass|\w*tolerance|outcome|decision"
)
OUTCOMES = "reproduced|pass|regression|diverged|shifted|capability_gap|incomparable|incomplete"


def altered(text):
    """Another outcome or truth value, or else the text with another last digit."""
    opposites = {"true": "false", "false": "true", "yes": "NO", "NO": "yes"}
    if text in opposites:
        return opposites[text]
    if outcome := re.match(rf"({OUTCOMES})\b", text):
        other = "incomplete" if outcome[1] == "capability_gap" else "capability_gap"
        return other + text[outcome.end() :]
    changed = re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 1) % 10), text)
    return changed if changed != text else text + "1"


def alter_group(text, match, group):
    return text[: match.start(group)] + altered(match[group]) + text[match.end(group) :]


def table_edits(table):
    """`table` is a list of rows of cells, with the titles first. Yields edited tables."""
    titles, first, *rest = table
    for column, title in enumerate(titles):
        if CHECKED_TITLE.fullmatch(title):
            row = [*first[:column], altered(first[column]), *first[column + 1 :]]
            yield f"another {title}", [titles, row, *rest]
            yield f"no column {title}", [row[:column] + row[column + 1 :] for row in table]
    yield "a deleted row", table[:-1]
    yield "a repeated row", [*table, first]
    yield "an invented row", [*table, ["invented", *first[1:]]]


def altered_json(value):
    if isinstance(value, bool):
        return not value
    return altered(value) if isinstance(value, str) else (value or 0) * 1.000001 + 1e-6


def json_edits(text):
    original = json.loads(text)
    row = ("quantities", 0)
    paths = [("decision",), ("policy", "tolerance", "relative"), (*row, "values", 1)]
    paths += [(*row, key) for key in ("name", "abs_diff", "rel_diff", "pass", "outcome")]
    paths += [(*row, "tolerance", key) for key in ("relative", "absolute")]
    paths += [("strength",)] if "strength" in original else []
    for *parents, key in paths:
        parent = verdict = copy.deepcopy(original)
        for step in parents:
            parent = parent[step]
        parent[key] = altered_json(parent[key])
        yield f"another {key}", json.dumps(verdict)
        del parent[key]
        yield f"no {key}", json.dumps(verdict)
    rows = original["quantities"]
    for description, edited in [
        ("a deleted row", rows[:-1]),
        ("a repeated row", [*rows, rows[0]]),
        ("an invented row", [*rows, rows[0] | {"name": "invented"}]),
    ]:
        yield description, json.dumps(original | {"quantities": edited})


def csv_edits(text):
    for description, table in table_edits(list(csv.reader(io.StringIO(text)))):
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(table)
        yield description, out.getvalue()


def markdown_edits(text):
    line = re.search(r"^(?:- Decision|## Gate): \*\*(\w+)\*\*.*\n", text, re.M)
    yield "another decision", alter_group(text, line, 1)
    yield "no decision", text.replace(line[0], "")
    found = re.search(r"^\| quantity .*\| outcome .*\n(\|.*\n)+", text, re.M)
    titles, _, *rows = [
        [cell.strip() for cell in re.findall(r"((?:\\.|[^|\\])*)\|", line[1:])]
        for line in found[0].splitlines()
    ]
    for description, table in table_edits([titles, *rows]):
        lines = [f"| {' | '.join(row)} |\n" for row in table]
        lines.insert(1, "|---" * len(table[0]) + "|\n")
        yield description, text.replace(found[0], "".join(lines))


def chart_edits(text):
    group = re.search(r"<g><title>(.*) \((\w+)(?: \(\w+\))?\)(: .*)?</title>.*?</g>", text)
    yield "another name in a chart", alter_group(text, group, 1)
    yield "another outcome in a chart", alter_group(text, group, 2)
    yield "a repeated line in a chart", text.replace(group[0], group[0] * 2, 1)
    if not group[3]:
        return
    yield "a deleted line in a chart", text.replace(group[0], "", 1)
    for description, pattern in [
        ("another change in a tooltip", r"<g><title>.*\): ([^,]*),"),
        ("another tolerance in a tooltip", r", tolerance ([^<]*)</title>"),
        ("another name beside a mark", r'<text class="name" [^>]*>([^<]*)'),
        ("another change beside a mark", r'<text class="name end" [^>]*>([^<]*)'),
    ]:
        yield description, alter_group(text, re.search(pattern, text), 1)


def html_edits(text):
    heading = re.search(r"<h1>(\w+).*</h1>", text)
    yield "another decision", alter_group(text, heading, 1)
    yield "no decision", text.replace(heading[0], "")
    title = re.search(r"<title>[^<]*: (\w+)</title>", text)
    yield "another decision in the title", alter_group(text, title, 1)
    yield from chart_edits(text)
    tables = re.findall(r"<table>.*?</table>", text, re.S)
    found = next(table for table in tables if ">outcome</th>" in table)
    rows = [re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row) for row in found.split("<tr>")[1:]]
    for description, table in table_edits(rows):
        lines = [f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in table]
        yield description, text.replace(found, f"<table>{''.join(lines)}</table>")


EDITS = {
    "verdict.json": json_edits,
    "verdict.csv": csv_edits,
    "analysis.md": markdown_edits,
    "report.html": html_edits,
    "charts/differences.svg": chart_edits,
    "charts/rounds.svg": chart_edits,
}


def edits_not_caught(folder):
    """Tries each edit alone, with new sums. Lists those for which verify does not name the file."""
    missed = []
    for name, edits in EDITS.items():
        if not (folder / name).exists():
            continue
        original = (folder / name).read_text()
        for description, text in edits(original):
            rewrite(folder, name, text)
            result = reproaudit("verify", folder)
            if result.returncode != 1 or f"\n- {name}: " not in result.stdout:
                missed.append(f"{name}: {description}")
        rewrite(folder, name, original)
    return missed
