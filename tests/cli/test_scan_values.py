"""scan: damage to the values of one model. The expected numbers come from numpy."""

import csv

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
from support import shared

NORM = "blk.1.attn_norm.weight"
MATRIX = "blk.1.ffn_up.weight"


def test_each_f32_tensor_gets_its_kind_and_its_rms_as_f32_and_as_f16():
    values = norm(size=1001)
    part = np.where(np.arange(1001) < 500, round_to_bf16(values), values)
    cases = {
        "genuine_f32": values,
        "widened_bf16": round_to_bf16(values),
        "widened_f16": round_to_f16(values),
        "f16_in_high_half": in_high_half(round_to_bf16(values)),
        "mixed": part,
        "undecidable": in_high_half(values),
    }
    report = scan(gguf({kind: f32(case) for kind, case in cases.items()}))
    assert report.found == [("high_half", "f16_in_high_half")]
    for kind, case in cases.items():
        halves = case.view("<u2")
        assert report.tensor(kind)["elements"] == 1001
        assert report.tensor(kind)["f32"] == {
            "kind": kind,
            "zero_low_share": pytest.approx(np.mean(halves[::2] == 0), rel=1e-5),
            "rms_as_f32": pytest.approx(rms(case), rel=1e-5),
            "rms_as_f16": pytest.approx(rms(halves[1::2].view("<f2")), rel=1e-5),
        }


def test_a_bf16_norm_that_reads_as_one_in_f16_is_clean():
    report = scan(gguf({NORM: f32(round_to_bf16(norm(mean=0.009)))}))
    assert report.found == []
    assert report.tensor(NORM)["f32"]["zero_low_share"] == 1
    assert report.tensor(NORM)["f32"]["rms_as_f16"] == pytest.approx(1, abs=0.05)


def test_misplaced_f16_bits_in_every_layer_are_summarised_by_family():
    norms = [round_to_bf16(norm(layer)) for layer in range(5)]
    tensors = {f"blk.{i}.attn_norm.weight": f32(in_high_half(n)) for i, n in enumerate(norms)}
    report = scan(gguf(tensors))
    assert report.found == [("high_half", name) for name in tensors]
    (family,) = report["families"]
    assert (family["name"], family["tensors"]) == ("blk.N.attn_norm.weight", 5)
    assert family["f32"]["kinds"] == {"f16_in_high_half": 5}
    ratio = np.median([rms(n) / rms(in_high_half(n)) for n in norms])
    assert family["f32"]["ratio"] == pytest.approx(ratio, rel=1e-5)


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (in_high_half(round_to_bf16(weights(64, 2048))), "high_half"),  # large, so it is sampled
        (in_high_half(weights(512, sd=0.5)), "maybe_high_half"),  # a bias, from f16
        (np.append(in_high_half(round_to_bf16(norm())), norm()), "maybe_high_half"),
    ],
)
def test_misplaced_f16_bits_are_found_in_matrices_biases_and_parts_of_tensors(values, code):
    assert scan(gguf({"t": f32(values)})).found == [(code, "t")]


