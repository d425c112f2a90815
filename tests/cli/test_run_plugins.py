"""The protocol, the command plugin, and each way in which a plugin can misbehave."""

import json
import os
import re
import sys
import zlib
from pathlib import Path

import pytest

from plans import (
    NOISY,
    calls,
    command,
    is_running,
    plan,
    plugin,
    program,
    run,
    run_error,
    saved_record,
    until,
    with_env,
)
from support import ROOT, reproaudit, write
from terminal import at_terminal

# For each fault: the plugin's code, the reason in the record, and whether the launch is retried.
FAULTS = {
    "crashes": ("os.abort()", "the plugin failed: it was ended by signal 6", True),
    "raises": ("1 / 0", "the plugin failed: it exited with 1", True),
    "answers and fails": ('print(\'{"results": {"a": 1}}\'); sys.exit(3)', "exited with 3", True),
    "prints nothing": ("sys.exit()", "answer is unreadable", True),
    "prints text that is not JSON": ("sys.exit(print('Loading...'))", "answer is unreadable", True),
    "prints bytes": ("os.write(1, b'\\xff\\0\\x1b'); sys.exit()", "answer is unreadable", True),
    "stops halfway": ('sys.exit(print(\'{"results": {"a": 1\'))', "answer is unreadable", True),
    "answers twice": ("sys.exit(print('{} {}'))", "answer is unreadable", True),
    "answers a list": ("sys.exit(print('[1]'))", "expected an object", True),
    "nests too deeply": ("sys.exit(print('[' * 100000))", "answer is unreadable", True),
    "mistypes results": ("answer(results=5)", "results: expected an object", True),
    "mistypes files": ("answer(files='x')", "files: expected a list", True),
    "asks to retry": ("answer(error='lost a line', retry=True)", "lost a line", True),
    "reports an error": ("answer(error='no \\x1b[2J GPU')", "no \x1b[2J GPU", False),
    "reports and fails": ('print(\'{"error": "no GPU"}\'); sys.exit(1)', "no GPU", False),
    "reports a very long error": ("answer(error='x' * 10**6)", "xxx...", False),
    "has no results": ("answer()", "the plugin returned no results", False),
    "gives NaN": ("answer(results={'wall_ms': float('nan')})", "not a finite number", False),
    "lists a failure": (
        "answer(results={'wall_ms': 1}, failures=[{'reason': 'oom'}])",
        "oom",
        False,
    ),
    "has a bad status": ("answer(results={'wall_ms': 1}, status='killed')", "killed", False),
    "names no file": ("answer(files=['gone.json'])", "did not write this results file", False),
    "names a pipe": (
        "os.mkfifo('p'); answer(files=['p'])",
        "did not write this results file",
        False,
    ),
    "changes its workload": (
        "answer(results={'wall_ms': 1}, workload={'n': 2})",
        "workload.n changed between launches: now 2, previously 1",
        False,
    ),
    "hangs": ("time.sleep(600)", "timed out after 2 s", False),
    "is stopped": ("os.kill(os.getpid(), 19)", "timed out after 2 s", False),
    "floods its answer": (
        "os.ftruncate(1, 1 << 29); time.sleep(600)",
        "printing more than 256 MiB",
        False,
    ),
    "floods its log": ("os.ftruncate(2, 1 << 31); time.sleep(600)", "1 GiB to its log", False),
}
HEALTHY = "answer(results={'wall_ms': 1000 + call / 1000}, workload={'n': 1})"


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_plugin_affects_only_its_own_launch(fault):
    action, reason, is_retried = FAULTS[fault]
    plugin(f"if call == 3:\n    {action}\n{HEALTHY}")
    verdict = run(plan(rounds=3, timeout=2 if "timed out" in reason else 60))
    affected = saved_record(calls()[2][:2])
    entries = affected["schedule"]["retries"] if is_retried else affected["failures"]
    assert len(entries) == 1
    assert reason in entries[0]["reason"]
    assert Path("out", entries[0]["log"]).exists()
    assert verdict["decision"] == ("reproduced" if is_retried else "incomplete")
    assert ("retried" in verdict.codes) == is_retried
    assert len(calls()) == 8 + is_retried
    assert [bool(r["results"]) for r in affected["rounds"]] == [is_retried, True, True]
    assert "\x1b" not in verdict.stderr


