"""The rules of docs/architecture.md."""

import re

from support import ROOT

LAYERS = [
    *("base", "stats", "record", "policy", "tensor", "formats"),
    *("plugins", "launch", "judge", "report", "bundle", "cli"),
]
SOURCES = {
    path.relative_to(ROOT / "src"): path.read_text() for path in (ROOT / "src").rglob("*.[ch]")
}


def folders_with(pattern):
    return {path.parts[0] for path, text in SOURCES.items() if re.search(pattern, text)}


def test_a_folder_includes_only_those_below_it():
    assert {path.parts[0] for path in SOURCES} == set(LAYERS)
    for path, text in SOURCES.items():
        for folder in re.findall(r'#include "(\w+)/', text):
            assert LAYERS.index(folder) <= LAYERS.index(path.parts[0]), path


def test_each_job_has_one_home():
    assert folders_with(r"#include <gsl/") == {"stats"}
    assert folders_with(r"\(stderr,|\bexit\(|g_printerr") == {"cli"}
    assert "report" not in folders_with(r'#include "stats/')
    assert "judge" not in folders_with(r'<stdio.h>|"base/os/output.h"|"formats/')


def test_the_source_knows_no_study():
    assert folders_with(r"(?i)\bre-?1\b|qwen2\.5|smollm2") == set()
    # Types and architectures have names too, which scan must know.
    assert folders_with(r"(?i)qwen|smollm|q4|[_-]f16") <= {"tensor", "report"}
