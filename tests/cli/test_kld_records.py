"""How audit and gate judge the run records that kld writes."""

import json
import shutil

from logits import folder, kld, npy, pair, safetensors, token_ids
from support import audit, gate, reproaudit, shared, write

TOKENS = token_ids((1, 101))


def record(name, reference, noise, **manifest):
    candidate = folder(f"{name}-logits", [pair(100, noise=noise)[1]], TOKENS, **manifest)
    return write(f"{name}.json", kld(reference, candidate))


def reference(path="r", seed=1, **manifest):
    return folder(path, [pair(100, seed=seed)[0]], TOKENS, **manifest)


def test_audit_judges_repeats_and_gate_judges_candidates():
    first = record("first", reference(), 0.1, model="small", elapsed_sec=1)
    again = record("again", "r", 0.1001, model="small", elapsed_sec=2)
    worse = record("worse", "r", 0.2, model="smaller")
    verdict = audit(first, again)
    assert verdict["decision"] == "reproduced"
    assert "context_difference" not in verdict.codes
    assert {row["name"] for row in verdict["quantities"]} == {
        f"kld.{name}"
        for name in (
            "mean",
            "median",
            "p99",
            "max",
            "same_top_pct",
            "ppl",
            "ppl_ref",
            "delta_p_rms",
        )
    }
    assert gate(first, again)["decision"] == "pass"
    assert gate(first, worse)["decision"] == "regression"
    assert gate(worse, first).row("kld.mean")["outcome"] == "pass"
    assert audit(first, worse)["decision"] == "incomparable"


def test_results_against_different_references_are_incomparable():
    first = record("first", reference(), 0.1)
    shutil.copytree("r", "moved")
    assert audit(first, record("moved", "moved", 0.1))["decision"] == "reproduced"
    logits = pair(100)[0]
    logits[57, [3, 4]] = logits[57, [4, 3]]
    for other in (reference("other", seed=2), folder("swapped", [logits], TOKENS)):
        verdict = gate(first, record("second", other, 0.1))
        assert verdict["decision"] == "incomparable"
        assert "kld_reference_checksum" in verdict.finding("context_mismatch")["message"]


def test_the_reference_checksum_depends_on_the_values_and_not_the_file_format():
    logits = pair(4, 40000)[0].astype("f2")
    paths = npy("r.npy", logits), safetensors("r", logits=logits.astype("f4"))
    records = [kld(path, path) for path in paths] + [kld(*paths, "--kernel", "plain")]
    assert len({each["workload"]["kld_reference_checksum"] for each in records}) == 1


def test_the_record_includes_provenance_but_omits_credentials():
    reference("published/reference-logits", model="big", context_length=101, elapsed_sec=3.5)
    write(
        "published/config.env",
        "\ufeff# launch\r\nexport KV_DTYPE='fp8 e4m3' # lossy\r\nTP = 8 # cards\r\nTP=4\r\n\r\n"
        "MAX_TOKENS=5\r\nHF_TOKEN=hidden\r\nARGS=--api-key hidden\r\nURL=ftp://me:hidden@h/\r\n"
        "HEADER='Authorization: Bearer hidden'\r\nSSH_PASSPHRASE=hidden\r\nHF_AUTH=hidden\r\n"
        "set -a\r\nOVERRIDES='a\nb'\r\nROOT=C:\\models\\big\r\n",
    )
    first = record("first", "published", 0.1)
    assert json.loads(first.read_text())["workload"]["kld_reference"] == {
        "manifest": {"context_length": 101, "model": "big"},
        "config": {
            "KV_DTYPE": "fp8 e4m3",
            "MAX_TOKENS": "5",
            "OVERRIDES": "a\nb",
            "ROOT": "C:\\models\\big",
            "TP": "4",
        },
    }
    write("published/config.env", "KV_DTYPE=bf16\n")
    assert audit(first, record("second", "published", 0.1))["decision"] == "incomparable"
    write("published/config.env", "A=1\nnonsense\n")
    assert "config.env: line 2: expected NAME=value" in reproaudit("kld", "published", "r").stderr


def test_a_record_can_be_audited_against_a_llama_cpp_log():
    data = shared("llamacpp/kld")
    saved = write("saved.json", kld(data / "r1-f16.kld", data / "r1-q4_k_m.kld"))
    verdict = audit(saved, data / "q4_k_m-against-f16.stdout.txt")
    assert (verdict["decision"], len(verdict["quantities"])) == ("reproduced", 8)


def test_the_markdown_shows_the_values_in_the_record_and_escapes_names():
    reference(model="<b>*big*</b>\x1b[2J")
    candidate = npy("c.npy", pair(100)[1])
    result = reproaudit("kld", "r", candidate, "-o", "out.json", "-o", "out.md")
    assert (result.returncode, result.stderr) == (0, "")
    with open("out.json") as saved, open("out.md") as page:
        assert page.read() == result.stdout
        results = json.load(saved)["results"]["kld"]
    for value in results.values():
        assert f"{value:.6g}" in result.stdout
    assert "- Reference: \\<b\\>\\*big\\*\\</b\\>\\\\x1b" in result.stdout
