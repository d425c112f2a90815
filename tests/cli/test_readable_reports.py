"""Reports have short names, changes that follow from their values, and advice one can follow."""

import json
import random
import re

import pytest

from records import audited, files, gated, rounds
from support import audit, gate, judge, reproaudit, write


def table_rows(markdown):
    """The rows of every table with an outcome, as dicts by column title."""
    rows, titles = [], None
    for line in markdown.splitlines():
        cells = [cell.strip().replace("\\", "") for cell in line.split("|")[1:-1]]
        if not cells:
            titles = None
        elif titles is None:
            titles = cells
        elif "outcome" in titles and set(cells[0]) != {"-"}:
            rows.append(dict(zip(titles, cells, strict=True)))
    return rows


def write_sweep(path, speeds, fields):
    rows = [fields(variant) | {"tg_tps": speed} for variant, speed in speeds.items()]
    return write(path, "".join(json.dumps(row) + "\n" for row in rows))


def command(variant):
    return f"bench --weights /srv/models/llama/weights.gguf --cache {variant} --prompt-tokens 512"


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        (lambda v: {"cache": v, "invocation": command(v)}, "tg_tps[cache=f16,…]"),
        (lambda v: {"invocation": command(v)}, "tg_tps[invocation=…f16…]"),
    ],
)
def test_long_names_are_short_in_reports_and_whole_in_json(fields, shown):
    base = write_sweep("base.jsonl", {"f16": 90.5, "q8": 70.5}, fields)
    head = write_sweep("head.jsonl", {"f16": 30.5, "q8": 70.5}, fields)
    report = reproaudit("gate", base, head, "--bundle", "published").stdout
    assert table_rows(report)[0]["quantity"] == shown
    assert "--prompt-tokens" not in report
    assert shown in reproaudit("gate", base, head, "--format", "text").stdout
    assert command("f16") in gate(base, head)["quantities"][0]["name"]
    assert reproaudit("verify", "published").returncode == 0


def test_short_names_stay_distinct():
    generator = random.Random(1)
    variants = {
        tuple(generator.choice("ab") * 30 + str(k) for k in range(5)): 50.5 for _ in range(12)
    }
    sweep = write_sweep("sweep.jsonl", variants, lambda v: dict(zip("vwxyz", v, strict=True)))
    names = [row["quantity"] for row in table_rows(reproaudit("audit", sweep, sweep).stdout)]
    assert len(set(names)) == len(variants)


def test_a_change_from_the_worst_launch_says_so():
    paths = files(rounds(accuracy=[0.8, 0.8, 0.8]), rounds(accuracy=[0.95, 0.95, 0.62]))
    report = reproaudit("gate", *paths).stdout
    (row,) = table_rows(report)
    assert (row["head"], row["change"], row["judged change"]) == ("0.84", "+5.00%", "-22.5%")
    assert "worst launch in head, which gave 0.62" in report
    assert "which go from 0.62 to 0.95" in reproaudit("audit", *paths).stdout


def test_a_robust_estimate_stands_beside_the_change_in_the_means():
    base = [100 + i % 3 / 10 for i in range(12)]
    head = [25, *base[1:]]
    paths = files(rounds(pairing="p", latency_ms=base), rounds(pairing="p", latency_ms=head))
    (row,) = table_rows(reproaudit("gate", *paths).stdout)
    assert row["change"] == f"{sum(head) / sum(base) - 1:+.2%}"
    assert abs(float(row["judged change"].rstrip("%"))) < 1


def test_an_improvement_has_no_p():
    (row,) = table_rows(reproaudit("gate", *files({"tps": 100.5}, {"tps": 204.5})).stdout)
    assert (row["outcome"], row["p"]) == ("pass (improved)", "")


def test_assumed_noise_gives_no_number_of_rounds_to_run():
    verdict = gated({"startup_time_ms": 1000.5}, {"startup_time_ms": 1120.5})
    assert verdict["decision"] == "capability_gap"
    assert verdict["next_step"].startswith("The noise was assumed, so measure it")


def noisy_pair(seed, count):
    generator = random.Random(seed)
    return [
        rounds(pairing="p", latency_ms=[generator.lognormvariate(4, 0.3) for _ in range(count)])
        for _ in range(2)
    ]


def test_the_tolerance_that_replaces_thousands_of_rounds_is_enough_for_most_reruns():
    verdict = gated(*noisy_pair(0, 40))
    assert verdict.row("latency_ms")["rounds_needed"] > 300
    count, tolerance = re.search(r"with (\d+) rounds.* about (\S+%)", verdict["next_step"]).groups()
    decisions = [
        gated(*noisy_pair(seed, int(count)), "--tolerance", tolerance)["decision"]
        for seed in range(1, 11)
    ]
    assert decisions.count("pass") >= 6


def test_an_audit_advises_no_more_rounds_than_anyone_would_run():
    verdict = audited({"load_ms": 1000.5}, {"load_ms": 1400.5})
    assert verdict.row("load_ms")["rounds_needed"] > 300
    assert re.findall(r"([\d,]+) rounds", verdict["next_step"]) == ["50"]


def test_a_shift_is_not_offered_a_tolerance_that_would_hide_it():
    first = write("first.csv", "model,tg_tps\na,100.5\nb,80.5\nc,60.5\n")
    second = write("second.csv", "model,tg_tps\na,30.1\nb,78.0\nc,62.4\n")
    shifted = audit(first, second).row("tg_tps[model=a]")
    assert shifted["outcome"] == "shifted"
    assert not {"could_hold", "noise"} & shifted.keys()


@pytest.mark.parametrize("command", ["audit", "gate"])
def test_labels_and_the_title_are_shown_as_text(command):
    paths = files({"accuracy": 0.8}, {"accuracy": 0.7})
    flags = ["--label", "old <b>", "--label", "new|er", "--title", "<i>Night</i> *run*"]
    markdown = reproaudit(command, *paths, *flags).stdout
    assert markdown.startswith(r"# \<i\>Night\</i\> \*run\*")
    assert r"new\|er |" in markdown
    page = reproaudit(command, *paths, *flags, "--format", "html").stdout
    assert "&lt;i&gt;Night" in page
    assert "old &lt;b&gt;" in page
    assert "<i>Night" not in page
    assert "<i>Night</i>" in reproaudit(command, *paths, *flags, "--format", "text").stdout
    verdict = judge(command, *paths, *flags)
    assert [run["label"] for run in verdict["runs"]] == ["old <b>", "new|er"]
    assert verdict["title"] == "<i>Night</i> *run*"
