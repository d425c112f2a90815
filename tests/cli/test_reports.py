"""The audit's Markdown, JSON and CSV reports, how they are written, and usage errors."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import pytest

from pages import AWKWARD, rendered
from records import files, record, table_rows
from support import BINARY, audit, files_limited_to, refusal, reproaudit, write

RUNS = {"ppl": 9.3, "tg_tps": 100.25}, {"ppl": 9.3, "tg_tps": 110.25}


def test_the_report_opens_with_runs_tolerance_decision_and_reason():
    first = record(RUNS[0], id="monday", started_at="2026-01-05T10:00:00Z")
    text = reproaudit("audit", *files(first, RUNS[1])).stdout
    assert text.startswith(
        "# Reproducibility audit\n\n"
        "- run1: monday, started 2026-01-05T10:00:00Z\n"
        "- run2: r2.json, start time not recorded\n"
        "- Frozen tolerance: none (2% was used, with no policy)\n"
        "- Decision: **capability_gap**\n\n"
    )
    assert table_rows(text)[2][:6] == ["tg_tps", "100.25", "110.25", "10", "9.975%", "NO"]
    assert [child.tag for child in rendered(text)][:6] == ["h1", "ul", "p", "p", "table", "p"]
    assert "\nFailing: tg_tps\n" in text
    assert "## Rounds needed" in text


@pytest.mark.parametrize("name", AWKWARD)
def test_a_name_stays_text_in_markdown(name):
    def run(value):
        return record({name: value}, id=name, machine={name: name + str(value)}, status=name)

    page = rendered(reproaudit("audit", *files(run(1.5), run(2.5))).stdout)
    allowed = {"body", "h1", "h2", "p", "ul", "li", "strong", "code"}
    assert {node.tag for node in page.iter()} <= allowed | {
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert all(node.text == "@" for node in page.iter("code"))
    assert "".join(next(page.iter("td")).itertext()) == name
    assert "".join(next(page.iter("li")).itertext()).startswith(f"run1: {name}, ")
    assert f"Failing: {name}" in ["".join(node.itertext()) for node in page.iter("p")]


@pytest.mark.parametrize("output_format", ["md", "csv"])
def test_control_characters_in_a_name_are_escaped(output_format):
    name = "a\x1b[2J\n\r\x9b\u202eb"
    result = reproaudit("audit", *files({name: 1}, {name: 2}), "--format", output_format)
    assert "x1b" in result.stdout
    assert not set(result.stdout) & set("\x1b\r\x9b\u202e")


def test_control_characters_in_an_error_are_escaped():
    message = refusal("audit", *files(*RUNS), "--policy", write("p.json", {"\x1b[2J\n": 1}))
    assert "\\x1b[2J\\x0a" in message


def test_json_keeps_names_exactly():
    names = sorted([*AWKWARD, "a\x1b\n"], key=str.encode)
    verdict = audit(*files(*[dict.fromkeys(names, 1)] * 2))
    assert [quantity["name"] for quantity in verdict["quantities"]] == names


def test_a_name_stays_text_in_a_spreadsheet():
    names = ["=1+1", "+a", "-a", "@SUM(A1)", " =2", "1-2", 'a,"b";c', "plain"]
    paths = files(dict.fromkeys(names, -1.5), dict.fromkeys(names, -2))
    rows = list(csv.DictReader(io.StringIO(reproaudit("audit", *paths, "--format", "csv").stdout)))
    assert {row["quantity"] for row in rows} == {*("'" + name for name in names[:6]), *names[6:]}
    assert {(row["run1"], row["abs_diff"], row["pass"]) for row in rows} == {
        ("-1.5", "0.5", "false")
    }


def test_each_output_takes_the_format_of_its_extension():
    paths = files(*RUNS)
    result = reproaudit("audit", *paths, "-o", "a.md", "-o", "a.json", "-o", "a.csv")
    assert (result.returncode, result.stdout.split(":")[0]) == (3, "capability_gap")
    for output_format in ("md", "json", "csv"):
        assert (
            Path(f"a.{output_format}").read_text()
            == reproaudit("audit", *paths, "--format", output_format).stdout
        )


def test_locale_and_time_zone_do_not_change_the_report():
    paths = files(record(RUNS[0], id="±", started_at="2026-01-05T10:00:00Z"), RUNS[1])
    outputs = {
        reproaudit("audit", *paths, env=os.environ | {"LC_ALL": locale, "TZ": zone}).stdout
        for locale, zone in [("C", "UTC"), ("de_DE.UTF-8", "Asia/Tokyo")]
    }
    assert len(outputs) == 1
    assert "±" in outputs.pop()


def test_a_failed_write_leaves_the_old_file_unchanged():
    paths = files(*RUNS)
    write("a.md", "old")

    assert "a.md: cannot write" in refusal("audit", *paths, "-o", "a.md", **files_limited_to(100))
    assert Path("a.md").read_text() == "old"
    assert sorted(os.listdir()) == ["a.md", "r1.json", "r2.json"]


def test_a_full_standard_output_is_an_error():
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [BINARY, "audit", *files(*RUNS)], stdout=full, stderr=subprocess.PIPE
        )
    assert result.returncode == 2
    assert b"No space left" in result.stderr


def test_links_pipes_and_permissions_survive_a_write():
    write("target.json", "old").chmod(0o600)
    os.symlink("target.json", "link.json")
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert reproaudit("audit", *files(*RUNS), "-o", "link.json", "-o", "pipe").returncode == 3
    assert os.read(reader, 23) == b"# Reproducibility audit"
    os.close(reader)
    assert Path("link.json").is_symlink()
    assert json.loads(Path("target.json").read_text())["decision"] == "capability_gap"
    assert Path("target.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "no command"),
        ("frobnicate", 'no command "frobnicate"'),
        ("audit r1.json", "two or more runs"),
        ("audit r1.json r2.json --wat", "--wat"),
        ("audit r1.json r2.json --format pdf", "--format: expected md"),
        ("audit r1.json r2.json --allow gap", "--allow: expected incomparable"),
        ("audit r1.json r2.json --tolerance 2", "percent sign"),
        ("audit r1.json r2.json -o a.pdf", "no format for the extension .pdf"),
        ("audit r1.json r2.json -o ./r2.json", "would be overwritten"),
        ("audit r1.json r2.json -o nowhere/a.md", "nowhere/a.md: cannot write"),
        ("audit r1.json r3.json", "r3.json: cannot open"),
        ("audit - -", "only one input"),
        ("audit - r2.json --policy -", "cannot both be -"),
        ("gate r1.json r2.json r1.json", "needs two runs"),
        ("gate r1.json r2.json --allow shifted", "regression"),
        ("gate r1.json r2.json --rounds -1", "--rounds"),
        ("audit r1.json r2.json --rounds 5", "--rounds"),
        ("freeze", "needs pilot runs"),
        ("freeze r1.json r2.json -o r1.json", "would be overwritten"),
    ],
)
def test_bad_usage_is_refused_with_its_cause(arguments, cause):
    files(*RUNS)
    assert cause in refusal(*arguments.split())
