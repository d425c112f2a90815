"""The program is started with closed streams, or with too little memory."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from plans import command, journal, plan, run
from support import BINARY, reproaudit, write


@pytest.mark.parametrize("closed", [[0], [1], [2], [0, 1, 2]])
def test_no_file_takes_the_place_of_a_closed_stream(closed):
    path = plan({"m": command("echo", '{"ppl": 10}', output="stdout")})
    result = reproaudit("run", path, "--out", "out", preexec_fn=lambda: [*map(os.close, closed)])
    assert result.returncode == (2 if 1 in closed else 0)
    assert journal()
    assert run(path, "--resume")["decision"] == "reproduced"


def test_a_closed_standard_input_is_not_an_empty_file():
    result = reproaudit("import", "-", preexec_fn=lambda: os.close(0))
    assert (result.returncode, "cannot read" in result.stderr) == (2, True)


def memory_limit(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))


@pytest.fixture(name="smallest_limit")
def find_smallest_limit():
    """The megabytes that the program needs to start."""
    for megabytes in range(16, 129, 4):
        limit = memory_limit(megabytes)
        started = subprocess.run(
            [BINARY, "--version"], preexec_fn=limit, capture_output=True, check=False
        )
        if started.returncode == 0:
            return megabytes
    return pytest.skip("a sanitizer or an emulator needs more address space than any useful limit")


LARGE = {
    "many.json": lambda: '{"results": {"x": 1}, "list": [' + "0," * 2_000_000 + "0]}",
    "cell.csv": lambda: "prompt,latency_ms\n" + "a" * 30_000_000 + ",20.5\n",
    "rows.csv": lambda: "prompt,ms\n" + "".join(f"p{i},20.5\n" for i in range(400_000)),
}


@pytest.mark.parametrize("name", LARGE)
def test_running_out_of_memory_is_an_error_that_says_so(name, smallest_limit):
    path = write(name, LARGE[name]())
    write("old.csv", "kept")
    for extra in (1, 8, 24):
        limit = memory_limit(smallest_limit + extra)
        result = reproaudit("audit", path, path, "-o", "old.csv", preexec_fn=limit)
        assert (result.returncode, result.stdout) == (2, "")
        assert result.stderr.startswith("reproaudit: out of memory.")
        assert Path("old.csv").read_text() == "kept"
    assert sorted(os.listdir()) == sorted([name, "old.csv"])


def test_runs_that_fit_in_the_limit_are_judged(smallest_limit):
    path = write("run.json", {"results": {f"t{i}_acc": 0.5 + i / 1e5 for i in range(8000)}})
    limit = memory_limit(smallest_limit + 48)
    assert reproaudit("gate", path, path, "--format=csv", preexec_fn=limit).returncode == 0
