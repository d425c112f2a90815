"""A local path to a model gives the model's name, and its folder as a setting."""

import pytest

from producers import as_lines, json_of, lines_of, read, text_of
from support import audit, shared, write

SERVE = json_of("vllm-serve.json")
CACHE = "/home/a/.cache/huggingface/hub/"


def served(path):
    return SERVE | {"model_id": path, "tokenizer_id": path}


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("/data/models/", "Demo-8B-Instruct"),
        ("./", "demo"),
        ("~/", "gpt2"),
        ("models/", "demo-Q8_0.gguf"),
        ("C:\\models\\", "demo"),
        ("/runs/", "tuned-demo/checkpoint-500"),
        ("/runs/", "demo/a/global_step_20/actor/huggingface"),
        ("/runs/", "demo/final/model.safetensors"),
        ("/models/", "demo/7B/ggml-model-f32.gguf"),
        ("/store/", "demo/0e9e39f249a16976"),
        (None, "owner/demo"),
        (None, "accounts/owner/models/demo"),
        (None, "/checkpoint-5"),
        (None, "/"),
    ],
)
def test_only_the_end_of_a_local_path_names_the_model(folder, name):
    record = read(served((folder or "") + name))
    assert record["model"] == {"model_id": name}
    assert record.get("settings", {}).get("model_id_folder") == folder


def test_a_trailing_slash_is_ignored():
    assert read(served("/data/demo/")) == read(served("/data/demo"))


@pytest.mark.parametrize("subpath", ["", "/checkpoint-5"])
def test_a_cache_path_gives_the_hub_name_and_the_revision(subpath):
    record = read(served(f"{CACHE}models--owner--demo-8B/snapshots/0e9e39f{subpath}"))
    assert record["model"] == {
        "model_id": "owner/demo-8B" + subpath,
        "model_id_snapshot": "0e9e39f",
    }
    assert record["settings"] == {"model_id_folder": CACHE}


def by_lm_eval(path):
    results = json_of("lm-eval-0.3.json")
    results["config"]["model_args"] = f"pretrained={path}"
    return results


def by_sglang(path):
    return lines_of("sglang.jsonl")[0] | {"server_info": {"model_path": path}}


def by_llama_bench(path):
    return [row | {"model_filename": path} for row in json_of("llama-bench.json")]


def by_llama_perplexity(path):
    return text_of("perplexity.log.txt").replace("/models/demo-Q8_0.gguf", path)


@pytest.mark.parametrize(
    "producer", [served, by_lm_eval, by_sglang, by_llama_bench, by_llama_perplexity]
)
def test_every_reader_distinguishes_a_moved_model_from_a_different_one(producer):
    def decision(*paths):
        return audit(*(write(f"{i}", producer(path)) for i, path in enumerate(paths)))["decision"]

    assert decision("/a/demo/checkpoint-5", "/b/c/demo/checkpoint-5") == "reproduced"
    assert decision("/a/demo/checkpoint-5", "/a/other/checkpoint-5") == "incomparable"
    assert decision("/a/demo/checkpoint-5", "/a/demo/checkpoint-6") == "incomparable"


def test_a_sweep_over_models_aligns_with_one_from_another_machine():
    def sweep(folder):
        return write(folder, as_lines(served(f"/{folder}/{name}") for name in ("small", "large")))

    assert audit(sweep("here"), sweep("there"))["decision"] == "reproduced"


def test_models_with_the_same_name_in_two_folders_are_not_averaged():
    results = read(as_lines([served("/old/demo"), served("/new/demo")]))["results"]
    assert "mean_ttft_ms[model_id_folder=/old/]" in results


def test_published_reruns_with_a_moved_model_are_compared():
    verdict = audit(*sorted(shared("public/vllm-serve").glob("ascend-llama8b-qps4-?.json")))
    assert verdict["decision"] == "capability_gap"
