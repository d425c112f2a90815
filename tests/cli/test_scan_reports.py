"""The page, the flags and the manual."""

import html
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from models import f16, f32, gguf, in_high_half, layers, norm, round_to_bf16, safetensors, scan
from support import ROOT, refusal, reproaudit


def faulty_model():
    return gguf(layers() | {"blk.2.attn_norm.weight": f32(in_high_half(round_to_bf16(norm())))})


def test_the_page_leads_with_the_decision_and_lists_no_tensors_unasked():
    result = reproaudit("scan", faulty_model())
    assert (result.returncode, result.stderr) == (1, "")
    parts = [
        "Decision: **faulty**",
        "`high_half`: blk.2.attn_norm.weight holds",
        "| blk.N.attn_norm",
    ]
    places = [result.stdout.index(part) for part in parts]
    assert places == sorted(places)
    assert "3 widened bf16, 1 f16 in the high half" in result.stdout
    assert "ffn_up" not in result.stdout


def test_flags_list_or_select_tensors_and_leave_the_decision_alone():
    path = faulty_model()
    assert len(re.findall(r"^\| blk\.\d", reproaudit("scan", path, "--list").stdout, re.M)) == 8
    report = scan(path, "--tensor", "blk.0.*", "--tensor", "*.1.ffn*")
    assert [t["name"] for t in report["tensors"]] == [*layers(1), "blk.1.ffn_up.weight"]
    assert report["decision"] == "faulty"
    assert "no tensor's whole name" in reproaudit("scan", path, "--tensor", "norm").stderr


def test_many_findings_of_one_kind_do_not_hide_another():
    tensors = {f"nan{i}": f16([np.nan]) for i in range(100)} | {"w": f16(np.zeros((2, 2)))}
    page = reproaudit("scan", gguf(tensors)).stdout
    assert "and 88 more" in page
    assert "`all_zero`: w " in page


@pytest.mark.skipif(not shutil.which("cmark-gfm"), reason="cmark-gfm is not installed")
def test_names_stay_text():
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


def test_bad_usage():
    path = gguf(layers())
    assert "one model" in refusal("scan")
    assert "one model" in refusal("scan", path, path)
    assert "md or json" in refusal("scan", path, "--format", "csv")
    assert "--threads" in refusal("scan", path, "--threads", "-1")


def test_the_manual_gives_every_finding_its_severity():
    source = (ROOT / "src/tensor/scan/model/findings.c").read_text()
    built = {(c, s.lower()) for c, s in re.findall(r'\{"(\w+)", RA_SCAN_(\w+)\}', source)}
    manual = (ROOT / "docs/scan.md").read_text()
    assert set(re.findall(r"^\| `(\w+)` \| (faulty|suspect) \|", manual, re.M)) == built
    assert len(built) > 15
