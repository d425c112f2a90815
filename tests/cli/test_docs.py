"""Checks the documentation's links, JSON examples and list of finding codes."""

import re

from support import ROOT, imported, reproaudit, validated, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def json_example(page):
    return re.search(r"```json\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]


def test_every_relative_link_points_to_an_existing_file_and_heading():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_examples_are_valid():
    validated(json_example("records.md"), "run")
    assert imported(write("r.json", json_example("records.md")))["results"]["ppl"] == 15.3782
    for page in ("run.md", "revisions.md", "servers.md"):
        validated(json_example(page), "plan")
    for text in (json_example("policy.md"), (ROOT / "examples/ci/policy.json").read_text()):
        validated(text, "policy")
        assert reproaudit("freeze", write("p.json", text)).returncode == 0


def test_every_finding_of_audit_gate_and_scan_is_documented():
    table = "".join((ROOT / "src/finding" / name).read_text() for name in ("runs.def", "scan.def"))
    codes = set(re.findall(r'RA_FINDING\(\w+,\s+"(\w+)"', table))
    docs = "".join(page.read_text() for page in PAGES)
    assert codes
    assert {code for code in codes if f"`{code}`" not in docs} == set()
