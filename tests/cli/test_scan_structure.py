"""scan: damage to headers, file lengths and shards."""

import os
import struct
from pathlib import Path

import pytest

from models import (
    Stored,
    f16,
    f32,
    gguf,
    gguf_bytes,
    gguf_text,
    layers,
    norm,
    safetensors,
    safetensors_bytes,
    scan,
    weights,
)
from support import refusal, write

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 270885536\n"


def test_both_gguf_versions_are_read_with_any_alignment_and_metadata_type():
    sizes = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
    keys = {f"one{kind}": struct.pack("<I", kind) + bytes(size) for kind, size in sizes.items()}
    keys |= {f"many{k}": struct.pack("<IIQ", 9, k, 3) + bytes(3 * s) for k, s in sizes.items()}
    keys["words"] = struct.pack("<IIQ", 9, 8, 20000) + gguf_text(b"\xff\x00ab") * 20000
    for version in (2, 3):
        path = gguf(
            layers(), keys=keys | {"general.alignment": 4096}, version=version, alignment=4096
        )
        report = scan(path)
        assert (report.found, report["counts"]) == ([], {"tensors": 8, "checked": 8})
        assert report.tensor("blk.3.ffn_up.weight")["shape"] == [32, 256]


def test_scalars_empty_tensors_and_a_missing_last_padding_are_legal():
    tensors = {"scalar": f32(1.5), "empty.weight": f16(weights(0, 4)), "odd": f16(norm(size=3))}
    assert scan(safetensors(tensors)).found == []
    assert scan(write("m.gguf", gguf_bytes(tensors)[:-26])).found == []


@pytest.mark.parametrize("to_bytes", [gguf_bytes, safetensors_bytes])
def test_a_file_cut_short_names_the_tensors_that_are_lost(to_bytes):
    intact = to_bytes(layers())
    report = scan(write("m", intact[:-18000]))
    lost = ["blk.2.ffn_up.weight", "blk.3.attn_norm.weight", "blk.3.ffn_up.weight"]
    assert report.found == [("cut_short", name) for name in lost]
    assert report["counts"] == {"tensors": 8, "checked": 5}
    assert scan(write("m", intact[:-1])).found == [("cut_short", lost[-1])]
    assert scan(write("m", intact[:200])).found == [("cut_short", "m")]


@pytest.mark.parametrize("offset", [0, 1025, 2**64 - 1])
def test_a_bad_offset_is_reported_for_one_tensor_only(offset):
    report = scan(gguf(layers(), offsets={"blk.1.ffn_up.weight": offset}))
    assert report.found == [("bad_offset", "blk.1.ffn_up.weight")]


def test_a_tensor_with_too_few_bytes_is_named_in_the_next_tensors_bad_offset():
    short = Stored("F32", (32, 256), f16(weights(32, 256)).data)
    report = scan(gguf(layers() | {"blk.0.ffn_up.weight": short}))
    assert report.found[0] == ("bad_offset", "blk.1.attn_norm.weight")
    assert "after blk.0.ffn_up.weight" in report["reason"]
    assert [code for code, _ in report.found].count("bad_offset") == 1


def test_overlapping_safetensors_name_the_tensor():
    intact = safetensors_bytes({"a": f32(norm()), "b": f32(norm())})
    report = scan(write("m", intact.replace(b"[1024, 2048]", b"[1020, 2044]")))
    assert report.found == [("malformed", "m")]
    assert "tensor b: its data overlaps" in report["reason"]


def test_bytes_after_the_last_tensor_are_reported():
    intact = gguf_bytes(layers())
    assert scan(write("m", intact + b"notes")).found == [("trailing_bytes", "m")]
    assert scan(write("m", intact + intact)).found == [("malformed", "m")]
    assert scan(write("m", safetensors_bytes(layers()) + b"\n")).found == [("malformed", "m")]


def test_an_unknown_type_is_unchecked_and_the_rest_is_read():
    for path in (
        gguf({"new": Stored(137, (256,), bytes(70))} | layers()),
        safetensors({"new": Stored("F3", (256,), bytes(96))} | layers()),
    ):
        report = scan(path)
        assert (report["decision"], report.found) == ("suspect", [("unchecked", "new")])
        assert [tensor["checked"] for tensor in report["tensors"]] == [False] + [True] * 8


def test_a_file_without_tensors_is_not_clean():
    assert scan(gguf({})).found == [("unchecked", "m.gguf")]


