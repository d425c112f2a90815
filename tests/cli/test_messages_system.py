"""What is said when the system refuses a call. A preloaded library stands in for the refusal."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import serving
from models import layers, safetensors
from plans import command, plan, program, with_env
from support import reproaudit, write
from toolsets import toolcall

HEAD = """
#include <errno.h>
#include <sys/syscall.h>
long syscall(long number, ...);
char *strstr(const char *text, const char *part);
static long refuse(long result) { errno = EIO; return result; }
"""
OPEN = """long {0}(const char *path, int flags, int mode) {{
    return strstr(path, "answer.json") ? refuse(-1) : syscall(SYS_openat, -100, path, flags, mode);
}}"""
PREAD = """long {0}(int file, void *out, long count, long at) {{
    return at > 0 ? refuse(-1) : syscall(SYS_pread64, file, out, count, at);
}}"""
NULL = "long {0}(void) {{ return refuse(0); }}"
MINUS_ONE = "long {0}(void) {{ return refuse(-1); }}"


def refusing(call, definition):
    write("refuse.c", HEAD + "\n".join(definition.format(call + end) for end in ("", "64")))
    subprocess.run(["cc", "-w", "-shared", "-fPIC", "-o", "refuse.so", "refuse.c"], check=True)
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return with_env(LD_PRELOAD=str(Path("refuse.so").absolute()), ASAN_OPTIONS=sanitizer)


@pytest.mark.parametrize(
    ("call", "definition", "words"),
    [
        ("socketpair", MINUS_ONE, "cannot start a process: Input/output error"),
        ("open", OPEN, "answer.json: cannot open: Input/output error"),
        ("realpath", NULL, "out: Input/output error"),
    ],
)
def test_the_runner(call, definition, words):
    path = plan({"m": command("true")})
    result = reproaudit("run", path, "--out", "out", **refusing(call, definition))
    assert (result.returncode, words in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize(
    ("call", "definition", "words"),
    [
        ("tmpfile", NULL, "cannot write a temporary file"),
        ("bind", MINUS_ONE, "cannot find a free port"),
        ("curl_easy_init", NULL, "libcurl cannot start"),
    ],
)
def test_the_server_plugin(call, definition, words):
    stand_in = shlex.join([sys.executable, "-IS", serving.__file__])
    program("bin/llama-server", f'#!/bin/sh\nexec {stand_in} "$@"\n')
    path = plan(toolcall({"start_timeout": 0.1}), model=str(write("model", "x")), audit={"runs": 1})
    result = reproaudit("run", path, "--out", "out", **refusing(call, definition))
    assert (result.returncode in (2, 4), words in result.stderr) == (True, True), result.stderr


def test_a_model_that_cannot_be_read_is_no_verdict():
    result = reproaudit("scan", safetensors(layers()), **refusing("pread", PREAD))
    assert (result.returncode, result.stdout) == (2, "")
    assert "Input/output error" in result.stderr
