import json

import pytest

from support import ROOT, imported, refusal, reproaudit, shared, validated, write


def test_the_published_record_is_valid_and_its_companions_are_no_quantities():
    path = shared("quantdiff-record.json")
    original = validated(path.read_text(), "run")
    record = imported(path)
    assert record["results"]["kld"] == original["results"]["kld"]
    assert record["results"]["speed"] == {"pp_tps": 7928.22, "tg_tps": 150.61}
    assert record["quantities"]["speed.pp_tps"] == {"stddev": 359.55}
    assert record["quantities"]["toolcall.score"] == {"passed": 170, "total": 200}
    assert record["settings"]["speed.pp_tokens"] == 512
    for key in ("id", "status", "started_at", "machine", "software", "quant_id", "logs"):
        assert record[key] == original[key]


@pytest.mark.parametrize(
    ("results", "name", "description"),
    [
        ({"pp_tokens": 512, "pp_tps": 90.5, "pp_stddev": 2}, "pp_tps", {"stddev": 2}),
        ({"mean_ttft_ms": 40, "std_ttft_ms": 3}, "mean_ttft_ms", {"stddev": 3}),
        ({"mean": 4, "stddev": 1}, "mean", {"stddev": 1}),
        ({"acc": 0.5, "acc_stderr": 0.02}, "acc", {"stderr": 0.02}),
        ({"score": 75, "passed": 3, "total": 4}, "score", {"passed": 3, "total": 4}),
        ({"wall_ms": [9, 10, 11]}, "wall_ms", {"stddev": 1, "samples": 3}),
    ],
)
def test_a_companion_describes_its_quantity(results, name, description):
    record = imported(write("r.json", {"results": results}))
    assert list(record["results"]) == [name]
    assert record["quantities"][name] == description


def test_a_spread_that_could_belong_to_two_quantities_stays_a_quantity():
    results = {"pp_ms": 5, "pp_stddev": 2, "pp_tps": 90}
    assert imported(write("r.json", {"results": results}))["results"] == results


def test_counts_alone_give_a_score():
    assert imported(write("r.json", {"passed": 3, "total": 4}))["results"] == {"score": 75}


def test_a_list_that_is_not_known_to_be_samples_is_never_averaged():
    record = imported(write("r.json", {"results": {"ppl": [9.5, 12.5]}}))
    assert record["results"] == {"ppl": {"0": 9.5, "1": 12.5}}


def test_rounds_give_the_mean_of_their_launches():
    rounds = [{"results": {"tps": [10, 12]}}, {"results": {"tps": [14, 16]}}]
    record = imported(write("r.json", {"rounds": rounds}))
    assert record["results"] == {"tps": 13}
    assert record["rounds"] == rounds


def test_numbers_keep_every_digit():
    results = {"a": 0.1 + 0.2, "b": 2**53 - 1, "c": 5e-324}
    assert imported(write("r.json", {"results": results}))["results"] == results


@pytest.mark.parametrize(
    "record",
    [
        {"a.b": {"c": 1}, "text": "x", "ok": True, "gone": None, "big": float("inf")},
        {"results": [{"name": "a", "tps": 1, "threads": 4}, {"name": "b", "tps": 2, "threads": 4}]},
        {"rounds": [{"results": {"tps": 5, "tps_stddev": 1}}], "failures": ["out of memory"]},
        {"results": {"seed": 3}, "quantities": {"seed": {"items": {"q1": True, "q2": 0}}}},
        {"rounds": [{"results": {"a": 1}}, {"results": {"a": [{"name": "x", "ms": 2}]}}]},
        {"median": "n/a", "iqr_outliers": {"count": 0}},
        {"results": {"x": 1}, "rounds": 5, "model": "m", "extra": {"deep": {"list": [1, "a"]}}},
    ],
)
def test_importing_twice_changes_nothing(record):
    once = imported(write("r.json", record))
    assert imported(write("again.json", once)) == once


def test_a_file_saved_on_windows_reads_the_same():
    text = json.dumps({"id": "±", "results": {"ppl": "9.5"}}, indent=1, ensure_ascii=False)
    expected = imported(write("r.json", text))
    assert expected["results"] == {"ppl": 9.5}
    assert imported(write("r.json", "\ufeff" + text.replace("\n", "\r\n"))) == expected
    write("r.json", text.encode("utf-16"))
    assert imported("r.json", "--encoding", "UTF-16") == expected
    message = refusal("import", "r.json")
    assert "--encoding" in message
    assert "PowerShell" in message


def test_standard_input_is_a_run():
    result = reproaudit("import", "-", stdin='{"ppl": 9.5}')
    assert validated(result.stdout, "run")["results"] == {"ppl": 9.5}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ('{"results": {"a": 1,\n "b": 2', "line 2"),
        ('{"results": {"a": 1', "cut short"),
        ('{"a": 1,}', "comma"),
        ('{"a": 1 // note\n}', "comments"),
        ('{"results": {"m": {"a": 1, "a": 2}}}', 'results: m: the key "a" appears twice'),
        ('{"a\\u0000b": 1}', "\\u0000"),
        ('{"results": {"a.b": 1, "a": {"b": 2}}}', 'both spell the name "a.b"'),
        ('{"results": 5}', "results: expected an object, found 5"),
        ('{"results": {}}', "no results"),
        ('{"rounds": [{"results": {"a": 1}}, {"a": 1}]}', 'rounds[1]: a round needs "results"'),
        ('{"schema": "reproaudit.run/2", "results": {"a": 1}}', "not reproaudit.run/2"),
        ('{"schema": "reproaudit.verdict/1"}', "not a run record"),
        ('{"results": {"a": 1}, "quantities": {"a": {"better": "up"}}}', "higher or lower"),
        pytest.param('{"a":' * 101 + "1" + "}" * 101, "limit of 100", id="deep"),
        pytest.param(json.dumps({"k" * 5000: 1}), "limit of 4096", id="long name"),
    ],
)
def test_bad_input_is_refused_with_file_and_cause(content, cause):
    message = refusal("import", write("bad.json", content))
    assert message.startswith("reproaudit: bad.json: ")
    assert cause in message


def test_a_missing_file_is_named():
    assert "nowhere.json: cannot open: No such file" in refusal("import", "nowhere.json")


def published_collections():
    public = ROOT.parent / "shared" / "data" / "public"
    return sorted(path.name for path in public.glob("*") if path.is_dir()) or ["absent"]


@pytest.mark.parametrize("collection", published_collections())
def test_an_imported_record_gives_the_verdict_of_its_source(collection):
    """Each file against its neighbour, so that values, rows and context all differ."""
    folder = shared(f"public/{collection}")
    sources = sorted(path for path in folder.rglob("*") if path.is_file())
    records = {}
    for index, source in enumerate([*sources, folder]):
        result = reproaudit("import", source, "-o", f"{index}.json")
        if result.returncode == 0:
            records[source] = f"{index}.json"
        else:
            assert "no results" in result.stderr or "no rows" in result.stderr
    paths = list(records)
    for pair in zip(paths, paths[1:] + paths[:1], strict=True):
        direct = reproaudit("audit", *pair, "--format", "json")
        again = reproaudit("audit", *(records[path] for path in pair), "--format", "json")
        assert direct.returncode == again.returncode != 2, pair
        assert json.loads(direct.stdout) == json.loads(again.stdout), pair
