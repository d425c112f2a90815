"""What `run` stores in place of private addresses. They are all made up, and none is contacted."""

import hashlib
import hmac
import json
import os
import re
from pathlib import Path

import pytest

from bundles import bundled, contents
from plans import command, journal, plan, plugin, run, run_error, saved_record, with_env
from records import files, record
from support import reproaudit, write

KEY = "k" * 32
OTHER_KEY = "o" * 32
ONE, TWO = "10.20.30.41", "10.20.30.42"
ROWS = f"""
    path = request["folder"] + "/t.csv"
    open(path, "w").write("server,accuracy\\n{ONE},0.5\\n{TWO},0.75\\n")
    answer(files=[path])
"""


def placeholder(address, key=KEY):
    def digits(text):
        return hmac.new(key.encode(), text.encode(), "sha256").hexdigest()

    return f"${{address:{digits('')[:4]}{digits(address)[:12]}}}"


def keyed(key=KEY):
    return with_env(REPROAUDIT_ADDRESS_KEY=key)


def stored(folder="out"):
    return b"".join(contents(Path(folder)).values()).decode(errors="replace")


def names(verdict):
    return sorted(quantity["name"] for quantity in verdict["quantities"])


def keep_first_launches(edit=lambda text: text):
    """Leaves the folder as after a crash that followed the first two launches."""
    entries = journal()
    last = [i for i, entry in enumerate(entries) if "task" in entry][1]
    for path in Path("out").glob("*.*"):
        path.unlink()
    text = "".join(json.dumps(entry) + "\n" for entry in entries[: last + 1])
    Path("out/journal.jsonl").write_text(edit(text))


def test_no_private_address_is_stored_and_the_plugin_gets_the_real_one():
    addresses = ["192.168.7.9", "172.20.0.3", "169.254.7.7", "100.64.0.9", "fd12:3456::1", ONE]
    plugin("""
        open("seen.txt", "w").write(settings["url"] + " " + os.environ["PEER"])
        print("\\0", settings["all"], "\\x1b[1m" + settings["all"], file=sys.stderr)
        if call == 3:
            answer(error="cannot reach " + settings["url"])
        answer(results={os.environ["PEER"]: {"wall_ms": call}}, settings={"to": settings["url"]})
    """)
    settings = {"url": f"http://{ONE}:8000/v1", "all": " ".join(addresses)}
    path = plan({"m": {"plugin": "fake", "settings": settings}}, env={"PEER": TWO})
    shown = run(path, **keyed()).stderr
    assert Path("seen.txt").read_text() == f"http://{ONE}:8000/v1 {TWO}"
    for address in [*addresses, TWO]:
        assert address not in stored() + shown
        assert placeholder(address) in stored()
    assert saved_record("r1")["settings"]["m.url"] == f"http://{placeholder(ONE)}:8000/v1"
    assert hashlib.sha256(f'"{TWO}"\n'.encode()).hexdigest() not in stored()
    assert KEY not in stored()


def test_versions_loopback_and_public_addresses_stay():
    text = "127.0.0.1 ::1 192.0.2.1 curand 10.3.5.147 lib==10.3.5.147 lib.so.10.3.5.147"
    context = {"software": {"lib": "10.3.5.147"}, "driver_version": "10.3.5.147"}
    run(plan({"m": command("echo", text)}, context=context))
    assert text in stored()
    assert "${address" not in stored()
    assert not Path(os.environ["XDG_DATA_HOME"]).exists()


def test_a_gate_between_two_servers_shows_the_difference():
    plugin()
    sides = {"base": {"env": {"SERVER": ONE}}, "head": {"env": {"SERVER": TWO}}}
    run(plan(gate=sides, rounds=6), **keyed())
    report = Path("out/verdict.json").read_text()
    assert placeholder(ONE) in report
    assert placeholder(TWO) in report


def test_rows_stay_apart_and_have_the_same_names_in_a_second_study():
    plugin(ROWS)
    first = names(run(plan()))
    key_file = Path(os.environ["XDG_DATA_HOME"], "reproaudit/address-key")
    key = key_file.read_text()
    assert first == sorted(f"accuracy[server={placeholder(a, key)}]" for a in (ONE, TWO))
    assert names(run(plan(), folder="second")) == first
    assert key_file.stat().st_mode & 0o777 == 0o600
    assert not re.search(f"{key}|10\\.20\\.30", stored())
    published = stored(bundled("audit", "out/r1.json", "second/r1.json"))
    assert "accuracy[server=host2]" in published
    assert "${address" not in published