def header(tensors, keys, rest=b""):
    return b"GGUF" + struct.pack("<IQQ", 3, tensors, keys) + rest + bytes(64)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (header(2**63, 0), "tensors cannot fit in the 64 bytes"),
        (header(0, 10**9), "1,000,000,000 keys cannot fit"),
        (header(0, 1, struct.pack("<Q", 2**40)), "key 1: the name has 1,099,511,627,776 bytes"),
        (
            header(0, 1, gguf_text("k") + struct.pack("<IIQ", 9, 8, 2**61)),
            "key k: 2.31e+18 values cannot fit",
        ),
        (header(0, 1, gguf_text("k") + struct.pack("<IQ", 8, 2**64 - 1)), "bytes of text"),
        (header(0, 1, gguf_text("k") + struct.pack("<IIQ", 9, 9, 1)), "cannot have type 9"),
        (header(0, 2, (gguf_text("k") + bytes(5)) * 2), "key k appears twice"),
        (header(2, 0, (gguf_text("t") + bytes(16)) * 2), "tensor t appears twice"),
        (gguf_bytes({"t": Stored("F32", (2**32, 2**32), b"")}), "more elements than any file"),
        (gguf_bytes({"t": Stored("F32", (1,) * 5, bytes(4))}), "tensor t: has 5 dimensions"),
        (gguf_bytes({"t": Stored("Q8_0", (2, 16), bytes(34))}), "does not divide into Q8_0 blocks"),
        (gguf_bytes({"t" * 64: f32(norm())}), "tensor 1: the name has 64 bytes"),
        (gguf_bytes({b"\xff": f32(norm())}), "not UTF-8"),
        (gguf_bytes({}, keys={"general.alignment": 24}), "24 is not a power of two"),
        (struct.pack("<Q", 2**31) + b"{}", "the format's limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_header_is_reported_with_the_place_and_cause(content, cause):
    report = scan(write("m", content))
    assert report["decision"] == "faulty"
    assert cause in report["reason"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.gguf", LFS_POINTER, "Git LFS pointer"),
        ("model.safetensors.index.json", LFS_POINTER, "Git LFS pointer"),
        ("m.safetensors", "\r\n<!DOCTYPE html><title>Log in</title>", "web page"),
        ("download", "<html></html>", "web page"),
        ("m.gguf", '{"error":"Entry not found"}', "error message"),
        ("m.gguf", "", "empty"),
        ("m.gguf", bytes(5000), "neither GGUF nor safetensors"),
    ],
    ids=range(7),
)
def test_a_failed_download_is_recognised(name, content, cause):
    report = scan(write(name, content))
    assert report.found == [("not_a_model", name)]
    assert cause in report["reason"]


def test_the_advice_for_a_git_lfs_pointer_is_to_fetch_the_data():
    assert "git lfs pull" in scan(write("m.gguf", LFS_POINTER))["findings"][0]["advice"]


def test_a_file_that_cannot_be_scanned_is_an_error():
    assert "absent.gguf: No such file" in refusal("scan", "absent.gguf")
    assert "contains no .gguf" in refusal("scan", ".")
    assert "torch.save" in refusal("scan", write("model.bin", b"PK\x03\x04" + bytes(30)))
    assert "unknown format" in refusal("scan", write("notes.txt", "some notes"))
    assert "no weight_map" in refusal("scan", write("config.json", {"vocab_size": 1}))
    assert "only 2 and 3" in refusal("scan", gguf(layers(), version=1))
    assert "gguf-convert-endian" in refusal("scan", gguf(layers(), version=3 << 24))
    os.mkfifo("pipe.gguf")
    assert "pipe" in refusal("scan", "pipe.gguf")
    assert "m.gguf and pipe.gguf" in refusal("scan", ".")


def write_gguf_shards(total=6, stem="m"):
    tensors = list(layers(3).items())
    keys = {"split.count": 3, "split.tensors.count": total}
    return [
        gguf(
            dict(tensors[2 * i : 2 * i + 2]),
            f"{stem}-0000{i + 1}-of-00003.gguf",
            keys=keys | {"split.no": i},
        )
        for i in range(3)
    ]


def test_any_shard_or_the_directory_gives_the_whole_model():
    for path in [*write_gguf_shards(), "."]:
        report = scan(path)
        assert (report.found, report["counts"]["checked"]) == ([], 6)


def test_missing_and_wrong_gguf_shards_are_reported():
    first, second, third = write_gguf_shards()
    second.unlink()
    assert scan(third).found == [("missing_shard", second.name)]
    write(second, LFS_POINTER)
    assert scan(first).found == [("not_a_model", second.name)]
    write(second, third.read_bytes())
    assert scan(first).found[0] == ("wrong_shard", second.name)
    write(second, write_gguf_shards(total=9, stem="other")[1].read_bytes())
    assert scan(first).found == [("wrong_shard", second.name)]
    assert (
        "6 tensors in its shards, but should have 9" in scan("other-00001-of-00003.gguf")["reason"]
    )
    assert scan(first.rename("alone.gguf")).found == [("missing_shard", "alone.gguf")]


def write_safetensors_shards():
    Path("hf").mkdir()
    shards = {name: f"model-0000{i}-of-00002.safetensors" for i, name in enumerate("ab", 1)}
    paths = [safetensors({name: f32(norm())}, f"hf/{file}") for name, file in shards.items()]
    return write("hf/model.safetensors.index.json", {"weight_map": shards}), *paths


def test_safetensors_shards_are_checked_with_or_without_their_index():
    index, first, second = write_safetensors_shards()
    for path in (index, second, "hf"):
        report = scan(path)
        assert (report.found, report["counts"]["checked"]) == ([], 2)
    safetensors({"c": f32(norm())}, second)
    assert scan(first).found == [("missing_tensor", "b")]
    second.unlink()
    assert scan("hf").found == [("missing_shard", str(second))]
    index.unlink()
    assert scan("hf").found == [("missing_shard", str(second))]


def test_an_index_that_does_not_list_the_given_shard_is_ignored():
    write_safetensors_shards()
    path = safetensors({"w": f16(weights(4, 4) * 0)}, "hf/model-00001-of-00001.safetensors")
    assert scan(path).found == [("all_zero", "w")]


def test_a_bad_index_is_an_error_that_gives_the_place():
    index, *_ = write_safetensors_shards()
    write(index, {"weight_map": {"a": "../m.safetensors"}})
    assert "index.json: weight_map: a: expected a file in" in refusal("scan", "hf")
    write(index, '{"weight_map": {"a": ')
    assert "index.json: line 1" in refusal("scan", "hf")
