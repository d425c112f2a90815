"""What --bundle writes, and what it leaves out."""

import hashlib
import json
import os
import re
import shlex
from pathlib import Path

import pytest

from bundles import bundled, contents, small_gate, verified
from pages import AWKWARD, rendered
from records import files, frozen, record, rounds, rule
from support import FIXTURES, ROOT, files_limited_to, refusal, reproaudit, validated, write

RUNS = ({"tps": 100, "ppl": 7.5}, {"tps": 101, "ppl": 7.5})


def test_the_bundles_in_the_repository_verify():
    folders = [path.parent for path in (ROOT / "reports").rglob("bundle.json")]
    assert ROOT / "reports" / "re1" in folders
    for folder in folders:
        verified(folder)


def test_the_bundle_of_re1_is_current():
    example = ROOT / "examples" / "re1"
    runs = [example / "r1.json", example / "r2.json"]
    fresh = bundled("audit", *runs, "--policy", example / "policy.json")
    assert contents(fresh) == contents(ROOT / "reports" / "re1"), "./dev reports"


def test_a_bundle_contains_the_reports_their_sources_and_their_sums():
    folder = small_gate()
    bundle_files = contents(folder)
    sums = dict(
        line.split("  ")[::-1] for line in bundle_files.pop("SHA256SUMS").decode().splitlines()
    )
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in bundle_files.items()}
    assert set(bundle_files) == {
        *("analysis.md", "report.html", "verdict.json", "verdict.csv", "bundle.json"),
        *("charts/differences.svg", "charts/rounds.svg"),
        *("records/base.json", "records/head.json", "policy.json"),
    }
    manifest = validated(bundle_files["bundle.json"], "bundle")
    assert f"reproaudit {manifest['version']}\n" == reproaudit("--version").stdout
    validated(bundle_files["verdict.json"], "verdict")
    validated(bundle_files["policy.json"], "policy")
    assert (
        validated(bundle_files["records/head.json"], "run")["rounds"][2]["results"]["tps"] == 96.5
    )
    page = rendered(bundle_files["analysis.md"].decode())
    assert [image.get("src") for image in page.iter("img")] == [
        n for n in bundle_files if ".svg" in n
    ]
    assert {link.get("href") for link in page.iter("a")} <= set(bundle_files)


@pytest.mark.parametrize(
    "arguments",
    [
        "audit r1.json r2.json r3.json --tolerance 0.5%",
        "audit r1.json r1.json",
        "audit r1.json r2.json --policy p.json --tolerance 7%",
        "gate r1.json r2.json --interleaved --rounds 40",
    ],
)
def test_a_bundle_records_the_command_and_flags_that_made_it(arguments):
    files(*(rounds(tps=[100 + i, 103, 98, 99 - i]) for i in range(3)))
    write("p.json", rule("tps", absolute=0.1))
    direct = reproaudit(*arguments.split(), "--format", "json")
    result = reproaudit(*arguments.split(), "--format", "json", "--bundle", "b")
    assert (result.returncode, result.stdout) == (direct.returncode, direct.stdout)
    assert Path("b/verdict.json").read_text() == direct.stdout
    validated(Path("b/bundle.json").read_text(), "bundle")
    command = re.search(r"`reproaudit ((?:audit|gate) .*?)`", Path("b/analysis.md").read_text())[1]
    assert reproaudit(*shlex.split(command), "--format", "json", cwd="b").stdout == direct.stdout
    verified("b")


@pytest.mark.parametrize("name", ["llama-bench.csv", "lm-eval-samples.jsonl", "kld.log.txt"])
def test_other_programs_files_become_records(name):
    path = FIXTURES / "producers" / name
    folder = bundled("audit", path, "-", stdin=path.read_text())
    assert (folder / "records/run1.json").read_text() == reproaudit("import", path).stdout
    verified(folder)


def test_awkward_names_and_runs_with_nothing_in_common_verify():
    verified(bundled("audit", *files(*(dict.fromkeys(AWKWARD, value) for value in (1, 2)))))
    verified(bundled("gate", *files({"a": 1}, {"b": None}), folder="c"))


