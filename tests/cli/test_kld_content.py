"""kld says when an array cannot be logits."""

import numpy as np
import pytest
from scipy.special import softmax

from logits import kld, log_probabilities, note_codes, notes, npy, pair, to_bf16, token_ids
from support import gate, reproaudit, write

WRONG = {
    "zeros": (np.zeros_like, "the same value"),
    "constant": (lambda x: 0 * x + x[:, :1], "the same value"),
    "probabilities": (lambda x: softmax(x, axis=1), "probabilities"),
    "rounded probabilities": (lambda x: softmax(x, axis=1).astype("f2"), "probabilities"),
    "one-hot": (lambda x: (x == x.max(axis=1, keepdims=True)).astype("f4"), "probabilities"),
    "ids": (lambda x: token_ids(x.shape, 50000).astype("f4"), "token ids"),
}
RIGHT = {
    "logits": lambda x: x,
    "log-probabilities": log_probabilities,
    "positive": lambda x: x + 500,
    "bf16": lambda x: to_bf16(x * 20),
    "whole": np.rint,
    "nearly flat": lambda x: 0.5 + x / 100,
}


@pytest.mark.parametrize("width", [300, 9001])
@pytest.mark.parametrize("kind", WRONG)
def test_an_array_that_cannot_be_logits_fails_its_record(kind, width):
    change, words = WRONG[kind]
    reference, candidate = pair(8, width)
    record = kld(npy("r.npy", reference), npy("c.npy", change(candidate)))
    assert note_codes(record)[0] == "not_logits"
    (failure,) = record["failures"]
    assert "8 of the candidate's 8 rows" in failure["reason"]
    assert words in failure["reason"]


@pytest.mark.parametrize("kind", RIGHT)
def test_logits_in_any_form_get_no_such_note(kind):
    reference, candidate = map(RIGHT[kind], pair(8))
    record = kld(npy("r.npy", reference), npy("c.npy", candidate))
    assert "not_logits" not in note_codes(record)
    assert "failures" not in record


def test_two_captures_of_zeros_do_not_pass_a_gate():
    zeros = npy("z.npy", np.zeros((8, 300), "f4"))
    assert "cannot be used" in reproaudit("kld", zeros, zeros).stdout
    record = write("r.json", kld(zeros, zeros))
    assert gate(record, record)["decision"] == "incomplete"


def test_a_few_padded_rows_get_only_a_note():
    reference, candidate = pair(8)
    reference[-2:] = candidate[-2:] = 0
    record = kld(npy("r.npy", reference), npy("c.npy", candidate))
    assert "In 2 of the reference's 8 rows" in notes(record)
    assert "failures" not in record
