"""What audit, gate and freeze show at a terminal."""

import json
import math
import re
import statistics
from pathlib import Path

import pytest

from records import files, rounds, rule
from support import ROOT, audit, judge, reproaudit, validated, write
from terminal import at_terminal

RE1 = [ROOT / "examples" / "re1" / name for name in ("r1.json", "r2.json")]
RE1_POLICY = ["--policy", ROOT / "examples" / "re1" / "policy.json"]


def row(screen, name):
    return next(line.split() for line in screen.lines if line.startswith(f"{name}  "))


@pytest.mark.parametrize("flags", [[], RE1_POLICY], ids=["no policy", "frozen policy"])
@pytest.mark.parametrize("command", ["audit", "gate"])
def test_re1_fits_one_screen_with_the_decision_the_reason_and_the_next_step(command, flags):
    screen, verdict = at_terminal(command, *RE1, *flags), judge(command, *RE1, *flags)
    assert len(screen.lines) <= 40
    assert screen.width <= 100
    assert screen.returncode == 3
    assert screen.lines[0].endswith(": capability_gap")
    assert f"{verdict['reason']} Next step. {verdict['next_step']}" in screen.words
    assert not re.search(r"\*\*|\||##", screen.text)


def test_the_largest_failures_are_shown_and_the_rest_are_counted():
    screen = at_terminal("audit", *RE1)
    # The published table has 38.1473 and 51.2688, and 16 failing quantities of 42.
    name = "qwen2.5-0.5b-instruct.tg128_tps_q4"
    assert row(screen, name) == [name, "38.1473", "51.2688", "+34.4%", "capability_gap"]
    assert sum(line.endswith("  capability_gap") for line in screen.lines) == 10
    assert "Other quantities: 6 capability_gap, 26 reproduced. A delta's change is" in screen.text


def test_when_many_quantities_pass_the_largest_changes_are_shown():
    first = {f"q{i}_tps": 1000 for i in range(20)}
    screen = at_terminal("audit", *files(first, {f"q{i}_tps": 1000 + i for i in range(20)}))
    names = [line.split()[0] for line in screen.lines if line.endswith("  reproduced")]
    assert names == [f"q{i}_tps" for i in range(19, 14, -1)]


@pytest.mark.parametrize("columns", [60, 80, 100, 200])
def test_nothing_is_wider_than_the_terminal_or_lost_by_wrapping(columns):
    name = "模型" * 25 + "_tps"
    screen = at_terminal("gate", *files({name: 100}, {name: 10}), columns=columns)
    assert screen.width <= columns
    start = next(i for i, line in enumerate(screen.lines) if line.startswith("quantity "))
    table = screen.lines[start + 1 : screen.lines.index("", start)]
    assert "".join(line.split()[0] for line in table) == name
    assert table[0].split()[1:] == ["100", "10", "-90.0%", "regression"]


def test_a_narrow_terminal_drops_optional_columns_before_it_wraps_names():
    noise = [0, 1, -1, 0.5, -0.5, 0.2, -0.7, 0.9] * 2
    base = rounds(pairing="p", a_rather_long_name_tps=[100 + e for e in noise])
    head = rounds(pairing="p", a_rather_long_name_tps=[90 - e for e in noise])
    wide, narrow = (at_terminal("gate", *files(base, head), columns=n) for n in (100, 62))
    assert row(wide, "quantity")[3:] == ["change", "judged", "change", "interval", "outcome"]
    assert row(narrow, "quantity") == ["quantity", "base", "head", "change", "outcome"]
    assert row(narrow, "a_rather_long_name_tps")[-1] == "regression"


def test_a_tolerance_is_shown_where_a_rule_sets_it():
    policy = write("p.json", rule("ppl", exact=True))
    screen = at_terminal("audit", *files({"ppl": 7}, {"ppl": 7.07}), "--policy", policy)
    assert row(screen, "ppl") == ["ppl", "7", "7.07", "+1.00%", "exact", "diverged"]


