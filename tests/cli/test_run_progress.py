"""What `run` shows while it works, at a terminal and in a log, and its view of a single run."""

import json
import re
import time
from pathlib import Path

import pytest

from plans import command, journal, plan, plugin, run, saved_record
from support import write
from terminal import Screen, at_terminal

ERASE = "\r\x1b[J"
CURSOR_UP = "\x1b[A"
# The head is 10% slower, with noise of under 0.5%. An unchanged quantity sorts before it by name.
SLOWER_HEAD = """
    time.sleep(0.08)
    speed = (90 if side == "head" else 100) + call * 7 % 5 / 10
    answer(results={settings.get("name", "tg128_tps"): speed, "a_ms": 1000 + call % 3})
"""
SLOWER_HEAD_GATE = {"head": {"env": {"SIDE": "head"}}}


def run_at_terminal(*arguments, **options):
    """Returns each status display that was drawn, and the output after the last was erased."""
    screen = at_terminal("run", *arguments, "--out", "out", **options)
    _, *frames, final = screen.raw.split(ERASE)
    displays = []
    for frame in filter(lambda frame: frame.endswith("\r"), frames):
        # The cursor must return to the first line, or erasing would leave lines behind.
        assert frame.count(CURSOR_UP) == frame.count("\n")
        displays.append(Screen(screen.returncode, frame.replace(CURSOR_UP, "").rstrip("\r")))
    return displays, Screen(screen.returncode, final)


def seconds_left(text):
    return {
        int(number): int(seconds)
        for number, seconds in re.findall(r"round (\d+) of .*?(\d+) s left", text)
    }


def test_a_log_gets_plain_lines_with_the_time_left():
    plugin()
    log = run(plan()).stderr
    assert re.sub(r"(under|about) \d+ s", "TIME", re.sub(r"r\d/m", "TASK", log)).splitlines() == [
        "reproaudit: warming up, launch 1 of 2: TASK",
        "reproaudit: warming up, launch 2 of 2: TASK",
        "reproaudit: round 1 of 2, TIME left",
        "reproaudit: round 2 of 2, TIME left",
    ]


@pytest.mark.repetitive
def test_the_time_left_follows_the_timed_rounds_and_not_a_slow_warm_up():
    plugin("time.sleep(2 if call == 1 else 0.5); answer(results={'wall_ms': 1000 + call})")
    log = run(plan(rounds=4)).stderr
    launches = [entry for entry in journal() if entry.get("round")]
    first_round = sum(entry["seconds"] for entry in launches if entry["round"] == 1)
    assert seconds_left(log)[1] >= 4 * 2.5
    assert seconds_left(log)[2] == pytest.approx(3 * first_round, rel=0.25, abs=0.5)


def test_the_time_left_respects_the_time_limit():
    log = run(plan({"m": command("sleep", "0.3")}, rounds=1000, time_limit="3s")).stderr
    assert max(seconds_left(log).values()) <= 3


def test_the_time_left_includes_the_two_rounds_that_no_time_limit_stops():
    log = run(plan({"m": command("sleep", "0.5")}, rounds=1000, time_limit="0.1s")).stderr
    assert 2 <= seconds_left(log)[1] < 10


def test_a_terminal_gets_a_bar_the_round_the_time_left_and_the_task():
    displays, final = run_at_terminal(plan({"m": command("sleep", "0.3")}, rounds=3))
    first_lines = "\n".join(display.lines[0] for display in displays)
    assert re.search(r"^\.{12} round 1 of 3, about \d+ s left  r[12]/m$", first_lines, re.M)
    assert re.search(r"^#{8}\.{4} round 3 of 3, ", first_lines, re.M)
    assert "round 3 of 3" not in final.text


def test_a_gate_shows_upper_limits_and_its_current_estimate():
    plugin(SLOWER_HEAD)
    displays, final = run_at_terminal(plan(gate=SLOWER_HEAD_GATE))
    activity, estimate = displays[-1].lines
    assert re.search(r"round \d+ of up to 64, at most \d+ (s|min) left", activity)
    numbers = re.fullmatch(r"so far: tg128_tps (\S+)% \((\S+)% to (\S+)%\)", estimate).groups()
    change, low, high = map(float, numbers)
    assert low <= change <= high
    assert (change, final.returncode) == (pytest.approx(-10, abs=0.5), 1)


