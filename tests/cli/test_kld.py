"""Checks kld's results against float64 calculations and llama.cpp's log."""

import re

import numpy as np
import pytest
from scipy import stats

from logits import (
    assert_agrees,
    divergences,
    folder,
    kld,
    kld_results,
    llama_base,
    log_probabilities,
    notes,
    npy,
    pair,
    safetensors,
    to_bf16,
    token_ids,
)
from support import reproaudit, shared


def available_kernels():
    npy("probe.npy", np.zeros((1, 1), "f4"))
    return [
        name
        for name in ("plain", "neon", "avx2", "avx512")
        if reproaudit("kld", "probe.npy", "probe.npy", "--kernel", name).returncode == 0
    ]


@pytest.mark.parametrize("size", [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10])
@pytest.mark.parametrize("width", [37, 40003])
def test_every_kernel_agrees_with_float64(size, width):
    reference, candidate = pair(24, width, noise=(2 * size) ** 0.5 * (1.3 if size > 1 else 1))
    rows = divergences(reference, candidate)
    assert size / 4 < rows.mean() < size * 4
    paths = npy("r.npy", reference), npy("c.npy", candidate)
    for kernel in available_kernels():
        assert_agrees(kld_results(*paths, "--kernel", kernel), rows)


@pytest.mark.parametrize("noise", [1.4e-3, 0.03, 2])
@pytest.mark.parametrize(
    "reshape",
    [
        lambda logits: log_probabilities(logits).astype("f4"),
        lambda logits: logits - 120,
        lambda logits: logits + 1000,
    ],
)
def test_an_offset_between_the_sides_does_not_reduce_accuracy(reshape, noise):
    reference, candidate = pair(30, 20000, noise)
    candidate = reshape(candidate)
    results = kld_results(npy("r.npy", reference), npy("c.npy", candidate))
    assert_agrees(results, divergences(reference, candidate))


@pytest.mark.parametrize("scale", [0.01, 5, 40, 1e6])
def test_flat_and_sharp_rows_agree_with_float64(scale):
    reference, candidate = (side * np.float32(scale) for side in pair(30, 17000, 0.3))
    results = kld_results(npy("r.npy", reference), npy("c.npy", candidate))
    assert_agrees(results, divergences(reference, candidate))


def test_identical_inputs_give_exactly_zero():
    logits = pair(20, 33333)[0]
    logits[:, 5:20000:3] = -np.inf
    path = npy("r.npy", logits)
    llama_base("r.kld", pair(16)[0].reshape(2, 8, -1), token_ids((2, 8)))
    for kernel in available_kernels():
        for same in (path, "r.kld"):
            results = kld_results(same, same, "--kernel", kernel)
            assert (results["mean"], results["max"], results["same_top_pct"]) == (0, 0, 100)


def test_no_row_is_negative_when_the_sides_differ_in_the_last_bit():
    reference = pair(200, 17000)[0]
    record = kld(npy("r.npy", reference), npy("c.npy", np.nextafter(reference, np.float32(99))))
    percentiles = record["details"]["kld"]["percentiles"]
    assert 0 <= percentiles["min"] <= percentiles["max"] < 1e-9


def test_results_are_identical_for_any_thread_count_and_vector_kernel():
    reference, candidate = pair(5000, 333)
    paths = npy("r.npy", reference), npy("c.npy", candidate)
    choices = [("--threads", count) for count in (1, 2, 3, 8, 9, 64)]
    choices += [("--kernel", name) for name in available_kernels()[1:]]
    assert (
        len({reproaudit("kld", *paths, *flags, "--format=json").stdout for flags in choices}) == 1
    )
    assert_agrees(kld_results(*paths), divergences(reference, candidate))