def test_many_runs_show_their_range():
    screen = at_terminal("audit", *files(*({"ppl": value} for value in (7, 9, 6, 7, 7))))
    assert row(screen, "quantity")[:3] == ["quantity", "lowest", "highest"]
    assert row(screen, "ppl")[:3] == ["ppl", "6", "9"]


def test_many_findings_are_counted_and_the_reason_is_not_repeated():
    failed = {"results": {"ppl": 7}, "failures": [{"reason": f"fault {i}"} for i in range(9)]}
    screen = at_terminal("audit", *files({"ppl": 7}, failed))
    assert re.findall(r"fault \d", screen.text) == [f"fault {i}" for i in range(5)]
    assert "- 4 more are not shown." in screen.lines


@pytest.mark.parametrize(
    ("head", "coloured"),
    [(100, "\x1b[1;32mpass"), (95, "\x1b[1;33mcapability_gap"), (10, "\x1b[1;31mregression")],
)
def test_the_decision_is_coloured_unless_that_is_turned_off(head, coloured):
    runs = files({"tps": 100}, {"tps": head})
    screen = at_terminal("gate", *runs)
    assert coloured in screen.raw
    for env in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
        assert at_terminal("gate", *runs, env=env).raw == screen.text
    assert at_terminal("gate", *runs, env={"NO_COLOR": ""}).raw == screen.raw


def test_text_from_a_file_cannot_drive_the_terminal():
    run = {"id": "\x1b]0;title\x07", "results": {"a\x1b[2J\r\nb": 1}, "machine": {"x\x9b": 1}}
    screen = at_terminal("audit", *files(run, {"a\x1b[2J\r\nb": 2}), env={"NO_COLOR": "1"})
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", screen.raw)
    assert r"a\x1b[2J\x0d\x0ab" in screen.text


def test_pipes_and_files_get_markdown_and_the_text_view_on_request():
    piped = reproaudit("audit", *RE1).stdout
    assert piped.startswith("# Reproducibility audit\n")
    screen = at_terminal("audit", *RE1, "-o", "report.txt", "-o", "verdict.json")
    assert Path("report.txt").read_text() == piped
    assert json.loads(Path("verdict.json").read_text()) == audit(*RE1)
    assert at_terminal("audit", *RE1, "--format", "md").raw == piped
    assert reproaudit("audit", *RE1, "--format", "text", env={}).stdout == screen.text
    narrow = reproaudit("audit", *RE1, "--format", "text", env={"COLUMNS": "70"}).stdout
    assert narrow == at_terminal("audit", *RE1, columns=70).text


def test_freeze_shows_the_tolerances_that_are_too_tight():
    speeds = [100, 110, 90, 105, 95]
    pilots = files(*({"tps": tps, "ppl": 7.5} for tps in speeds))
    screen = at_terminal("freeze", *pilots, "-o", "policy.json")
    assert (screen.returncode, screen.lines[0]) == (0, "Policy: frozen")
    assert "--policy policy.json" in screen.words
    assert "5 runs, with 1 deterministic and 1 noisy quantities" in screen.words
    noise = f"{statistics.stdev(map(math.log, speeds)):.2%}"
    assert row(screen, "tps")[1:3] + row(screen, "tps")[-2:] == ["2%", noise, "too", "tight"]
    assert "reproaudit: warning" not in screen.text
    validated(Path("policy.json").read_text(), "policy")
    assert row(at_terminal("freeze", *pilots, "--widen"), "tps")[-1] == "widened"


def test_freeze_says_when_it_saved_nothing():
    screen = at_terminal("freeze", *files({"tps": 100}), "--tolerance", "5%")
    assert screen.lines[0] == "Policy: not saved"
    assert "Default tolerance: 5%" in screen.text
    assert "One pilot cannot show" in screen.text
    validated(at_terminal("freeze", "--tolerance", "5%", "--format", "json").raw, "policy")