def test_the_same_inputs_give_the_same_bundle_anywhere():
    runs = files(*RUNS)
    elsewhere = os.environ | {"TZ": "Asia/Tokyo", "LC_ALL": "de_DE.UTF-8", "HOME": "/home/x"}
    other = bundled("audit", *(run.resolve() for run in runs), folder="c/d/", env=elsewhere)
    assert contents(bundled("audit", *runs)) == contents(other)


def test_a_bundle_can_share_a_folder_and_overwrites_no_file():
    runs = files(*RUNS)
    Path("b").mkdir()
    write("b/README.md", "mine")
    first = contents(bundled("audit", *runs))
    assert first["README.md"] == b"mine"
    assert contents(bundled("audit", *runs)) == first
    assert "b/records/run1.json: already exists" in refusal("audit", *runs[::-1], "--bundle", "b")
    message = refusal("audit", *runs, "--bundle", "b", "-o", "b/analysis.md")
    assert "b/analysis.md: is a part of the bundle" in message
    assert contents(Path("b")) == first

    Path("c").mkdir()
    Path("c/analysis.md").symlink_to("nowhere")
    assert "c/analysis.md: already exists" in refusal("audit", *runs, "--bundle", "c")
    assert os.listdir("c") == ["analysis.md"]


def test_a_failed_write_leaves_no_part_of_a_bundle():
    message = refusal("audit", *files(*RUNS), "--bundle", "b", **files_limited_to(4000))
    assert "b/report.html: cannot write" in message
    assert contents(Path("b")) == {}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--keep-private"], "--keep-private needs --bundle"),
        (["--bundle", "-"], "--bundle takes the name of a folder"),
        (["--bundle", ""], "--bundle takes the name of a folder"),
        (["--bundle", "r2.json"], "r2.json: is also an input"),
        (["--bundle", "file"], "file: cannot make this folder"),
        (["--bundle", "run"], "is inside the input run"),
        (["--bundle", "run/new/er/"], "is inside the input run"),
    ],
)
def test_an_unusable_bundle_folder_is_refused(flags, message):
    first, second = files(*RUNS)
    Path("run").mkdir()
    first.rename("run/r1.json")
    write("file", "mine")
    assert message in refusal("audit", "run", second, *flags)
    assert os.listdir("run") == ["r1.json"]


TOKEN = "Zq7" * 12
PRIVATE = {
    "linux": ("/home/alice/models/m.gguf", "/home/user1/models/m.gguf"),
    "mac": ("-m /Users/alice/m.gguf", "-m /Users/user1/m.gguf"),
    "windows": ("C:\\Users\\alice Smith\\m.gguf", "C:\\Users\\user2\\m.gguf"),
    "wsl": ("/mnt/c/Users/alice", "/mnt/c/Users/user1"),
    "forward": ("C:/Users/alice/m", "C:/Users/user1/m"),
    "lm_eval": ("__home__alice__m", "__home__user1__m"),
    "own_home": ("/srv/people/alice/m.gguf", "/home/user1/m.gguf"),
    "username": ("alice", "user1"),
    "hostname": ("alices-laptop", "host1"),
    "api_key": ("hunter2", "secret1"),
    "argument": ("model=m,api_key=hunter2,n=1", "model=m,api_key=secret1,n=1"),
    "flag": ("serve --api-key hunter2 -c 8", "serve --api-key secret1 -c 8"),
    "words": (["--api-key", "hunter2", "-c"], ["--api-key", "secret1", "-c"]),
    "header": ("-H 'Authorization: Bearer hunter2'", "-H 'Authorization: Bearer secret1'"),
    "known_shape": (f"login hf_{TOKEN}", "login secret2"),
    "token": (TOKEN, "secret3"),
    "url": ("https://alice:hunter2@example.org/v1", "https://secret4@example.org/v1"),
    "variable": ("run open-sesame", "run ${MY_PASSWORD}"),
}
PUBLIC = {
    "eos_token": "<|end_of_the_whole_text|>",
    "sort_key": "name",
    "model_args": "pretrained=owner/model,use_auth_token=True,token=the",
    "similar": "/srv/people/alicia2 sk-learn-is-not-a-key-at-all hf_hub_download",
    "versions": {"node": "v20"},
}
ENVIRONMENT = os.environ | {"HOME": "/srv/people/alice/", "MY_PASSWORD": "open-sesame"}