def test_a_study_resumes_only_with_the_same_key_and_the_same_address():
    plugin(ROWS)
    whole = run(plan(env={"PEER": ONE}), **keyed())
    keep_first_launches()
    assert "REPROAUDIT_ADDRESS_KEY" in run_error("plan.json", "--resume", **keyed(OTHER_KEY))
    assert "has changed" in run_error(plan(env={"PEER": TWO}), "--resume", **keyed())
    resumed = run(plan(env={"PEER": ONE}), "--resume", **keyed())
    assert (names(resumed), resumed["decision"]) == (names(whole), "reproduced")


def test_a_study_without_addresses_resumes_with_any_key():
    plugin()
    run(plan(), **keyed())
    keep_first_launches()
    run(plan(), "--resume", **keyed(OTHER_KEY))


def test_a_journal_with_real_addresses_resumes():
    plugin(ROWS)
    whole = run(plan(), **keyed())
    keep_first_launches(
        lambda text: text.replace(placeholder(ONE), ONE).replace(placeholder(TWO), TWO)
    )
    resumed = run(plan(), "--resume", **keyed())
    assert (names(resumed), resumed["decision"]) == (names(whole), "reproduced")


@pytest.mark.parametrize(("rule", "second"), [(ONE, placeholder(TWO)), ("10.20.30.*", TWO)])
def test_an_address_that_the_policy_names_stays_so_that_its_rule_applies(rule, second):
    plugin(ROWS)
    rules = [{"match": f"accuracy[server={rule}]", "tolerance": "1%"}]
    policy = write("p.json", {"schema": "reproaudit.policy/1", "rules": rules})
    verdict = run(plan(), "--policy", policy, **keyed())
    assert names(verdict) == sorted(f"accuracy[server={name}]" for name in (ONE, second))


def test_a_prepared_file_keeps_its_address_for_the_launches():
    body = f"""
        if request["action"] == "prepare":
            print("{ONE}", file=sys.stderr)
            open(request["folder"] + "/hosts", "w").write("{ONE}")
            answer(prepared={{"hosts": request["folder"] + "/hosts"}})
        open("seen.txt", "w").write(open(request["prepared"]["hosts"]).read())
        answer(results={{"accuracy": 1}})
    """
    plugin(body, actions=("prepare", "launch"))
    run(plan())
    assert Path("seen.txt").read_text() == ONE
    assert not any(ONE in log.read_text() for log in Path("out").rglob("log.txt"))


def test_a_short_key_is_refused():
    assert "32 or more" in run_error(plan({"m": command("true")}), **keyed("abc"))


def test_addresses_are_hidden_even_if_the_key_cannot_be_saved():
    run(plan({"m": command("echo", ONE)}), **with_env(XDG_DATA_HOME=str(write("f", "").resolve())))
    assert ONE not in stored()


@pytest.mark.parametrize(
    ("text", "is_secret"),
    [
        ("https://hooks.example.org/services/T01/B02/{}", True),
        ("https://example.org/api/webhooks/1234/{}?wait=true", True),
        ("https://example.org/callback?code={}&state=1", True),
        ("AWS4-HMAC-SHA256 SignedHeaders=host, Signature={}", True),
        ("https://example.org/m?X-Amz-Signature={}", True),
        ("curl -s -ume:{} https://example.org", True),
        ("tool -unit:{}", False),
        ("https://example.org/resolve/{}", False),
        ("https://example.org/?code=python&rev={}", False),
    ],
)
def test_tokens_in_urls_and_flags_are_hidden(text, is_secret):
    value = hashlib.sha256(b"made up").hexdigest()
    [path] = files(record({"x": 1}, settings={"note": text.format(value)}))
    result = reproaudit("import", path)
    assert (result.returncode, value not in result.stdout) == (0, is_secret)


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ("ssh alice@gpu09 nvidia-smi", "ssh user1@host1 nvidia-smi"),
        ("scp -P 22 m.gguf alice@gpu09:models/", "scp -P 22 m.gguf user1@host1:models/"),
        (f"ssh alice@{ONE}", "ssh user1@host1"),
        ("ssh gpu; echo pass@k acc@top1", "ssh gpu; echo pass@k acc@top1"),
    ],
)
def test_a_bundle_hides_the_login_of_a_remote_command(text, published):
    one = record({"x": 1}, settings={"note": text})
    folder = bundled("audit", *files(one, one))
    assert json.loads((folder / "records/run1.json").read_text())["settings"]["note"] == published


def test_a_rule_can_name_a_placeholder():
    plugin(ROWS)
    name = f"accuracy[server={placeholder(TWO)}]"
    policy = write("p.json", {"rules": [{"match": name, "max": 0.6}]})
    verdict = run(plan(), "--policy", policy, **keyed())
    assert [q["name"] for q in verdict["quantities"] if not q["pass"]] == [name]