def test_the_imitated_fault_has_the_published_bit_statistics_of_the_real_one():
    with shared("llamacpp/norm-tensor-bits.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    row = next(r for r in rows if r["model"] == "tiny-bad-block-norms.gguf" and r["tensor"] == NORM)
    values = weights(256, mean=float(row["rms_high_half_as_f16"]), sd=0.01)
    f32_report = scan(gguf({NORM: f32(in_high_half(values))})).tensor(NORM)["f32"]
    assert f32_report["zero_low_share"] == float(row["fraction_low16_zero"])
    assert f32_report["rms_as_f32"] == pytest.approx(float(row["rms_as_f32"]), rel=0.05)


def healthy_values(random):
    size = int(random.choice([8, 16, 32, 64, 128, 576, 2048]))
    scale = 10 ** random.uniform(-4, 2)
    normal = random.normal(0, 1, size)
    return [
        scale * (1 + normal * 10 ** random.uniform(-3, -0.3)),  # a norm
        scale * normal,  # a bias
        scale * random.standard_t(2, size),
        scale * np.exp(2 * normal),
        1 + round_to_bf16(normal * 10 ** random.uniform(-3, 0)),
        np.where(random.random(size) < 0.4, normal * 1e-7, scale * normal),  # dead channels
        np.full(size, scale),
        np.arange(1, size + 1) / 2 ** random.integers(0, 8),
        10000 ** -np.linspace(0, 1, size),  # rotary frequencies
        (scale * normal).astype("f4").view("u4").__and__(0xFFF00000).view("f4"),  # from FP8
    ][random.integers(10)]


def test_thousands_of_healthy_tensors_give_no_fault():
    random = np.random.default_rng(1)
    tensors = {
        f"t{i}-{widen.__name__}.weight": f32(widen(healthy_values(random).clip(-6e4, 6e4)))
        for i in range(2000)
        for widen in (round_to_bf16, round_to_f16, np.float32)
    }
    report = scan(gguf(tensors), check_schema=False)
    assert report["counts"]["checked"] == 6000
    assert [each for each in report["findings"] if each["severity"] == "faulty"] == []


def f64(values):
    return Stored("F64", values.shape, values.astype("<f8").tobytes())


@pytest.mark.parametrize("store", [f32, f16, bf16, f64])
def test_nan_and_inf_are_reported_with_their_count_and_position(store):
    values = weights(3, 3001)
    values[1, 2000], values[2, -1] = np.nan, -np.inf
    report = scan(safetensors({"w": store(values)}))
    assert report.found == [("non_finite", "w")]
    assert "NaN or Inf in 2 of its 9,003 values, first at element 5,001" in report["reason"]
    assert report.tensor("w")["rms"] == pytest.approx(rms(values[np.isfinite(values)]), rel=1e-3)


def test_values_whose_squares_overflow_or_underflow_a_float_get_the_right_rms():
    tensors = {"large": np.full(64, 3e30), "small": np.full(64, 3e-30)}
    report = scan(gguf({name: f32(values) for name, values in tensors.items()}))
    assert report.found == []
    assert [tensor["rms"] for tensor in report["tensors"]] == [3e30, 3e-30]


def test_a_mask_may_be_infinite():
    tensors = {"h.0.attn.masked_bias": f16(-np.inf), "h.0.attn.scale": f16(-np.inf)}
    assert scan(safetensors(tensors)).found == [("non_finite", "h.0.attn.scale")]


NAN16 = b"\x00\x7e"
# Type id, values per block, bytes per block, and an offset and bytes that make a scale NaN.
# The layouts are from ggml-common.h.
BLOCKS = [
    *[
        (i, 32, size, 0, NAN16)
        for i, size in [(2, 18), (3, 20), (6, 22), (7, 24), (8, 34), (9, 36), (20, 18)]
    ],
    *[(i, 32, size, 2, NAN16) for i, size in [(3, 20), (7, 24), (9, 36)]],
    *[
        (i, 256, size, 0, NAN16)
        for i, size in [
            (12, 144),
            (13, 176),
            (16, 66),
            (17, 74),
            (18, 98),
            (19, 50),
            (21, 110),
            (22, 82),
            (23, 136),
        ]
    ],
    *[
        (i, 256, size, at, NAN16)
        for i, size, at in [
            (10, 84, 80),
            (10, 84, 82),
            (11, 110, 108),
            (12, 144, 2),
            (13, 176, 2),
            (14, 210, 208),
            (34, 54, 52),
            (35, 66, 64),
        ]
    ],
    (15, 256, 292, 2, b"\xc0\x7f"),
    (29, 256, 56, 53, b"\xe0\x00\x70"),
    (39, 32, 17, 0, b"\xff"),
    (40, 64, 36, 3, b"\x7f"),
    (41, 128, 18, 0, NAN16),
    (42, 64, 18, 0, NAN16),
    (43, 1, 1, 0, b"\xff"),
]


def test_every_scale_of_every_block_type_is_checked():
    healthy, planted = {}, {}
    for type_id, values, size, at, nan in BLOCKS:
        data = b"\x31" * size * 100
        start = 70 * size + at
        name, shape = f"type{type_id}-at{at}", (100, values)
        healthy[name] = Stored(type_id, shape, data)
        planted[name] = Stored(type_id, shape, data[:start] + nan + data[start + len(nan) :])
    assert scan(gguf(healthy)).found == []
    report = scan(gguf(planted))
    assert report.found == [("non_finite", name) for name in planted]
    for finding, (_, values, *_) in zip(report["findings"], BLOCKS, strict=True):
        assert "NaN in 1 of its 100 " in finding["message"]
        assert finding["message"].endswith(f"element {70 * values:,}")


def test_nan_is_found_in_8_bit_and_complex_floats():
    nans = {
        "F8_E4M3": b"\x7f",
        "F8_E5M2": b"\x7e",
        "F8_E4M3FNUZ": b"\x80",
        "F8_E5M2FNUZ": b"\x80",
        "F8_E8M0": b"\xff",
        "C64": bytes(6) + b"\xc0\x7f",
    }
    ones = {name: Stored(name, (4,), b"\x38" * 4 * len(nan)) for name, nan in nans.items()}
    assert scan(safetensors(ones)).found == []
    planted = {name: Stored(name, (5,), ones[name].data + nan) for name, nan in nans.items()}
    assert scan(safetensors(planted)).found == [("non_finite", name) for name in nans]


@pytest.mark.parametrize("store", [f32, f16, bf16, q8_0])
def test_zeros_are_reported_in_weights_and_not_in_biases(store):
    holed = weights(64, 1024)
    holed.reshape(-1)[9984:20000] = 0
    tensors = {
        "zero.weight": store(weights(64, 256) * 0),  # half of them are -0
        "holed.weight": store(holed),
        "norm.weight": store(np.zeros(256)),
        "zero.bias": store(np.zeros(4096)),
    }
    report = scan(gguf(tensors))
    assert report.found == [
        ("all_zero", "zero.weight"),
        ("zeroed", "holed.weight"),
        ("zeroed", "norm.weight"),
    ]
    assert "10,016 consecutive zeros from element 9,984, 15.3%" in report["findings"][1]["message"]


def test_packed_integer_weights_can_be_zeroed_too():
    tensors = {name: Stored("I32", (8, 8), bytes(256)) for name in ("a.qweight", "a.qzeros")}
    assert scan(safetensors(tensors)).found == [("all_zero", "a.qweight")]


def test_dead_rows_pruning_and_padding_are_clean_and_do_not_hide_damage():
    dead, pruned, padded = weights(64, 2048), weights(64, 2048), weights(1024, 256)
    dead[10:13] = 0
    pruned[np.abs(pruned) < 0.04] = 0
    padded[-60:] = 0
    tensors = {"dead.weight": f16(dead), "pruned.weight": f16(pruned)}
    assert scan(gguf(tensors | {"token_embd.weight": f16(padded)})).found == []
    assert scan(gguf({MATRIX: f16(padded)})).found == [("zeroed", MATRIX)]
    padded[100:110] = 0
    assert scan(gguf({"token_embd.weight": f16(padded)})).found == [("zeroed", "token_embd.weight")]


def test_a_tensor_split_across_threads_gives_the_same_report():
    values = np.tile(weights(1, 4096), (2100, 1))  # more than two chunks of 16 MiB
    values[1000:1030] = 0
    values[2090, 7] = np.inf
    path = gguf({MATRIX: f32(values)})
    report = scan(path, "--threads", 3)
    assert report == scan(path, "--threads", 1)
    assert f"element {2090 * 4096 + 7:,}" in report["findings"][0]["message"]
    assert "122,880 consecutive zeros from element 4,096,000" in report["findings"][1]["message"]


@pytest.mark.parametrize("factor", [100, 0.01])
def test_a_layer_out_of_scale_is_suspect_whatever_its_type(factor):
    assert scan(gguf(layers() | {MATRIX: q8_0(weights(32, 256))})).found == []
    report = scan(gguf(layers() | {MATRIX: q8_0(weights(32, 256) * factor)}))
    assert report.found == [("out_of_scale", MATRIX)]
    assert report["decision"] == "suspect"
    assert report.tensor(MATRIX)["rms_estimate"] == pytest.approx(0.02 * factor, rel=0.1)


def test_f16_bits_in_one_layer_are_out_of_scale_even_when_undecidable():
    report = scan(gguf(layers() | {NORM: f32(in_high_half(norm()))}))
    assert report.found == [("out_of_scale", NORM)]


def test_norms_that_grow_with_depth_are_in_scale():
    tensors = {f"blk.{i}.attn_norm.weight": f32(norm(i, mean=0.01 * 3**i)) for i in range(9)}
    assert scan(gguf(tensors)).found == []


def test_a_huge_value_is_reported_without_other_layers_to_compare_with():
    values = weights(64, 256)
    values[5, 5] = 1e30
    assert scan(gguf({"output.weight": bf16(values)})).found == [("out_of_scale", "output.weight")]
