"""The help text, suggestions for typos, the man page and bash completion."""

import re
import shlex
import subprocess

import pytest

from support import BINARY, ROOT, refusal, reproaudit

COMMANDS = [
    "audit",
    "gate",
    "compare",
    "history",
    "freeze",
    "run",
    "bisect",
    "rerun",
    "kld",
    "scan",
    "import",
    "verify",
    "plugins",
]


def test_the_help_lists_every_command():
    assert re.findall(r"^  ([a-z]+) ", reproaudit("--help").stdout, re.M) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_examples_that_use_only_its_flags(command):
    text = reproaudit(command, "--help").stdout
    flags, examples = text.split("Examples:\n")
    assert f"  reproaudit {command}" in examples
    assert set(re.findall(r" (--[a-z-]+)", examples)) <= set(re.findall(r" (--[a-z-]+)", flags))
    assert reproaudit("help", command).stdout == text


@pytest.mark.parametrize(
    ("line", "suggestion"),
    [
        ("adit a b", "audit"),
        ("gaet a b", "gate"),
        ("plugin", "plugins"),
        ("Scan m", "scan"),
        ("version", "--version"),
        ("audit a b --tolerence=3%", "--tolerance"),
        ("audit --policy p a b --encod x", "--encoding"),
        ("gate -policy p a b", "--policy"),
        ("run p --dryrun", "--dry-run"),
        ("run p --time_limit 1h", "--time-limit"),
        ("frobnicate", None),
        ("audit a b --colour", None),
        ("x" * 500, None),
    ],
)
def test_a_mistyped_command_or_flag_gets_a_suggestion(line, suggestion):
    ending = f"Did you mean {suggestion}?\n" if suggestion else "--help\n"
    assert refusal(*line.split()).endswith(ending)


def test_the_man_page_is_current():
    generated = subprocess.check_output([ROOT / "build-aux/manual.sh", BINARY], text=True)
    assert generated == (ROOT / "docs/reproaudit.1").read_text(), "run ./dev reports"
    assert len(re.findall(r"^\.SS reproaudit ", generated, re.M)) == len(COMMANDS) + 3  # history's


@pytest.mark.parametrize(
    ("words", "completions"),
    [
        (["au"], ["audit"]),
        (["history", "a"], ["add", "accept"]),
        (["history", "add", "--i"], ["--id", "--include", "--ignore", "--items"]),
        (["run", "--re"], ["--revs", "--resume", "--reader"]),
        (["audit", "--ou"], ["--output"]),
        (["run", "--executor", ""], ["local", "slurm"]),
        (["scan", "--format", "=", "j"], ["json"]),
        (["gate", "--format", "j"], ["json", "junit"]),
        (["gate", "--allow", "c"], ["capability_gap"]),
        (["gate", "--policy", ""], []),
        (["gate", "--max-f"], ["--max-failed"]),
        (["gate", "--better", ""], []),
        (["gate", "--better", "x", "=", "l"], ["lower"]),
    ],
)
def test_bash_completes(words, completions):
    script = f"""
        . {shlex.quote(str(ROOT / "build-aux/completion.bash"))}
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _reproaudit "$1" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}"
    """
    output = subprocess.check_output(["bash", "-c", script, "bash", BINARY, *words], text=True)
    assert output.split() == completions
