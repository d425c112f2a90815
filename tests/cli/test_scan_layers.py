"""scan reports a whole layer that is missing, and leaves healthy layouts alone."""

import pytest

from models import f16, gguf, safetensors, scan, weights
from support import write


def stack(prefix, numbers, parts=("attn.q.weight", "ffn.up.weight"), rows=4):
    return {
        f"{prefix}.{number}.{part}": f16(weights(rows, 32, seed=number))
        for number in numbers
        for part in parts
    }


def keys(architecture="llama", **counts):
    named = {f"{architecture}.{name}": count for name, count in counts.items()}
    return {"general.architecture": architecture} | named


def checkpoint(tensors, name="model.safetensors", **config):
    write("config.json", config)
    return safetensors(tensors, name)


def messages(report):
    return [(each["code"], each["message"]) for each in report["findings"]]


@pytest.mark.parametrize(
    ("present", "missing"),
    [
        ([1, 2, 3, 4, 5], "0,"),
        ([0, 1, 2, 4, 5], "3,"),
        ([0, 1, 2, 3, 4], "5,"),
        ([0, 1, 4, 5], "2 to"),
    ],
)
@pytest.mark.parametrize("prefix", ["blk", "model.layers"])
def test_a_stated_layer_without_tensors_is_a_fault(prefix, present, missing):
    tensors = stack(prefix, present)
    if prefix == "blk":
        path = gguf(tensors, keys=keys(block_count=6))
    else:
        path = checkpoint(tensors, num_hidden_layers=6)
    ((code, message),) = messages(scan(path))
    assert code == "missing_layer"
    assert f"no tensor for {prefix}.{missing}" in message


@pytest.mark.parametrize(("last", "decision"), [([2, 3], "clean"), ([2], "faulty")])
def test_the_layers_of_all_shards_count(last, decision):
    first = checkpoint(stack("h", [0, 1]), "model-00001-of-00002.safetensors", n_layer=4)
    safetensors(stack("h", last), "model-00002-of-00002.safetensors")
    assert scan(first)["decision"] == decision


def test_a_missing_shard_is_not_also_reported_as_missing_layers():
    first = checkpoint(stack("h", [0, 1]), "model-00001-of-00002.safetensors", n_layer=4)
    assert [code for code, _ in scan(first).found] == ["missing_shard"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: safetensors(stack("model.layers", [0, 1, 3])),
        lambda: safetensors(stack("model.layers", [1, 2, 3])),
        lambda: gguf(stack("blk", [0]), keys=keys(block_count=2**32 - 1)),
        lambda: gguf({"output.weight": f16(weights(4, 32))}, keys=keys(block_count=2)),
    ],
)
def test_weaker_evidence_is_suspect(make):
    assert [code for code, _ in scan(make()).found] == ["maybe_missing_layer"]


def test_a_decoder_has_its_own_count():
    tensors = stack("model.encoder.layers", range(4)) | stack("model.decoder.layers", range(2))
    counts = {"num_hidden_layers": 4, "encoder_layers": 4}
    assert scan(checkpoint(tensors, **counts, decoder_layers=2))["decision"] == "clean"
    ((_, message),) = messages(scan(checkpoint(tensors, **counts, decoder_layers=3)))
    assert "model.decoder.layers.2," in message


LORA = ("q.weight.lora_a", "q.weight.lora_b")
HEALTHY = {
    "experts": lambda: gguf(
        stack("blk", [0]) | stack("blk", [1, 2], ("ffn_up_exps.weight", "ffn_gate_inp.weight")),
        keys=keys(block_count=3),
    ),
    "adapter": lambda: gguf(stack("blk", [1, 3], LORA), keys=keys(block_count=6)),
    "no MTP layer": lambda: gguf(
        stack("blk", range(3)), keys=keys(block_count=4, nextn_predict_layers=1)
    ),
    "only an MTP layer": lambda: gguf(
        stack("blk", [3]), keys=keys(block_count=4, nextn_predict_layers=1)
    ),
    "an extra MTP layer": lambda: checkpoint(stack("model.layers", range(4)), num_hidden_layers=3),
    "encoder and decoder": lambda: gguf(
        stack("enc.blk", range(3)) | stack("dec.blk", range(2)),
        keys=keys("t5", block_count=3, decoder_block_count=2),
    ),
    "projector": lambda: gguf(
        stack("v.blk", range(2)) | stack("mm", [0, 2]), keys=keys("clip", block_count=4)
    ),
    "a large vision tower": lambda: checkpoint(
        stack("vision.layers", range(2), rows=64) | stack("text.layers", range(3)),
        text_config={"num_hidden_layers": 3},
    ),
    "empty layers": lambda: gguf(stack("blk", [0, 1, 3]), keys=keys("deci", block_count=4)),
    "linear layers": lambda: safetensors(stack("mlp.layers", [0, 2, 4], ("weight", "bias"))),
    "shared layers": lambda: checkpoint(stack("layer_groups", [0]), num_hidden_layers=12),
    "another file of the folder": lambda: checkpoint(
        stack("model.layers", [0]), "draft.safetensors", num_hidden_layers=12
    ),
}


@pytest.mark.parametrize("layout", HEALTHY)
def test_a_healthy_layout_is_clean(layout):
    assert messages(scan(HEALTHY[layout]())) == []
