"""`compare --bundle`, and `verify` on what it writes."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from bundles import (
    bundled,
    change_manifest,
    contents,
    mismatch,
    replace,
    rewrite,
    update_sums,
    verified,
)
from support import ROOT, refusal, reproaudit, validated, write

LADDER = {"f16": (1600, 0.0, 20), "q8": (850, 0.001, 35), "q4": (480, 0.05, 51)}
FLAGS = ("--baseline", "Q8", "--require", "kld<=0.02", "--best", "file*", "--plot", "file*,kld")


def systems(**context):
    return [
        write(f"{name}.json", {"file_bytes": size, "kld": kld, "tg_tps": speed} | context)
        for name, (size, kld, speed) in LADDER.items()
    ]


@pytest.fixture
def ladder():
    return bundled("compare", *systems(), *FLAGS, "--title", "A ladder")


@pytest.fixture
def old_ladder(ladder):
    change_manifest(ladder, version="9.0.0", later_flag=True)
    return ladder


def everything(folder):
    return b"".join(contents(folder).values()).decode()


def edit_comparison(folder, edit):
    comparison = json.loads((folder / "comparison.json").read_text())
    edit(comparison, next(each for each in comparison["quantities"] if each["name"] == "kld"))
    rewrite(folder, "comparison.json", comparison)


def test_a_bundle_has_the_reports_a_record_for_each_system_and_the_flags(ladder):
    charts = set(re.findall(r"\]\((charts/.*?)\)", (ladder / "analysis.md").read_text()))
    reports = {"analysis.md", "report.html", "comparison.json", "comparison.csv"}
    records = [f"records/run{number}.json" for number in (1, 2, 3)]
    assert set(contents(ladder)) == {*reports, *records, *charts, "bundle.json", "SHA256SUMS"}
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=ladder, check=True)
    manifest = validated((ladder / "bundle.json").read_text(), "bundle")
    assert (manifest["labels"], manifest["baseline"]) == (list(LADDER), "q8")
    assert (manifest["require"], manifest["best"]) == (["kld<=0.02"], "file*")
    for name in records:
        validated((ladder / name).read_text(), "run")
    assert "q8 as the choice of 3 systems" in verified(ladder)


def test_the_command_in_the_report_gives_the_published_comparison(ladder):
    (command,) = re.findall(r"`reproaudit (compare .*?)`", (ladder / "analysis.md").read_text())
    again = reproaudit(*shlex.split(command), "--format", "json", cwd=ladder)
    assert again.stdout == (ladder / "comparison.json").read_text()


def test_the_bundle_is_written_when_no_system_qualifies():
    assert (
        reproaudit("compare", *systems(), "--require", "tg*>=99", "--bundle", "b").returncode == 1
    )
    assert "a comparison of 3 systems" in verified("b")


def test_the_systems_of_one_file_each_get_a_record():
    table = write("t.csv", "engine,tps\nfast,90\nslow,30\n")
    folder = bundled("compare", table, "--by", "engine")
    (speed,) = json.loads((folder / "comparison.json").read_text())["quantities"]
    assert {cell["system"]: cell["value"] for cell in speed["cells"]} == {"fast": 90, "slow": 30}
    verified(folder)


def test_a_policy_and_the_flags_that_choose_input_are_kept():
    policy = write("p.json", {"input": {"ignore": ["kld"]}})
    for folder, flags in {"a": ("--policy", policy), "b": ("--ignore", "kld")}.items():
        bundle = bundled("compare", *systems(), *flags, folder=folder)
        assert "kld," not in (bundle / "comparison.csv").read_text()
        verified(bundle)


def test_private_names_are_hidden_unless_they_are_kept():
    paths = systems(hostname="gpu-nine", model="/home/alice/m.gguf")
    title = ("--title", "From /home/alice/runs")
    hidden = bundled("compare", *paths, *title)
    assert not re.search("alice|gpu-nine", everything(hidden))
    verified(hidden)
    kept = bundled("compare", *paths, *title, "--keep-private", folder="kept")
    assert "/home/alice/m.gguf" in everything(kept)
    assert "--keep-private needs --bundle" in refusal("compare", *paths, "--keep-private")


@pytest.mark.parametrize("flags", [("--by", "hostname"), ()])
def test_systems_that_are_named_after_hosts_get_placeholders(flags):
    paths = [
        write(f"{host}.json", {"hostname": host, "tps": len(host)}) for host in ("oak9", "birch7")
    ]
    folder = bundled("compare", *paths, *flags, "--baseline", "birch7")
    assert not re.search("oak9|birch7", everything(folder))
    comparison = json.loads((folder / "comparison.json").read_text())
    values = {cell["system"]: cell["value"] for cell in comparison["quantities"][0]["cells"]}
    assert (set(values), values[comparison["baseline"]]) == ({"host1", "host2"}, len("birch7"))
    verified(folder)


def test_a_host_is_hidden_where_it_is_a_word_of_a_name():
    hosts = {"oak-eager": "oak", "oak-cloak": "oak", "elm-fast": "elm"}
    paths = [write(f"{name}.json", {"hostname": host, "tps": 1}) for name, host in hosts.items()]
    manifest = json.loads((bundled("compare", *paths) / "bundle.json").read_text())
    assert manifest["labels"] == ["host1-eager", "host1-cloak", "host2-fast"]


def test_answers_are_reduced_to_hashes():
    def output(name, text):
        answers = [{"id": "1", "prompt": "a private question", "text": text}]
        record = {
            "schema": "reproaudit.run/1",
            "results": {"tps": len(text)},
            "generated_answers": answers,
        }
        return write(f"{name}.json", record)

    folder = bundled("compare", output("a", "a private reply"), output("b", "no private reply"))
    assert "private" not in everything(folder)
    assert len(json.loads((folder / "records/run1.json").read_text())["generated_answers"]) == 1


def test_a_change_to_any_file_is_a_mismatch_even_with_new_sums(ladder):
    for name, data in contents(ladder).items():
        if name not in ("SHA256SUMS", "bundle.json"):
            rewrite(ladder, name, data + b" ")
            mismatch(ladder)
            rewrite(ladder, name, data)
    verified(ladder)
    change_manifest(ladder, require=["kld<=0.1"])
    assert 'choice: published "q8", recomputed "q4"' in mismatch(ladder)


@pytest.mark.parametrize(
    "members", [{"labels": None}, {"baseline": "q2"}, {"require": [{}]}, {"best": 3}, {"rounds": 4}]
)
def test_a_broken_manifest_is_a_mismatch(ladder, members):
    change_manifest(ladder, **members)
    assert "bundle.json: " in mismatch(ladder)


def test_another_version_may_word_its_reports_differently(old_ladder):
    replace(old_ladder, "analysis.md", "Checking this report", "How to check")
    edit_comparison(old_ladder, lambda whole, _: whole.update(reason="Other words.", added=1))
    assert "Not checked" in verified(old_ladder, "-o", "again.json")
    assert json.loads(Path("again.json").read_text())["choice"] == "q8"


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda whole, _: whole.update(choice="q4"), 'choice: published "q4", recomputed "q8"'),
        (lambda whole, _: whole.update(baseline="q4"), "baseline: published"),
        (lambda whole, _: whole["systems"][2].update(meets_requirements=True), "q4: meets_"),
        (lambda whole, kld: whole["quantities"].remove(kld), "kld: is missing"),
        (lambda whole, kld: whole["quantities"].append(kld), "listed twice"),
        (lambda whole, kld: whole["quantities"].append(kld | {"name": "x"}), "x is not in the"),
        (lambda _, kld: kld["cells"][2].update(value=0.01), "published 0.01, recomputed 0.05"),
        (lambda _, kld: kld["cells"].pop(), "kld: q4 is missing"),
        (lambda _, kld: kld["cells"].append({"system": "q2", "value": 0}), "q2 is not in the"),
    ],
)
def test_another_version_must_have_the_same_values_and_choice(old_ladder, edit, words):
    edit_comparison(old_ladder, edit)
    assert words in " ".join(mismatch(old_ladder).split())


def test_another_version_must_have_its_files_and_their_sums(old_ladder):
    write(old_ladder / "comparison.csv", "edited")
    assert "comparison.csv" in mismatch(old_ladder)
    (old_ladder / "comparison.json").unlink()
    update_sums(old_ladder)
    assert "comparison.json" in mismatch(old_ladder)


def test_the_ladder_in_the_repository_follows_its_plan():
    plan = json.loads((ROOT / "examples/quant-ladder/plan.json").read_text())
    folder = ROOT / "reports/quant-ladder"
    manifest = json.loads((folder / "bundle.json").read_text())
    assert manifest["labels"] == list(plan["model"])
    assert {key: manifest[key] for key in plan["compare"]} == plan["compare"]
    choice = json.loads((folder / "comparison.json").read_text())["choice"]
    assert f"recommends {choice}" in (ROOT / "examples/quant-ladder/README.md").read_text()
