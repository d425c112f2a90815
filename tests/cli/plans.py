"""Helpers for testing `run`: they write plans and fake plugins, and read the output folder."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from support import BINARY, EXIT_CODES, Verdict, reproaudit, validated, write

PLUGIN = """\
#!{python} -IS
import json, os, sys, time
request = json.load(sys.stdin)
if request["action"] == "capabilities":
    sys.exit(print(json.dumps({{"protocol": 1, "actions": {actions}}})))
settings, model = request["settings"], request.get("model")
side = os.environ.get("SIDE")
def answer(**members):
    sys.exit(print(json.dumps(members)))
if request["action"] == "launch":
    with open("calls.txt", "a+") as calls:
        calls.write(os.path.basename(request["folder"]).split("-", 1)[1] + "\\n")
        calls.seek(0)
        call = len(calls.readlines())
{body}
"""
# Each launch gives a different value, from which a test can recover the launch's number.
NOISY = 'answer(results={"wall_ms": settings.get("ms", 1000) + call / 1000})'


def program(path, text):
    Path(path).parent.mkdir(exist_ok=True, parents=True)
    write(path, text).chmod(0o755)


def plugin(body=NOISY, name="fake", actions=("launch",)):
    """Writes a plugin that runs the Python code `body`, with the variables that PLUGIN sets."""
    text = PLUGIN.format(python=sys.executable, actions=list(actions), body=textwrap.dedent(body))
    program(f"bin/reproaudit-plugin-{name}", text)


def plan(measurements=None, **keys):
    """Writes plan.json: a two-round audit with the plugin "fake", unless `keys` override that."""
    content = {"measurements": measurements or {"m": {"plugin": "fake"}}}
    content |= {"path": "bin"} if Path("bin").exists() else {}
    content |= ({} if "gate" in keys else {"audit": {}, "rounds": 2}) | keys
    validated(json.dumps(content), "plan")
    return write("plan.json", content)


def command(*words, **settings):
    return {"plugin": "command", "settings": {"command": list(words), **settings}}


def calls():
    """The task of each launch of the fake plugin so far, in order."""
    return Path("calls.txt").read_text().split() if Path("calls.txt").exists() else []


def journal(folder="out"):
    return [json.loads(line) for line in Path(folder, "journal.jsonl").read_text().splitlines()]


def saved_record(run_id, folder="out"):
    """The record that a run saved."""
    return validated(Path(folder, f"{run_id}.json").read_text(), "run")


def run(*arguments, folder="out", **options):
    """Runs a plan, and checks that the printed verdict is the one saved in the folder."""
    result = reproaudit(
        "run", *arguments, "--out", folder, "--format", "json", timeout=900, **options
    )
    assert result.returncode != 2, result.stderr
    verdict = Verdict(validated(result.stdout, "verdict"))
    assert result.returncode == EXIT_CODES[verdict["decision"]]
    assert result.stdout == Path(folder, "verdict.json").read_text()
    verdict.stderr = result.stderr
    return verdict


def outputs(verdict):
    """How many answers were compared, how many changed, and the kind of change."""
    return tuple(verdict["outputs"][key] for key in ("compared", "changed", "kind"))


def run_error(*arguments, **options):
    """Runs a plan that must fail with exit code 2 and no output, and returns the error line."""
    result = reproaudit("run", *arguments, "--out", "out", **options)
    assert (result.returncode, result.stdout) == (2, ""), result.stderr
    return result.stderr.splitlines()[-1]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(seconds / 30000)


@contextlib.contextmanager
def background_run(*arguments, folder="out", **options):
    """Starts `run` in the background, and kills it at the end of the block."""
    with subprocess.Popen(
        [BINARY, "run", *map(str, arguments), "--out", folder],
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options,
    ) as runner:
        try:
            yield runner
        finally:
            runner.kill()


def is_running(pid):
    try:
        return Path(f"/proc/{int(pid)}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def with_env(**variables):
    return {"env": os.environ | variables}