def private_runs():
    settings = {key: values[0] for key, values in PRIVATE.items()} | PUBLIC
    failures = [{"reason": "cannot open /home/alice/x", "log": "/home/alice/log"}]
    first = record({"/home/alice/bench": 1}, settings=settings, failures=failures)
    return files(first, record({"/home/alice/bench": 1}, settings={"linux": "/home/bob/m.gguf"}))


def test_names_and_secrets_get_placeholders():
    result = reproaudit("audit", *private_runs(), "--bundle", "b", env=ENVIRONMENT)
    assert "b: hid secrets of the environment, 3 user names, 1 host name, 4 sec" in result.stderr
    everything = b"".join(contents(Path("b")).values()).decode()
    assert not re.search(f"alice|Smith|bob|hunter2|sesame|{TOKEN}", everything)
    settings = json.loads(Path("b/records/run1.json").read_text())["settings"]
    assert {key: settings[key] for key in PRIVATE} == {k: v[1] for k, v in PRIVATE.items()}
    assert settings["versions.node"] == "v20"
    assert all(settings[key] == value for key, value in PUBLIC.items() if key != "versions")
    assert "/home/user3/m.gguf" in Path("b/analysis.md").read_text()
    verified("b")


def test_keep_private_leaves_names_and_secrets_in():
    runs = private_runs()
    folder = bundled("audit", *runs, "--keep-private", env=ENVIRONMENT)
    settings = json.loads((folder / "records/run1.json").read_text())["settings"]
    assert {key: settings[key] for key in PRIVATE} == {k: v[0] for k, v in PRIVATE.items()}
    verified(folder)


def test_the_host_and_home_folder_in_a_launched_run_are_hidden():
    command = "true /home/alice/model.gguf"
    reproaudit("run", "--base", command, "--head", command, "--rounds", 2, "--out", "study")
    runs = ["study/base.json", "study/head.json"]
    folder = bundled("gate", *runs, "--policy", "study/policy.json")
    published = json.loads((folder / "records/base.json").read_text())
    assert published["machine"]["name"] == "host1"
    assert "true /home/user1/model.gguf" in published["settings"]["commands"][0]
    assert (folder / "verdict.json").read_text() == Path("study/verdict.json").read_text()


def test_rows_named_by_their_host_stay_apart():
    table = write("t.csv", "host,tps\nalpha box,100\nbeta,110\n")
    verdict = json.loads((bundled("audit", table, table) / "verdict.json").read_text())
    assert {row["name"]: row["values"][0] for row in verdict["quantities"]} == {
        "tps[host=host1]": 100,
        "tps[host=host2]": 110,
    }


def test_different_home_folders_still_differ_after_hiding():
    runs = files(*(record({"x": 1}, settings={"at": f"/home/{who}"}) for who in ("al", "user1")))
    policy = write("p.json", {"context": {"must_match": ["at"]}, "note": "by /home/user1"})
    folder = bundled("audit", *runs, "--policy", policy)
    assert "the records give incomparable" in verified(folder)
    assert json.loads((folder / "policy.json").read_text())["note"] == "by /home/user2"


def test_hiding_never_breaks_a_seal_or_changes_a_verdict():
    runs = files({"/home/alice/ppl": 1, "x": 1}, {"/home/alice/ppl": 2, "x": 1})
    policy, _ = frozen(policy={"note": "see /home/alice/notes"})
    message = refusal("audit", *runs, "--policy", policy, "--bundle", "b")
    assert 'b: the policy has names or secrets under "note", and hiding them would break' in message
    policy = write("p.json", rule("*alice*", ignore=True))
    message = refusal("audit", *runs, "--policy", policy, "--bundle", "b")
    assert "would change the verdict" in message
    assert "--keep-private" in message
    assert not Path("b").exists()


def test_the_quant_study_report_is_current_and_has_every_quantity_of_re1():
    study = ROOT / "reports" / "quant-study"
    policy = ROOT / "examples" / "quant-study" / "policy.json"
    reproaudit("audit", study / "r1.json", study / "r2.json", "--policy", policy, "--bundle", "new")
    assert Path("new/analysis.md").read_text() == (study / "analysis.md").read_text()
    record = json.loads((study / "r1.json").read_text())
    (measured,) = record["results"].values()
    published, _ = json.loads((ROOT / "examples/re1/r1.json").read_text())["results"].values()
    assert (set(measured), len(record["rounds"])) == (set(published) | {"kld"}, 5)
