"""scan --against: comparing a model with a GGUF file or a safetensors checkpoint."""

from pathlib import Path

import numpy as np
import pytest

from models import (
    Stored,
    bf16,
    f16,
    f32,
    gguf,
    in_high_half,
    layers,
    norm,
    q8_0,
    rms,
    round_to_bf16,
    round_to_f16,
    safetensors,
    scan,
    weights,
)
from support import refusal, write

NORM = "blk.0.attn_norm.weight"
SOURCE_NORM = "model.layers.0.input_layernorm.weight"
W = weights(64, 256)


def against_gguf(tensors, source):
    return scan(gguf(tensors), "--against", gguf(source, "source.gguf"))


def against_checkpoint(tensors, source, architecture="llama", keys=None):
    path = gguf(tensors, keys={"general.architecture": architecture} | (keys or {}))
    return scan(path, "--against", safetensors(source))


def changed(values, by):
    copy = values.copy()
    copy[40, 3] += by
    return copy


def next_bf16(values):
    return (round_to_bf16(values).view("<u4") + np.uint32(0x10000)).view("<f4")


def test_each_tensor_is_identical_or_differs_by_rounding_or_is_different():
    cases = {
        "identical": [(f16(W), f16(W)), (f32(round_to_bf16(W)), bf16(W)), (q8_0(W), q8_0(W))],
        "rounding": [
            (f16(W), f32(W)),
            (f32(W), bf16(W)),
            (f16(W), bf16(W)),
            (f16(round_to_bf16(W)), f32(W)),
            (q8_0(W), f16(W)),
            (f32(W), q8_0(W)),
            (q8_0(round_to_bf16(W)), q8_0(W)),
            (q8_0(W * 1e-4), f32(W * 1e-4)),  # the scales underflow
        ],
        "different": [
            (bf16(next_bf16(W)), bf16(W)),
            (f16(next_bf16(W)), bf16(W)),
            (f32(W * 1.01), f32(W)),
            (f16(changed(W, 0.001)), f32(W)),
            (q8_0(changed(W, 0.02)), f16(W)),
            (q8_0(W * 1.03), f16(W)),
            (q8_0(W[::-1]), f16(W)),
            (f16(W), f16(changed(W, np.nan))),
            (f16(W.reshape(256, 64)), f16(W)),
        ],
    }
    pairs = {f"{word}{i}": pair for word in cases for i, pair in enumerate(cases[word])}
    report = against_gguf(*({name: pair[side] for name, pair in pairs.items()} for side in (0, 1)))
    matches = {tensor["name"]: tensor["against"]["match"] for tensor in report["tensors"]}
    assert matches == {name: name[:-1] for name in pairs}
    assert set(report.found) == {("different", name) for name in pairs if "different" in name}


def test_a_difference_is_reported_with_its_size_and_position():
    report = against_gguf({"w": f32(changed(W, 0.5))}, {"w": f32(W)})
    assert report.tensor("w")["against"] == {
        "match": "different",
        "source": "w",
        "relative_error": pytest.approx(rms(changed(W, 0.5) - W) / rms(W), rel=1e-5),
        "largest_error": pytest.approx(0.5),
    }
    assert "first at element 10,243" in report["reason"]


def test_a_tensor_that_only_one_file_has_is_reported():
    model, source = layers(), layers() | {"output.weight": f16(W)}
    model["rope_freqs.weight"] = model.pop(NORM)
    assert against_gguf(model, source).found == [
        ("missing_tensor", NORM),
        ("unpaired", "output.weight"),
        ("unpaired", "rope_freqs.weight"),
    ]


def test_a_type_that_cannot_be_dequantised_does_not_pass_as_a_match():
    iq2, other = (Stored(16, (64, 256), byte * 66 * 64) for byte in (b"\x11", b"\x12"))
    report = against_gguf({"a": iq2, "b": iq2, "c": iq2}, {"a": iq2, "b": other, "c": f16(W)})
    assert sorted(report.found) == [("unchecked", "b"), ("unchecked", "c")]
    assert (report["counts"]["identical"], report["counts"]["not_compared"]) == (1, 2)


@pytest.mark.parametrize(("architecture", "shift"), [("llama", 0), ("gemma2", 1), ("new", 1)])
def test_the_source_reveals_misplaced_f16_bits_that_the_model_alone_does_not(architecture, shift):
    stored = round_to_f16(norm() - shift)
    model = {NORM: f32(in_high_half(stored + shift))}
    assert scan(gguf(model)).found == []
    report = against_checkpoint(model, {SOURCE_NORM: f16(stored)}, architecture)
    assert report.found == [("high_half", NORM)]
    assert report.tensor(NORM)["f32"]["kind"] == "f16_in_high_half"
    assert against_gguf(model, {NORM: f32(stored + shift)}).found == [("high_half", NORM)]