WRITERS = {
    "f32": lambda path, x: (safetensors(path, logits=x), x),
    "unaligned": lambda path, x: (safetensors(path, log_probs=x, misalign=1), x),
    "f16": lambda path, x: (safetensors(path, logprobs=x.astype("f2")), x.astype("f2")),
    "bf16": lambda path, x: (safetensors(path, logits=to_bf16(x), bf16=True), to_bf16(x)),
    "npy f16": lambda path, x: (npy(f"{path}.npy", x[None].astype("f2")), x.astype("f2")),
    "npy f64": lambda path, x: (npy(f"{path}.npy", x.astype("f8")), x),
    "folder": lambda path, x: (folder(path, [x]), x),
}


@pytest.mark.parametrize("first", WRITERS)
def test_any_two_formats_can_be_compared(first):
    reference, candidate = pair(5, 16411)
    path, reference = WRITERS[first]("r", reference)
    for index, writer in enumerate(WRITERS.values()):
        other, stored = writer(f"c{index}", candidate)
        assert_agrees(kld_results(path, other), divergences(reference, stored))


def test_masked_logits_carry_no_weight():
    reference, candidate = pair(9, 50000)
    reference[:, :17000] = candidate[:, :16000] = -np.inf
    reference[:, 30000::2] = np.finfo("f4").min
    candidate[:, 30000::2] = -np.inf
    results = kld_results(npy("r.npy", reference), npy("c.npy", candidate))
    assert_agrees(results, divergences(reference, candidate))


def test_tokens_give_perplexity_and_the_change_in_probability():
    reference, candidate = pair(100, 17000, 0.5)
    reference[7, [3, 16999]] = candidate[7, 3] = 50
    ids = np.append(0, reference.argmax(axis=1))
    record = kld(safetensors("r", logits=reference, token_ids=ids), npy("c.npy", candidate))
    p, q = (log_probabilities(side)[np.arange(100), ids[1:]] for side in (reference, candidate))
    delta = 100 * (np.exp(q) - np.exp(p))
    same = reference.argmax(axis=1) == candidate.argmax(axis=1)
    results, details = record["results"]["kld"], record["details"]["kld"]
    assert results["ppl_ref"] == pytest.approx(np.exp(-p.mean()), rel=1e-6)
    assert results["ppl"] == pytest.approx(np.exp(-q.mean()), rel=1e-6)
    assert results["delta_p_rms"] == pytest.approx(np.sqrt((delta**2).mean()), rel=1e-6)
    assert results["same_top_pct"] == pytest.approx(100 * same.mean())
    assert details["delta_p_mean"]["value"] == pytest.approx(delta.mean(), rel=1e-5)
    assert details["delta_p_percentiles"]["p5"] == pytest.approx(np.quantile(delta, 0.05), rel=1e-5)
    assert details["ln_ppl_ratio"]["value"] == pytest.approx((p - q).mean(), rel=1e-5)
    worst = np.argsort(-divergences(reference, candidate))[:10]
    assert [(w["row"], w["candidate_top"], w["next_token"]) for w in details["worst"]] == [
        (row, candidate[row].argmax(), ids[row + 1]) for row in worst
    ]


def test_a_masked_next_token_makes_the_perplexity_infinite():
    logits = pair(3)[0]
    logits[1, 7] = -np.inf
    path = safetensors("r", logits=logits, target_token_ids=np.array([1, 7, 2]))
    record = kld(path, path)
    assert record["results"]["kld"]["ppl"] is None
    assert "perplexity is infinite" in notes(record)


def test_the_interval_of_separate_windows_comes_from_the_window_means():
    reference, candidate = (side.reshape(12, 30, -1) for side in pair(360, 50))
    means = divergences(reference, candidate).reshape(12, 30).mean(axis=1)
    record = kld(npy("r.npy", reference), npy("c.npy", candidate), "--stride", 31)
    error = stats.sem(means)
    factor = np.exp(stats.t.ppf(0.975, 11) * error / means.mean())
    assert record["quantities"]["kld.mean"]["stderr"] == pytest.approx(error, rel=1e-4)
    assert record["details"]["kld"]["mean_interval"] == pytest.approx(
        [means.mean() / factor, means.mean() * factor], rel=1e-5
    )


