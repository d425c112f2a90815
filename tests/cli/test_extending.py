"""Builds the examples in docs/architecture.md, each from its one file and one table row."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from scipy import stats

from records import files, rule
from support import BINARY, ROOT, write

PAGE = (ROOT / "docs" / "architecture.md").read_text()
# For each table: the row that the new row goes before.
TABLES = {
    "X": ("readers/table.c", "X(ra_format_mlperf)"),
    "TEST": ("judge/methods/two_sample/table.c", "TEST(drift)"),
    "SECTION": ("report/pages/verdict/sections/sections.h", "SECTION(context,"),
    "COMMAND": ("cli/main.c", "COMMAND(verify)"),
}


def expand(build, variables):
    """The words that make gives for `variables`, without the flags of any outer make."""
    command = ["make", "-s", "-o", "Makefile", f"--eval=show:; $(info {variables})", "show"]
    output = subprocess.check_output(
        command, cwd=build, text=True, env={"PATH": os.environ["PATH"]}
    )
    return shlex.split(output.splitlines()[-1])


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """The program with the examples. Their objects take the place of those in the library."""
    build, source = Path(BINARY).parent, tmp_path_factory.mktemp("src")
    if not (build / "libreproaudit.a").exists():
        pytest.skip("the program under test is not in its build folder")
    sections_table = "report/pages/verdict/sections/table.c"
    texts = {sections_table: (ROOT / "src" / sections_table).read_text()}
    for code, path in re.findall(r"```c\n(/\* src/(\S+) \*/\n.*?)```", PAGE, re.S):
        texts[path] = code
    for new_row, macro in re.findall(r"Row:\s+`((\w+)\(.*?\))`", PAGE):
        path, next_row = TABLES[macro]
        texts[path] = (ROOT / "src" / path).read_text().replace(next_row, f"{new_row} {next_row}")
    assert len(texts) == 9
    for path, text in texts.items():
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        write(source / path, text)
    commands = expand(build, "$(patsubst %.c,%.o,$(filter %.c,$(command_sources)))")
    subprocess.run(
        [
            *expand(build, "$(CC)"),
            f"-I{source}",
            *expand(build, "$(DEFS) $(AM_CPPFLAGS) $(AM_CFLAGS) $(CFLAGS)"),
            *("-O0", "-Werror", "-o", source / "reproaudit"),
            *(source / path for path in texts if path.endswith(".c")),
            *commands,
            *expand(build, "$(reproaudit_LDADD) $(LIBS)"),
        ],
        cwd=build,
        check=True,
    )
    return source / "reproaudit"


def test_a_reader_a_test_a_section_and_a_command_each_take_one_file_and_one_row(extended):
    def output(*arguments):
        return subprocess.run([extended, *arguments], capture_output=True, text=True).stdout

    log = write("wrk.txt", "Running 30s test\nRequests/sec:   7488.53\n")
    assert json.loads(output("import", log))["results"] == {"requests_per_second": 7488.53}

    runs = files({"output_tokens": 100}, {"results": {"output_tokens": 160}, "finished_at": "noon"})
    policy = write("p.json", rule(**{"class": "noisy"}))
    verdict = json.loads(output("gate", *runs, "--policy", policy, "--format", "json"))
    [quantity] = verdict["quantities"]
    assert (verdict["decision"], quantity["test"]) == ("regression", "poisson")
    assert quantity["p"] == pytest.approx(2 * stats.norm.sf(60 / 260**0.5), rel=1e-5)

    assert "## Finish times\n\n- run1: not recorded\n- run2: noon\n" in output("audit", *runs)
    assert "<li>head: noon</li>" in output("gate", *runs, "--format", "html")

    assert output("count", runs[0]) == "Quantities: 1\n"
    assert "Count the quantities in a run." in output("--help")