def test_an_unusual_tensor_that_matches_its_source_is_clean():
    for values in (norm(mean=0.009), in_high_half(round_to_bf16(norm()))):
        report = against_checkpoint({NORM: f32(round_to_bf16(values))}, {SOURCE_NORM: bf16(values)})
        assert (report.found, report.tensor(NORM)["f32"]["kind"]) == ([], "widened_bf16")


def test_a_source_with_the_same_fault_does_not_hide_it():
    model = {NORM: f32(in_high_half(round_to_bf16(norm())))}
    assert against_gguf(model, model).found == [("high_half", NORM)]


def test_a_converter_must_add_one_exactly_where_the_architecture_needs_it():
    source = {SOURCE_NORM: f16(norm())}
    for architecture, shift in (("gemma", 1), ("llama", 0)):
        right, wrong = (f32(round_to_f16(round_to_f16(norm()) + s)) for s in (shift, 1 - shift))
        assert against_checkpoint({NORM: right}, source, architecture).found == []
        assert against_checkpoint({NORM: wrong}, source, architecture).found == [
            ("different", NORM)
        ]


def test_rotary_rows_are_compared_in_the_converters_order():
    name, source = "blk.0.attn_k.weight", {"model.layers.0.self_attn.k_proj.weight": f16(W)}
    paired = W.reshape(2, 2, 16, 256).swapaxes(1, 2).reshape(W.shape)
    heads = {"llama.attention.head_count": 8, "llama.attention.head_count_kv": 2}
    assert against_checkpoint({name: q8_0(paired)}, source, keys=heads).found == []
    assert against_checkpoint({name: f16(W)}, source, keys=heads).found == [("different", name)]
    assert against_checkpoint({name: f16(W)}, source, "qwen2").found == []
    assert against_checkpoint({name: f16(W)}, source).found == [("unchecked", "m.gguf")]


def test_an_unknown_converter_is_judged_by_what_it_did_to_the_other_layers():
    source = {f"model.layers.{i}.input_layernorm.weight": f32(norm(i)) for i in range(3)}
    model = {f"blk.{i}.attn_norm.weight": f32(norm(i) * 2) for i in range(3)}
    assert against_checkpoint(model, source, "new").found == [("maybe_different", n) for n in model]
    model = {f"blk.{i}.attn_norm.weight": f32(norm(i) * (1 if i else 2)) for i in range(3)}
    assert against_checkpoint(model, source, "new").found == [("different", NORM)]


def test_names_are_matched_within_the_right_stack_of_layers():
    names = {
        "blk.0.ffn_norm.weight": "text.model.layers.0.pre_feedforward_layernorm.weight",
        "blk.0.post_attention_norm.weight": "text.model.layers.0.post_attention_layernorm.weight",
        "output_norm.weight": "text.model.norm.weight",
        "output.weight": "text.lm_head.weight",
    }
    model = {name: f32(norm(i)) for i, name in enumerate(names)}
    source = {"audio.layers.0.post_attention_layernorm.weight": f32(norm(size=64))}
    source |= {names[name]: tensor for name, tensor in model.items()}
    source["text.model.embed_tokens.weight"] = f16(W)
    model |= {"token_embd.weight": f16(W[:60]), "rope_freqs.weight": f32(norm())}
    report = against_checkpoint(model, source, "gemma4")
    assert {name: report.tensor(name)["against"]["source"] for name in names} == names
    assert report["reason"].endswith("4 match the source and 2 could not be compared.")
    assert "added or removed rows" in report.tensor("token_embd.weight")["against"]["obstacle"]
    assert "no counterpart" in report.tensor("rope_freqs.weight")["against"]["obstacle"]


def test_a_comparison_that_missed_most_norms_is_not_clean():
    model = {"output.weight": f16(W), "enc.blk.0.attn_norm.weight": f32(norm())}
    report = against_checkpoint(model, {"lm_head.weight": f16(W)}, "t5")
    assert report.found == [("unchecked", "m.gguf")]


def test_the_source_may_share_a_directory_with_the_model_and_both_may_be_checkpoints():
    Path("hf").mkdir()
    source = safetensors({SOURCE_NORM: bf16(norm())}, "hf/model.safetensors")
    assert scan(gguf({NORM: f32(norm())}, "hf/m.gguf"), "--against", "hf").found == []
    other = safetensors({SOURCE_NORM: bf16(norm(1))})
    assert scan(other, "--against", source).found == [("different", SOURCE_NORM)]


def test_a_damaged_or_unrelated_source_is_an_error():
    model = gguf(layers())
    cut = write("cut.gguf", model.read_bytes()[:-100])
    assert "cut.gguf: cannot be used as the source" in refusal("scan", model, "--against", cut)
    unrelated = safetensors({"w": f16(W)})
    assert "none of its tensors" in refusal("scan", model, "--against", unrelated)
    assert "Swap the model and the source" in refusal("scan", unrelated, "--against", model)
    assert scan(cut, "--against", model).found == [("cut_short", "blk.3.ffn_up.weight")]
