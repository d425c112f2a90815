"""The error messages of kld and scan for the less common kinds of malformed file."""

import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest

from logits import folder, npy, safetensors
from models import scan
from support import refusal, write

LOGITS = np.zeros((4, 8), "f4")
WINDOW = {"path": "logits_0.safetensors"}


def with_header(header, data_bytes=0, path="x.safetensors"):
    """Writes a sparse safetensors file: the header, followed by `data_bytes` zeros."""
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    path = write(path, struct.pack("<Q", len(text)) + text)
    os.truncate(path, 8 + len(text) + data_bytes)
    return path


def entry(**members):
    return {"logits": {"dtype": "F32", "shape": [1, 2], "data_offsets": [0, 8]} | members}


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"dtype": 4}, 'dtype: expected a name such as "F32", found 4'),
        ({"shape": 2}, "shape: expected a list, found 2"),
        ({"shape": [-2]}, "shape: expected a whole number from 0 to 2^53, found -2"),
        ({"shape": [1] * 33}, "shape: has 33 dimensions, and the limit is 32"),
        ({"shape": [2**40, 2**40]}, "shape: has more elements than any file could hold"),
        ({"shape": [3]}, "data_offsets: 8 bytes is not the size of 3 elements of F32"),
        ({"data_offsets": [8]}, "data_offsets: expected [start, end]"),
        ({"data_offsets": [8, 0]}, "data_offsets: the end comes before the start"),
    ],
)
def test_a_bad_safetensors_entry_is_an_error_in_kld_and_a_finding_in_scan(members, message):
    path = with_header(entry(**members), 8)
    cause = f"safetensors header: tensor logits: {message}"
    assert f"{path}: {cause}\n" in refusal("kld", path, path)
    assert [each["message"] for each in scan(path)["findings"]] == [f"is damaged: {cause}"]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (b'{"\xff": 1}', "is not UTF-8 text"),
        ({"logits": []}, "tensor logits: expected an object, found a list"),
        ({"__metadata__": "pt"}, '__metadata__: expected an object, found "pt"'),
        ({"__metadata__": {"step": 7}}, "__metadata__: step: expected a string, found 7"),
        (entry(dtype="F128"), "tensor logits: dtype: is not a type that this version knows"),
    ],
)
def test_a_bad_safetensors_header_is_refused(header, message):
    path = with_header(header, 8)
    assert f"{path}: safetensors header: {message}\n" in refusal("kld", path, path)


def test_a_safetensors_header_of_length_zero_is_refused():
    path = write("x.safetensors", bytes(8) + b"{}")
    assert "there is no JSON: it is empty" in refusal("kld", path, path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"NUMPY\x01", b"NUMPY\x09", "version 9 of the format is unknown"),
        (b"(4, 8)", b"[4, 8]", "shape: expected one tuple of whole numbers"),
        (b"False", b"false", "fortran_order: expected True or False"),
    ],
)
def test_a_bad_npy_header_is_refused(old, new, message):
    path = npy("x.npy", LOGITS)
    write(path, path.read_bytes().replace(old, new))
    assert f"x.npy: .npy header: {message}\n" in refusal("kld", path, path)


@pytest.mark.parametrize(
    ("tensors", "message"),
    [
        ({"logits_0": LOGITS, "logits_2": LOGITS}, "window 1: there is no tensor logits_1"),
        (
            {"logits": LOGITS, "token_ids": np.arange(7)},
            "window 0: its 4 rows do not match the 7 ids in tensor token_ids",
        ),
        (
            {"logits": LOGITS, "token_ids": np.zeros(4, "f4")},
            "tensor token_ids: token ids must be integers, but these are F32",
        ),
        (
            {
                "logits": LOGITS,
                "prompt_token_ids": np.arange(2),
                "generated_token_ids": np.arange(3),
            },
            "window 0: its 4 rows do not match the 3 ids in tensor generated_token_ids",
        ),
        (
            {
                "logits": LOGITS,
                "prompt_token_ids": np.arange(0),
                "generated_token_ids": np.arange(4),
            },
            "generated_token_ids needs a single window, and at least one id in prompt_token_ids",
        ),
    ],
)
def test_tensors_that_do_not_make_windows_are_refused(tensors, message):
    path = safetensors("x.safetensors", **tensors)
    assert f"{path}: {message}\n" in refusal("kld", path, path)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ([], "expected an object, found a list"),
        ({"file_hashes": []}, "file_hashes: expected an object, found a list"),
        ({"token_first16": "1 2"}, 'token_first16: expected a list of token ids, found "1 2"'),
        ({"windows": [0]}, "windows[0]: expected an object, found 0"),
        ({"windows": [{}]}, "windows[0]: the path is missing"),
        ({"windows": [WINDOW | {"shape": [4]}]}, "windows[0]: shape: expected [rows, vocabulary]"),
        ({"windows": [WINDOW | {"window_idx": 0}] * 2}, "windows[1]: window 0 is listed twice"),
    ],
)
def test_a_bad_manifest_is_refused(manifest, message):
    write(folder("a", [LOGITS]) / "manifest.json", manifest)
    assert f"a/manifest.json: {message}\n" in refusal("kld", "a", "a")