def test_retries_are_limited_and_a_measurement_that_keeps_failing_is_dropped():
    plugin(f"if request['measurement'] == 'bad':\n    sys.exit('out of memory')\n{NOISY}")
    measurements = {"bad": {"plugin": "fake", "retries": 1}, "good": {"plugin": "fake"}}
    assert run(plan(measurements, rounds=6))["decision"] == "incomplete"
    record = saved_record("r1")
    assert (calls().count("r1-bad"), len(record["rounds"])) == (3 * 2, 6)
    (failure,) = record["failures"]
    assert (failure["measurement"], record["status"]) == ("bad", "partial")
    assert failure["reason"].endswith("in 3 launches")
    assert Path("out", failure["log"]).read_text() == "out of memory\n"


def test_a_run_in_which_everything_fails_is_incomplete():
    verdict = run("--base", "exit 3", "--head", "no-such-program")
    assert verdict["decision"] == "incomplete"
    assert "it exited with 127" in saved_record("head")["failures"][0]["reason"]


def test_a_head_that_fails_once_does_not_pass():
    verdict = run("--base", "true", "--head", "echo >> n; test $(wc -l < n) != 2")
    assert verdict["decision"] == "incomplete"


def test_a_result_that_is_missing_from_some_launches_does_not_pass():
    plugin("answer(results={'wall_ms': 1000} | ({} if call == 4 else {'tg_tps': 50 + call / 999}))")
    assert run(plan())["decision"] == "incomplete"


def test_a_plugin_may_ignore_its_request_and_leave_children():
    program(
        "bin/reproaudit-plugin-fake",
        '#!/bin/sh\nsleep 600 &\necho $! >> pids\necho \'{"protocol": 1, "results": {"ppl": 5}}\'',
    )
    assert run(plan(audit={}))["decision"] == "reproduced"
    until(lambda: not any(map(is_running, Path("pids").read_text().split())))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#!/bin/sh\necho '{\"protocol\": 2}'", 'answer does not have "protocol": 1'),
        ("#!/bin/sh\necho no module named torch >&2; exit 1", "It printed: no module named torch"),
        ("#!/no/such/python\n", "cannot get the plugin's capabilities"),
    ],
)
def test_a_plugin_that_cannot_work_at_all_is_refused_at_once(text, words):
    program("bin/reproaudit-plugin-fake", text)
    assert words in run_error(plan())
    listing = reproaudit("plugins", **with_env(PATH=f"bin:{os.environ['PATH']}")).stdout
    assert re.search(f"^fake +Broken: .*{words}", listing, re.M)


@pytest.mark.parametrize("inputs", ["5", "{'other': {}}", "{'model': 5}", "{'model': {'a': 5}}"])
def test_an_invalid_description_is_refused(inputs):
    plugin(f"answer(inputs={inputs})", actions=["describe"])
    assert "r1/m: " in run_error(plan())


def test_one_preparation_serves_both_sides():
    body = """
        if request["action"] == "prepare":
            answer(prepared={"made_from": request["reference"], "by": side})
        answer(results={"ppl": 5}, workload=request["prepared"])
    """
    plugin(body, actions=["prepare", "launch"])
    sides = {s: {"model": f"{s}.bin", "env": {"SIDE": s}} for s in ("base", "head")}
    assert run(plan(gate=sides))["decision"] == "pass"
    assert saved_record("head")["workload"] == {"m.by": "base", "m.made_from": "base.bin"}


def test_the_shipped_plugins_are_listed():
    names = re.findall(r"^\S+", reproaudit("plugins").stdout, re.M)
    assert {
        "command",
        "kld",
        "llama-bench",
        "llama-perplexity",
        "generate",
        "lm-eval",
        "server",
        "toolcall",
    } <= set(names)


