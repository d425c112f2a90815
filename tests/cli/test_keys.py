"""A record stores each quantity's arm and key, and they survive reading, merging and writing."""

import json

import pytest

from records import files
from support import imported, refusal, reproaudit, write


def with_arm(name, key, arm, value=1.5):
    return {"results": {name: value}, "quantities": {name: {"arm": arm, "key": key}}}


@pytest.mark.parametrize(
    ("name", "key", "arm"),
    [
        ("ppl_base", "ppl", "base"),
        ("peak_rss_base_kib", "peak_rss_kib", "base"),
        ("load_time_a_b_ms", "load_time_ms", "a_b"),
        ("tokens_per_s_base", "tokens_per_s", "base"),
        ("ppl_v1.5", "ppl", "v1.5"),
        ("tg_tps_base[n_depth=4096]", "tg_tps[n_depth=4096]", "base"),
        ("wall_base_ms[size=2]", "wall_ms[size=2]", "base"),
        # Without their descriptions, these two would be read as settings.
        ("ppl_seed", "ppl", "seed"),
        ("ppl_limit", "ppl", "limit"),
    ],
)
def test_the_name_arm_and_key_survive_an_import(name, key, arm):
    original = with_arm(name, key, arm)
    record = imported(write("r.json", original))
    assert record["results"] == original["results"]
    assert record["quantities"] == original["quantities"]
    assert imported(write("again.json", record)) == record


def test_the_key_of_a_nested_quantity_is_its_last_key_in_every_round():
    rounds = [{"results": {"m": {"wall_a_ms": ms, "wall_b_ms": 2 * ms}}} for ms in (10, 20)]
    quantities = {f"m.wall_{arm}_ms": {"arm": arm, "key": "wall_ms"} for arm in "ab"}
    record = imported(write("r.json", {"rounds": rounds, "quantities": quantities}))
    assert record["results"] == {"m": {"wall_a_ms": 15, "wall_b_ms": 30}}
    assert (record["rounds"], record["quantities"]) == (rounds, quantities)


def test_a_key_below_another_quantity_keeps_its_dots():
    original = with_arm("kld.p99_base", "kld.p99", "base")
    original["results"]["kld"] = 0.25
    record = imported(write("r.json", original))
    assert record["results"] == original["results"]
    assert record["quantities"] == original["quantities"]


def test_no_arm_is_guessed_for_a_record_that_states_none():
    assert "quantities" not in imported(write("r.json", {"results": {"ppl_f16": 9.5}}))


def test_merged_repeats_keep_the_arm():
    paths = [write(f"run{n}.json", with_arm("ppl_base", "ppl", "base", n)) for n in (1, 2)]
    record = imported(*paths)
    assert record["results"] == {"ppl_base": 1.5}
    assert record["quantities"] == {"ppl_base": {"arm": "base", "key": "ppl"}}


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_a_stated_arm_is_kept_when_another_repeat_states_none(order):
    old = write(f"run{order[0]}.json", {"results": {"ppl_base": 1}})
    new = write(f"run{order[1]}.json", with_arm("ppl_base", "ppl", "base", 2))
    record = imported(old, new)
    assert record["results"] == {"ppl_base": 1.5}
    assert record["quantities"] == {"ppl_base": {"arm": "base", "key": "ppl"}}


def test_files_that_become_rows_keep_the_arm_before_the_fields():
    paths = [
        write(f"{model}.json", with_arm("wall_base_ms", "wall_ms", "base") | {"model": model})
        for model in "ab"
    ]
    record = imported(*paths)
    assert record["quantities"] == {
        "wall_base_ms[model=a]": {"row": 0, "arm": "base", "key": "wall_ms"},
        "wall_base_ms[model=b]": {"row": 1, "arm": "base", "key": "wall_ms"},
    }
    assert imported(write("again.json", record)) == record


@pytest.mark.parametrize(
    ("name", "key", "arm", "printed"),
    [
        ("ppl_base", "ppl", "head", "ppl_head"),
        ("ppl_base", "loss", "base", "loss_base"),
        ("ppl_base2", "ppl", "base", "ppl_base"),
        ("ppl_base[n=1]", "ppl", "base", "ppl_base"),
        ("wall_ms_base", "wall_ms", "base", "wall_base_ms"),
        ("m.ppl_base", "ppl", "base", "ppl_base"),
    ],
)
def test_an_arm_and_key_that_give_another_name_are_refused(name, key, arm, printed):
    message = refusal("import", write("r.json", with_arm(name, key, arm)))
    assert message.startswith(f"reproaudit: r.json: results: {name}: ")
    assert f'key "{key}" and arm "{arm}" give the name "{printed}"' in message


@pytest.mark.parametrize("arm", [5, "", None])
def test_an_arm_must_be_a_name(arm):
    message = refusal("import", write("r.json", with_arm("ppl_5", "ppl", arm)))
    found = json.dumps(arm)
    assert f"quantities: ppl_5: arm: expected the name of an arm, found {found}" in message


def test_an_arm_needs_a_key():
    record = {"results": {"ppl_base": 1}, "quantities": {"ppl_base": {"arm": "base"}}}
    assert 'quantities: ppl_base: "arm" needs "key"' in refusal("import", write("r.json", record))


@pytest.mark.parametrize("states_arm", [(True, True), (False, True), (True, False)])
def test_one_record_that_states_the_arm_stops_it_being_read_as_a_unit(states_arm):
    records = [with_arm("foo_Q4_K_S", "foo", "Q4_K_S", value) for value in (100, 50)]
    for record, keeps_description in zip(records, states_arm, strict=True):
        if not keeps_description:
            del record["quantities"]
    verdict = json.loads(reproaudit("gate", *files(*records), "--format", "json").stdout)
    assert verdict["decision"] == "regression"