def test_an_audit_that_passes_shows_its_largest_change():
    plugin("""
        time.sleep(0.2)
        answer(results={"a_ms": 1000, "b_ms": 1000 + 10 * ("r2-" in request["folder"][-6:])})
    """)
    displays, _ = run_at_terminal(plan({"m": {"plugin": "fake", "repeat": True}}, rounds=4))
    assert re.match(r"so far: b_ms \+(0\.99|1\.00)", displays[-1].lines[1])


@pytest.mark.repetitive
def test_the_estimate_changes_neither_the_launches_nor_the_verdict():
    plugin(SLOWER_HEAD)
    path = plan(gate=SLOWER_HEAD_GATE, seed=5)
    in_log = run(path, folder="logged")
    Path("calls.txt").unlink()
    displays, _ = run_at_terminal(path)
    assert "so far" in displays[-1].text
    assert "so far" not in in_log.stderr
    assert saved_record("head")["rounds"] == saved_record("head", "logged")["rounds"]
    at_screen = json.loads(Path("out/verdict.json").read_text())
    assert at_screen["decision"] == in_log["decision"]
    assert at_screen["quantities"] == in_log["quantities"]


@pytest.mark.repetitive
def test_fast_commands_are_not_slowed_by_redraws_or_estimates():
    start = time.monotonic()
    displays, _ = run_at_terminal(plan({"m": command("true")}, rounds=300))
    seconds = time.monotonic() - start
    rounds = [display for display in displays if "round" in display.text]
    assert 0 < len(rounds) <= 10 * seconds + 1
    assert len({display.lines[1] for display in rounds if "so far" in display.text}) <= seconds


@pytest.mark.parametrize("columns", [30, 80])
def test_the_display_fits_the_terminal_and_escapes_names(columns):
    plugin(SLOWER_HEAD)
    measurements = {"m" * 60: {"plugin": "fake", "settings": {"name": "速" * 50 + "\x1b[2J_tps"}}}
    displays, _ = run_at_terminal(
        plan(measurements, gate=SLOWER_HEAD_GATE, rounds=8), columns=columns
    )
    assert "速" in displays[-1].text
    assert max(display.width for display in displays) < columns
    assert not any("\x1b" in display.text for display in displays)


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_no_color_is_honoured(no_color, has_colour):
    plugin()
    displays, _ = run_at_terminal(plan(), env={"NO_COLOR": no_color})
    assert any("\x1b" in display.raw for display in displays) == has_colour


def test_a_dumb_terminal_gets_the_plain_log():
    plugin()
    screen = at_terminal("run", plan(), "--out", "out", env={"TERM": "dumb"})
    assert "reproaudit: round 2 of 2" in screen.text
    assert "\x1b" not in screen.raw


def test_a_failure_stays_on_the_screen_above_the_display():
    plugin("answer(error='no memory') if call == 3 else answer(results={'wall_ms': call})")
    raw = at_terminal("run", plan(), "--out", "out").raw
    assert re.search(re.escape(ERASE) + r"reproaudit: r\d/m failed: no memory \(log: .*\)\n", raw)


def test_a_single_run_is_summarised_at_a_terminal():
    plugin("answer(results={'ppl': 7.5} if settings else {'wall_ms': 10 * call})")
    measurements = {"m": {"plugin": "fake"}, "once": {"plugin": "fake", "settings": {"a": 1}}}
    _, final = run_at_terminal(plan(measurements, audit={"runs": 1}, rounds=3))
    rows = [line.split() for line in final.lines]
    assert (final.returncode, final.lines[0]) == (0, "Run: complete")
    assert ["wall_ms", "40", "30", "50", "3"] in rows
    assert ["ppl", "7.5", "once"] in rows
    assert str(Path("out/r1.json").absolute()) in "".join(final.text.split())


def test_a_single_run_with_many_results_and_failures_fits_one_screen():
    write("many.json", {f"size{i}_bytes": 123456789 + i for i in range(25)})
    measurements = {f"bad{i}": command("false") | {"repeat": False} for i in range(7)}
    measurements["good"] = command("cat", "many.json", output="stdout")
    _, final = run_at_terminal(plan(measurements, audit={"runs": 1}), columns=200)
    summary = final.lines[final.lines.index("Run: partial") :]
    assert (final.returncode, len(summary) <= 40) == (4, True)
    assert "size0_bytes 123456789 once" in final.words
    assert "The record has 5 more. Failures - bad0: the command failed" in final.words
    assert "- The record has 2 more. Next step. Fix the failures" in final.words


def test_format_json_prints_a_single_runs_record_at_a_terminal():
    plugin()
    _, final = run_at_terminal(plan(audit={"runs": 1}), "--format", "json")
    assert final.raw == Path("out/r1.json").read_text()