def test_a_terminal_gets_the_plugins_as_a_table_and_a_pipe_gets_unwrapped_lines():
    summary = "A long summary " * 9 + "with an escape \x1b[2J"
    capabilities = json.dumps({"protocol": 1, "summary": summary})
    program("bin/reproaudit-plugin-own", f"#!/bin/sh\necho '{capabilities}'")
    program("bin/reproaudit-plugin-bad", "#!/bin/sh\nexit 1")
    path = {"PATH": f"bin:{os.environ['PATH']}"}
    own = Path("bin/reproaudit-plugin-own").absolute()
    printable = summary.replace("\x1b", "\\x1b")

    screen = at_terminal("plugins", columns=60, env=path)
    assert (screen.lines[0].split(), screen.width <= 60) == (["plugin", "summary"], True)
    assert f"own {printable}" in screen.words
    assert str(own) in "".join(screen.text.split())
    assert re.search(r"\x1b\[1;31mbad\x1b\[0m +Broken:", screen.raw)

    piped = reproaudit("plugins", **with_env(**path)).stdout
    assert f"\n{'own':18}{printable}\n{'':18}{own}\n" in piped


def test_the_plugin_in_the_docs_works():
    example = ROOT / "examples/plugin/reproaudit-plugin-gzip"
    assert example.read_text() in (ROOT / "docs/plugins.md").read_text()
    data = write("model.bin", bytes(range(256)) * 999).read_bytes()
    measurements = {"m": {"plugin": "gzip", "settings": {"level": 1}}}
    run(plan(measurements, model="model.bin", path=str(example.parent)))
    assert saved_record("r1")["results"]["packed_bytes"] == len(zlib.compress(data, 1))


def test_a_command_is_measured_with_its_children():
    work = (
        "import time; x = b'x' * (80 << 20)\nwhile time.process_time() < 0.2: pass\ntime.sleep(0.2)"
    )
    run(plan({"m": command("sh", "-c", '"$@"; true', "sh", sys.executable, "-c", work)}, rounds=1))
    results = saved_record("r1")["results"]
    assert 200 <= results["cpu_time_ms"] <= results["wall_time_ms"] - 150
    assert 80 << 10 < results["peak_rss_kib"] < 160 << 10


def test_arguments_reach_a_command_unchanged():
    words = ["$(touch hacked)", "a b", "", "*", "é\n'", "{other}"]
    show = "import json, sys; json.dump(sys.argv[1:], open('words.json', 'w'))"
    run(plan({"m": command(sys.executable, "-c", show, *words, "{model}", 7)}, model="{folder}"))
    assert json.loads(Path("words.json").read_text()) == [*words, "{folder}", "7"]


@pytest.mark.parametrize(
    "measurement",
    [
        command("cat", "r.csv", output="stdout"),
        command("cp", "r.csv", "{output}", output="copy.csv"),
        command("cp", "{model}", "fixed.csv", output="fixed.csv", in_folder=True),
    ],
)
def test_a_commands_results_go_through_the_readers(measurement):
    write("r.csv", "task,accuracy\narc,0.5\nmmlu,0.25\n")
    run(plan({"m": measurement}, model="r.csv"))
    direct = json.loads(reproaudit("import", "r.csv").stdout)["results"]
    assert saved_record("r1")["results"] == direct
    assert "rounds" not in saved_record("r1")


def test_a_command_may_be_both_read_and_timed():
    run(plan({"m": command("echo", '{"ppl": 5}', output="stdout", timed=True)}))
    assert set(saved_record("r1")["results"]) == {
        "ppl",
        "wall_time_ms",
        "cpu_time_ms",
        "peak_rss_kib",
    }


def test_a_command_that_writes_no_results_fails():
    assert run(plan({"m": command("true", output="r.json")}))["decision"] == "incomplete"
    assert saved_record("r1")["failures"][0]["reason"].startswith("launches/000")
