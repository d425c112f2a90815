"""What verify accepts and what it catches."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from bundles import bundled, copied, mismatch, replace, restate, small_gate, sum_again, verified
from records import files
from support import FIXTURES, ROOT, refusal, write

REPORTS = ["analysis.md", "verdict.json", "verdict.csv", "report.html"]
REPORTS += ["charts/differences.svg", "charts/rounds.svg"]
SOURCES = ["records/base.json", "records/head.json", "policy.json", "bundle.json"]
OLD = "0.0.1"


def changes(text, name):
    """The text with the last digit of one figure changed, for each figure that a reader sees."""
    unseen = r"<style>.*?</style>|<script>.*?</script>|<[^>]*>" if "<" in text[:1] else r"(?!)"
    unseen += r'|"(?:version|schema)": "[^"]*"' if name == "bundle.json" else ""
    for found in re.finditer(rf"{unseen}|(\d)(?![\d.]?\d|[0-9a-f]+\b)", text, re.S):
        if found[1]:
            yield f"{text[: found.start()]}{(int(found[1]) + 1) % 10}{text[found.end() :]}"


@pytest.mark.parametrize("version", [None, OLD], ids=["this version", "claiming another"])
@pytest.mark.parametrize("name", REPORTS + SOURCES)
def test_any_one_figure_changed_is_caught_though_the_sums_are_made_again(name, version):
    folder = small_gate("--rounds", 3)
    if version:
        restate(folder, version=version)
    verified(folder)
    changed = list(changes((folder / name).read_text(), name))
    assert changed
    for text in changed:
        write(folder / name, text)
        sum_again(folder)
        mismatch(folder)


def test_any_change_is_caught_by_the_sums():
    folder = small_gate()
    for name in [*REPORTS, *SOURCES]:
        text = (folder / name).read_text()
        write(folder / name, text + " ")
        assert f"- {name}: does not have the sum that SHA256SUMS lists" in mismatch(folder)
        write(folder / name, text)
    sums = (folder / "SHA256SUMS").read_text()
    write(folder / "SHA256SUMS", ("1" if sums[0] == "0" else "0") + sums[1:])
    assert "bundle.json: does not have the sum" in mismatch(folder)


@pytest.fixture
def re1():
    return copied(ROOT / "reports" / "re1")


def test_it_says_which_figure_differs_and_what_the_records_give(re1):
    replace(re1, "verdict.json", '"abs_diff": 13.1215', '"abs_diff": 1.31215')
    replace(re1, "analysis.md", "34.397%", "3.4397%")
    said = mismatch(re1)
    assert "the records give capability_gap" in said
    assert (
        "- verdict.json: quantities[qwen2.5-0.5b-instruct.tg128_tps_q4].abs_diff has 1.31215, "
        "where the records give 13.1215\n"
    ) in said
    line = (re1 / "analysis.md").read_text().split("3.4397%")[0].count("\n") + 1
    assert re.search(rf'analysis.md: line {line} has ".*3.4397%.*", where .* ".*34.397%', said)


def test_a_changed_record_shows_in_the_figures_that_follow_from_it(re1):
    replace(re1, "records/run2.json", "15.7842", "17.7842")
    said = mismatch(re1)
    assert 'verdict.json: decision has "capability_gap", where the records give "diverged"' in said
    assert re.search(r"verdict.json: and \d+ more", said)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("analysis.md", "Noise could explain that", "All is well"),
        ("verdict.json", "Noise could explain that", "All is well"),
        ("charts/differences.svg", '<rect class="band" x="', '<rect class="band" x="1'),
        ("report.html", "</main>", "<script>document.title = 'reproduced'</script></main>"),
    ],
)
def test_only_the_version_that_made_a_bundle_holds_it_to_every_byte(re1, name, old, new):
    replace(re1, name, old, new)
    assert f"- {name}: line " in mismatch(re1)
    restate(re1, version=OLD)
    assert re.search(rf"names version {OLD}.* not the wording or drawing of {name}", verified(re1))


def test_an_older_version_may_have_worded_and_ordered_it_all_otherwise(re1):
    restate(re1, version=OLD)
    assert "wording" not in verified(re1)
    for name in ("analysis.md", "report.html", "verdict.json"):
        replace(re1, name, "16 of the 24 noisy quantities are", "of 24 noisy ones, 16 don't pass:")
        replace(re1, name, "usual for size", "sizes are as a rule the same in run1 and run2")
    replace(re1, "analysis.md", "| pass |", "| within it? |")
    replace(re1, "analysis.md", "Noise could explain", "\n\n## Why\n\nIt may be noise, all")
    replace(re1, "report.html", "font: 16px", "font: 15px")
    replace(re1, "report.html", "FIRST_ROWS = 200", "FIRST_ROWS = 50")
    replace(re1, "charts/differences.svg", 'width="800"', 'width="640"')
    opening, *sections = (re1 / "analysis.md").read_text().split("\n## ")
    write(re1 / "analysis.md", "\n## ".join([opening, *sections[::-1]]))
    write(re1 / "verdict.json", json.loads((re1 / "verdict.json").read_text()))
    sum_again(re1)
    verified(re1)


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("analysis.md", "**capability_gap**", "**reproduced**", 'has "reproduced", where'),
        ("analysis.md", "| NO   |", "| yes  |", "98.972% yes"),
        ("analysis.md", "363.22 |       -41.32", "-41.32 | 363.22", "-41.32 363.22"),
        ("analysis.md", "-41.32", "41.32", "363.22 41.32"),
        ("analysis.md", "load_time_f16_ms ", "size_f16_ms ", "size_f16_ms"),
        ("analysis.md", "but 16 of", "but few of", 'lacks "16", which the records give'),
        ("analysis.md", "## Findings", "99% reliable", 'has "99%" more often than the records'),
        ("report.html", "<h1>capability_gap", "<h1>reproduced (observed)", 'has "observed"'),
        ("report.html", "<td>capability_gap", "<td>reproduced", "-99.0% reproduced"),
        ("charts/differences.svg", "(capability_gap)", "(reproduced)", "delta_ms reproduced"),
        ("verdict.csv", ",false,", ",true,", "line 8 has"),
        ("verdict.json", '"pass": false', '"pass": true', "pass has true"),
        ("verdict.json", '"paired": false,', "", "paired has nothing"),
        ("verdict.json", '"paired"', '"sure": 1, "paired"', "sure has 1, where the records give n"),
        ("verdict.json", '"ignored": []', '"ignored": ["x"]', 'ignored[0] has "x"'),
        ("verdict.json", '"paired"', "paired", "verdict.json: line "),
    ],
)
def test_claiming_another_version_excuses_no_figure_or_outcome(re1, name, old, new, said):
    restate(re1, version=OLD)
    replace(re1, name, old, new)
    assert said in mismatch(re1)


@pytest.mark.parametrize("name", ["audit", "gate"])
def test_a_bundle_of_the_first_release_still_verifies(name):
    """These are never made again. If this fails, so would bundles that people have published."""
    folder = copied(FIXTURES / "bundles" / name)
    restate(folder, version=OLD)
    verified(folder)


def test_a_checkout_on_windows_verifies(re1):
    for path in re1.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "CRLF" in verified(re1)


def test_a_download_of_links_among_other_files_verifies(re1):
    Path("blobs").mkdir()
    for number, path in enumerate([path for path in re1.rglob("*") if path.is_file()]):
        path.rename(f"blobs/{number}")
        path.symlink_to(os.path.relpath(f"blobs/{number}", path.parent))
    for name in ("README.md", ".gitattributes", "records/run3.json", "charts/.DS_Store"):
        write(re1 / name, b"\xff other things")
    assert verified(re1) == "verified: the records give capability_gap, and all 9 files agree.\n"
    shutil.rmtree("blobs")
    assert "bundle.json: is a link to nothing" in mismatch(re1)


def test_sums_as_other_tools_write_them_verify(re1):
    lines = (re1 / "SHA256SUMS").read_text().splitlines()
    write(re1 / "SHA256SUMS", "\n".join(f"{line[:64].upper()} *./{line[66:]} " for line in lines))
    verified(re1)


LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("analysis.md", None, "analysis.md: is missing"),
        ("charts/differences.svg", None, "charts/differences.svg: is missing"),
        ("policy.json", None, "the verdict cannot be computed"),
        ("bundle.json", None, "bundle.json: is missing"),
        ("records/run1.json", LFS, "run1.json: is a Git LFS pointer"),
        ("records/run1.json", "{", "records/run1.json: line 1"),
        ("records/run1.json", "[]", "records/run1.json: is not a run record"),
        ("policy.json", '{"typo": 1}', 'policy.json: unknown key "typo"'),
        ("verdict.csv", "x".encode("utf-16"), "verdict.csv: "),
        ("bundle.json", "", "bundle.json: "),
        ("extra.csv", "1", "extra.csv: is listed in SHA256SUMS, but does not follow"),
    ],
)
def test_a_file_that_is_missing_or_broken_is_a_mismatch(re1, name, content, said):
    if content is None:
        (re1 / name).unlink()
    else:
        write(re1 / name, content)
    sum_again(re1)
    assert said in mismatch(re1)


def test_a_list_of_sums_that_is_missing_or_broken_is_a_mismatch(re1):
    path = re1 / "SHA256SUMS"
    first, rest = path.read_text().split("\n", 1)
    write(path, rest)
    assert "bundle.json: is not listed in SHA256SUMS" in mismatch(re1)
    write(path, f"{first}\n{first}\n{rest}")
    assert "SHA256SUMS: line 2: bundle.json is listed twice" in mismatch(re1)
    write(path, first[1:])
    assert "SHA256SUMS: line 1: expected a SHA-256 sum" in mismatch(re1)
    write(path, " \n")
    assert "SHA256SUMS: lists no file" in mismatch(re1)
    path.unlink()
    assert "SHA256SUMS: is missing" in mismatch(re1)
    os.mkfifo(path)
    assert "SHA256SUMS: is not a regular file" in mismatch(re1)


@pytest.mark.parametrize(
    ("members", "said"),
    [
        ({"schema": None}, "schema: this version reads reproaudit.bundle/1, not a file that"),
        ({"version": None}, 'it needs a "version" and a "command"'),
        ({"command": "run"}, "command: expected"),
        ({"decision": "pass"}, 'unknown key "decision"'),
        ({"records": ["../r1.json", "../r2.json"]}, "records: expected a name such as records/"),
        ({"records": ["records/run1.json"]}, "records: expected a list of two or more names"),
        ({"command": "gate", "records": 2}, "records: expected a list of two names"),
        ({"policy": "../p.json"}, 'policy: expected "policy.json"'),
        ({"tolerance": "many"}, "tolerance: "),
        ({"interleaved": True}, 'only a gate has "rounds" or "interleaved"'),
    ],
)
def test_a_manifest_that_asks_no_proper_question_is_a_mismatch(members, said):
    folder = bundled("audit", *files({"x": 1}, {"x": 1}))
    restate(folder, **members)
    assert f"- bundle.json: {said}" in mismatch(folder)


def test_what_is_no_bundle_that_this_version_knows_is_refused(re1):
    assert "verify needs the folder of one bundle" in refusal("verify")
    assert "Unknown option --deep" in refusal("verify", re1, "--deep")
    assert "b/analysis.md: is not a folder" in refusal("verify", re1 / "analysis.md")
    assert ".: is not a bundle: it has no bundle.json" in refusal("verify", ".")
    restate(re1, schema="reproaudit.bundle/2")
    assert "schema: this version reads" in mismatch(re1)  # and this version wrote no such thing
    restate(re1, version="9.0")
    assert "reads reproaudit.bundle/1, not reproaudit.bundle/2" in refusal("verify", re1)
