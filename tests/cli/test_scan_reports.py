"""scan: the report in each format, the flags, and the manual's table of findings."""

import html
import json
import os
import re
import shutil
import subprocess
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

from models import (
    f16,
    f32,
    gguf,
    in_high_half,
    layers,
    norm,
    round_to_bf16,
    safetensors,
    scan,
    weights,
)
from support import ROOT, refusal, reproaudit
from terminal import at_terminal


def faulty_model():
    return gguf(layers() | {"blk.2.attn_norm.weight": f32(in_high_half(round_to_bf16(norm())))})


def test_markdown_starts_with_the_decision_and_lists_no_tensors_by_default():
    result = reproaudit("scan", faulty_model())
    assert (result.returncode, result.stderr) == (1, "")
    parts = [
        "Decision: **faulty**",
        "**Next step.** Convert the model again",
        "`high_half`: blk.2.attn_norm.weight has f16 bits",
        "| blk.N.attn_norm",
    ]
    places = [result.stdout.index(part) for part in parts]
    assert places == sorted(places)
    assert "3 widened bf16, 1 f16 in the high half" in result.stdout
    assert "ffn_up" not in result.stdout


def test_listing_or_selecting_tensors_does_not_change_the_decision():
    path = faulty_model()
    assert len(re.findall(r"^\| blk\.\d", reproaudit("scan", path, "--list").stdout, re.M)) == 8
    report = scan(path, "--tensor", "blk.0.*", "--tensor", "*.1.ffn*")
    assert [t["name"] for t in report["tensors"]] == [*layers(1), "blk.1.ffn_up.weight"]
    assert report["decision"] == "faulty"
    assert "matches no tensor" in reproaudit("scan", path, "--tensor", "norm").stderr


def test_many_findings_of_one_kind_do_not_hide_another():
    tensors = {f"nan{i}": f16([np.nan]) for i in range(100)} | {"w": f16(np.zeros((2, 2)))}
    page = reproaudit("scan", gguf(tensors)).stdout
    assert "and 88 more" in page
    assert "`all_zero`: w " in page


@pytest.mark.skipif(not shutil.which("cmark-gfm"), reason="cmark-gfm is not installed")
def test_markup_in_a_name_is_shown_as_text():
    name = "<script>|[a](b)*c*\n# \x1b[31m"
    path = safetensors({name: f32([np.nan])}, "<b>.safetensors")
    page = reproaudit("scan", path, "--list", "--against", path).stdout
    assert "\x1b" not in page
    rendered = subprocess.check_output(
        ["cmark-gfm", "--unsafe", "-e", "table"], input=page, text=True
    )
    assert not re.search("<(script|a |em|b>)", rendered)
    assert html.unescape(rendered).count("<script>|[a](b)*c*") == 4
    assert scan(path).found == [("non_finite", name)]


def test_a_path_that_is_not_utf8_still_gives_json():
    assert scan(gguf(layers(), os.fsdecode(b"\xff.gguf")))["model"]["path"] == "\ufffd.gguf"


def test_wrong_arguments_are_refused():
    path = gguf(layers())
    assert "one model" in refusal("scan")
    assert "one model" in refusal("scan", path, path)
    assert "md, json, html or text" in refusal("scan", path, "--format", "csv")
    assert "--threads" in refusal("scan", path, "--threads", "-1")


def test_one_scan_writes_a_file_in_each_format():
    result = reproaudit("scan", faulty_model(), "-o", "r.md", "-o", "r.json", "-o", "r.html")
    assert (result.returncode, result.stdout) == (1, Path("r.md").read_text())
    assert "ffn_up" not in result.stdout
    assert len(json.loads(Path("r.json").read_text())["tensors"]) == 8
    page = Path("r.html").read_text()
    assert "<title>Model scan: faulty</title>" in page
    assert "3 widened bf16, 1 f16 in the high half" in page


def test_markup_in_a_name_cannot_change_html_or_control_a_terminal():
    path = safetensors({"<b>x\x1b[2J": f32([np.nan])})
    page = reproaudit("scan", path, "--list", "--format", "html").stdout
    assert "&lt;b&gt;x" in page
    assert "<b>x" not in page
    screen = at_terminal("scan", path, "--list")
    assert r"<b>x\x1b[2J" in screen.text
    assert "\x1b" not in screen.text


def badly_damaged_model():
    """Returns the model and its source. The model has 30 findings with each of several codes."""
    source, model = layers(30), layers(30)
    for layer in range(30):
        model[f"blk.{layer}.attn_norm.weight"] = f32(in_high_half(round_to_bf16(norm(layer))))
        model[f"blk.{layer}.ffn_up.weight"] = f16(np.zeros((32, 256)))
        model[f"blk.{layer}.attn_q.weight"] = f16(np.full(4, np.nan))
        source[f"blk.{layer}.attn_k.weight"] = f16(weights(4))
    return gguf(model), gguf(source, "source.gguf")


def test_a_clean_model_takes_a_few_lines_at_a_terminal():
    screen = at_terminal("scan", gguf(layers()))
    assert (screen.returncode, screen.lines[0]) == (0, "Scan: clean")
    assert "No damage was found in 8 tensors. Next step. To check" in screen.words
    assert len(screen.lines) < 10
    assert "\x1b[1;32mclean" in screen.raw
    assert "\x1b" not in at_terminal("scan", "m.gguf", env={"NO_COLOR": "1"}).raw


@pytest.mark.parametrize("columns", [80, 100])
def test_many_findings_fit_one_screen_and_every_code_is_shown(columns):
    model, source = badly_damaged_model()
    screen = at_terminal("scan", model, "--against", source, columns=columns)
    assert (screen.returncode, screen.lines[0]) == (1, "Scan: faulty")
    assert len(screen.lines) <= 40
    assert screen.width <= columns
    codes = {code for code, _ in scan(model, "--against", source).found}
    assert len(codes) == 6
    assert set(re.findall(r"^- \w+, (\w+):", screen.text, re.M)) == codes


def test_a_terminal_shows_every_column_and_finding_of_the_selected_tensors():
    model, source = badly_damaged_model()
    screen = at_terminal("scan", model, "--against", source, "--tensor", "blk.29.*", columns=80)
    assert screen.width <= 80
    assert "blk.29.attn_norm.weight has f16 bits" in screen.words
    assert "blk.29.ffn_up.weight is a matrix of 8,192 weights that are all zero" in screen.words
    assert "blk.29.ffn_up.weight F16 8,192 0 different, all_zero" in screen.words
    assert re.search(r"blk.29.attn_norm.weight 100% [\d.]+ f16 in the high half", screen.words)
    assert "blk.29.ffn_up.weight different 100%" in screen.words
    assert "blk.28." not in screen.text
    listing = at_terminal("scan", model, "--list", columns=80)
    assert len(re.findall(r"^blk\.\d+\.\S+ +F(16|32) ", listing.text, re.M)) == 90


def test_the_manual_lists_every_finding_with_its_severity_in_report_order():
    table = (ROOT / "src/finding/scan.def").read_text()
    decisions = {"FAULT": "faulty", "WARNING": "suspect", "MISSING": "suspect"}
    rows = re.findall(r'^RA_FINDING\(\w+, "(\w+)", (\w+),', table, re.M)
    listed = [(code, decisions[severity]) for code, severity in rows if severity != "NOTE"]
    manual = (ROOT / "docs/scan.md").read_text()
    documented = re.findall(r"^\| `(\w+)` \| (faulty|suspect) \|", manual, re.M)
    assert documented == [row for row, _ in groupby(listed)]
    assert len(documented) > 15