@pytest.mark.parametrize(("name", "limit"), [("manifest.json", 64 << 20), ("config.env", 1 << 20)])
def test_a_huge_file_beside_the_logits_is_refused(name, limit):
    os.truncate(write(folder("a", [LOGITS]) / name, ""), limit + 1)
    assert f"a/{name}: the file is larger than the limit of {limit:,} bytes" in refusal(
        "kld", "a", "a"
    )


@pytest.mark.parametrize(
    ("windows", "manifest", "message"),
    [
        ([LOGITS, LOGITS[:, :6]], {}, "window 1: there are 6 columns, but the first window has 8"),
        (
            [LOGITS],
            {"context_length": 3},
            "window 0: there are 4 rows, but the context length is only 3",
        ),
        (
            [LOGITS],
            {"score_from": 4},
            "window 0: there are no rows to compare at or after position 4, "
            "which is the manifest's score_from",
        ),
    ],
)
def test_windows_that_do_not_fit_their_layout_are_refused(windows, manifest, message):
    folder("a", windows, **manifest)
    assert f".safetensors: {message}\n" in refusal("kld", "a", "a")


def test_two_different_windows_of_one_text_are_not_compared():
    first, second = sorted(folder("a", [LOGITS] * 2, stride=4).glob("logits_*"))
    message = refusal("kld", first, second)
    assert f"{second}: this file is window 1, but {first} is window 0" in message


def test_a_short_token_file_for_overlapping_windows_is_refused_with_both_valid_lengths():
    folder("a", [LOGITS] * 3, context_length=5, stride=2)
    message = refusal("kld", "a", "a", "--tokens", write("t.json", [1, 2]))
    assert "t.json: found 2 token ids, but expected 5 for each of 3 windows, or 9 for" in message


@pytest.mark.parametrize(
    ("name", "count", "message"),
    [
        ("ids", 5, "there is no tensor named token_ids, input_ids or tokens"),
        ("tokens", 150_000_001, "there are 150,000,001 token ids, but the limit is 150,000,000"),
    ],
)
def test_an_unusable_token_file_is_refused(name, count, message):
    path = with_header({name: {"dtype": "U8", "shape": [count], "data_offsets": [0, count]}}, count)
    logits = npy("x.npy", LOGITS)
    assert f"{path}: {message}\n" in refusal("kld", logits, logits, "--tokens", path)


def test_a_folder_of_too_many_windows_is_refused_before_any_is_read():
    Path("a").mkdir()
    for number in range(100_001):
        # Hard links are quicker to create than files, but each file allows a limited number.
        if number % 1000 == 0:
            original = write(f"a/{number}.npy", "")
        else:
            os.link(original, f"a/{number}.npy")
    assert "a: the folder has more than 100,000 windows" in refusal("kld", "a", "a")


def test_a_gguf_file_of_too_many_keys_cannot_be_scanned():
    keys = np.zeros(1_000_001, [("length", "<u8"), ("name", "S7"), ("type", "<u4"), ("value", "?")])
    keys["length"], keys["name"], keys["type"] = 7, np.arange(len(keys)) + 1_000_000, 7
    path = write("m.gguf", b"GGUF" + struct.pack("<IQQ", 3, 0, len(keys)) + keys.tobytes())
    assert "m.gguf: GGUF header: has more keys than the limit of 1,000,000" in refusal("scan", path)