def test_scoring_the_same_text_again_does_not_narrow_the_interval():
    text = pair(4096, 8)
    ids = token_ids(4097, 8)

    def error(stride):
        starts = range(0, 4096 - 64 + 1, stride)
        tokens = np.array([ids[start : start + 65] for start in starts])
        for name, side in zip("rc", text, strict=True):
            logits = np.array([side[start : start + 64] for start in starts])
            safetensors(name, logits=logits, token_ids=tokens)
        record = kld("r", "c")
        assert record["workload"]["kld_stride"] == (stride if stride < 64 else 65)
        return record["quantities"]["kld.mean"]["stderr"]

    independent = stats.sem(divergences(*text))
    assert error(64) == pytest.approx(independent, rel=0.35)
    assert error(4) == pytest.approx(
        independent, rel=0.35
    )  # Treating the rows as independent would give a quarter of this.


def test_too_few_positions_get_no_interval():
    reference, candidate = pair(10)
    record = kld(npy("r.npy", reference), npy("c.npy", candidate))
    assert "mean_interval" not in record["details"]["kld"]
    assert "too few positions" in notes(record)


def test_files_from_llama_cpp_give_the_values_in_its_log():
    data = shared("llamacpp/kld")
    log = (data / "q4_k_m-against-f16.stdout.txt").read_text()
    results = kld_results(data / "r1-f16.kld", data / "r1-q4_k_m.kld")
    for name, label, within in [
        ("mean", "Mean    KLD", 1e-5),
        ("median", "Median  KLD", 1e-5),
        ("p99", "99.0%   KLD", 5e-5),
        ("max", "Maximum KLD", 5e-5),
        ("ppl", "Mean PPL(Q)", 1e-4),
        ("ppl_ref", "Mean PPL(base)", 1e-5),
        ("delta_p_rms", "RMS Δp", 1e-3),
        ("same_top_pct", "Same top p", 1e-3),
    ]:
        printed = float(re.search(re.escape(label) + r" *: *([\d.]+)", log)[1])
        assert results[name] == pytest.approx(printed, abs=within), name


@pytest.mark.parametrize("span", [16, 24])
@pytest.mark.parametrize("base_sides", ["r", "c", "rc"])
def test_base_files_are_summed_as_llama_cpp_does_and_the_bias_is_bounded(base_sides, span):
    raw = [side.reshape(3, 15, -1) for side in pair(45, 20001, 1.5)]
    ids = token_ids((3, 16), 20001)
    paths, sides = [], []
    for name, logits in zip("rc", raw, strict=True):
        if name in base_sides:
            sides.append(llama_base(name, logits, ids, span))
        else:
            safetensors(name, logits=logits, token_ids=ids)
            sides.append(log_probabilities(logits[:, 8:]).reshape(21, -1))
        paths.append(name)
    record = kld(*paths)
    p, q = sides
    weights = np.where(p > -16, np.exp(p), 0)
    assert_agrees(record["results"]["kld"], (weights * (p - q)).sum(axis=1))

    clamp = record["details"]["kld"]["clamp"]
    at_floor = (q == q.min(axis=1, keepdims=True)) & ("c" in base_sides)
    at_floor &= np.ptp(q, axis=1, keepdims=True) > 15.999
    true_mean = divergences(raw[0][:, 8:], raw[1][:, 8:]).mean()
    assert clamp["range"] == pytest.approx(span, rel=1e-5)
    assert clamp["mass_left_out"] == pytest.approx(1 - weights.sum(axis=1).mean(), abs=1e-6)
    assert clamp["mass_clamped"] == pytest.approx((weights * at_floor).sum(axis=1).mean(), rel=1e-4)
    assert true_mean - 0.01 < clamp["mean_lower_bound"] < true_mean + 1e-4
    assert "lower bound" in notes(record)
    assert ("clamps" in notes(record)) or span == 24
