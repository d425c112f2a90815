"""kld's report at a terminal and in a pipe, and the notes in it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from logits import divergences, folder, kld, llama_base, note_codes, npy, pair, token_ids
from support import reproaudit
from terminal import at_terminal

REFERENCE, CANDIDATE = (side.reshape(6, 31, -1) for side in pair(186, noise=1.5))
TOKENS = token_ids((6, 32))


def folders(**manifest):
    return folder("r", REFERENCE, TOKENS, **manifest), folder("c", CANDIDATE, TOKENS)


@pytest.mark.parametrize("columns", [80, 100])
def test_a_terminal_gets_the_mean_its_interval_and_the_main_table_in_24_lines(columns):
    screen = at_terminal("kld", *folders(), "-o", "out.json", columns=columns)
    record = json.loads(Path("out.json").read_text())
    low, high = record["details"]["kld"]["mean_interval"]
    mean = float(re.search(r"Mean: (\S+) nats", screen.lines[2])[1])
    assert mean == pytest.approx(divergences(REFERENCE, CANDIDATE).mean(), rel=2e-5)
    assert screen.lines[2].endswith(f"95% interval {low:.3g} to {high:.3g}")
    for value in record["results"]["kld"].values():
        assert f" {value:.6g}" in screen.text
    assert not re.search(r"[|#*]", screen.text)
    assert len(screen.lines) <= 24
    assert screen.width <= columns


@pytest.mark.parametrize("columns", [80, 100])
def test_a_terminal_gets_every_note_within_40_lines(columns):
    llama_base("c.kld", CANDIDATE, TOKENS)
    paths = npy("r.npy", REFERENCE.astype("f8")), "c.kld"
    screen = at_terminal("kld", *paths, columns=columns)
    notes = kld(*paths)["details"]["kld"]["notes"]
    assert len(notes) == 6
    assert all(note in screen.words for note in notes)
    assert len(screen.lines) <= 40
    assert screen.width <= columns


def test_no_color_is_honoured_and_a_model_name_cannot_control_the_terminal():
    paths = folders(model="big\x1b[2J")
    coloured = at_terminal("kld", *paths)
    plain = at_terminal("kld", *paths, env={"NO_COLOR": "1"})
    assert "\x1b[1m" in coloured.raw
    assert "\x1b" not in plain.raw
    assert coloured.text == plain.raw
    assert "Reference: big\\x1b[2J" in plain.raw


def test_a_pipe_gets_markdown_and_the_format_flag_overrides_either_default():
    paths = folders(score_from=1)
    markdown = reproaudit("kld", *paths).stdout
    headings = [line for line in markdown.splitlines() if line.startswith("#")]
    assert headings == ["# KL divergence", "## Percentiles", "## Worst positions", "## Notes"]
    assert re.match(r"- Mean: \*\*[\d.]+\*\* nats, 95% interval ", markdown.splitlines()[2])
    assert at_terminal("kld", *paths, "--format", "md").raw == markdown
    text = reproaudit("kld", *paths, "--format", "text").stdout
    assert text.split() == at_terminal("kld", *paths).text.split()


def test_complete_inputs_give_no_notes():
    details = kld(*folders())["details"]["kld"]
    assert (details["notes"], details["note_codes"]) == ([], [])


def test_each_note_has_a_code_and_ends_with_any_advice():
    record = kld(npy("r.npy", REFERENCE), npy("c.npy", CANDIDATE.astype("f8")))
    notes = dict(zip(note_codes(record), record["details"]["kld"]["notes"], strict=True))
    assert list(notes) == ["tokens_unchecked", "no_token_ids", "stride_unknown", "rounded_to_f32"]
    assert notes["no_token_ids"].endswith(". Give the ids with --tokens.")
    assert notes["stride_unknown"].endswith(". If they do, give --stride.")
    assert notes["rounded_to_f32"] == "The candidate's F64 logits were rounded to F32."


def test_a_manifest_with_only_the_first_tokens_gives_a_partial_check():
    reference = folder("r", REFERENCE, token_first16=TOKENS[0, :16].tolist())
    assert note_codes(kld(reference, folder("c", CANDIDATE, TOKENS))) == ["tokens_partly_checked"]


def test_the_notes_on_a_base_file_quote_the_values_in_the_record():
    stored = llama_base("c.kld", CANDIDATE, TOKENS)
    record = kld(folder("r", REFERENCE, TOKENS), "c.kld")
    clamp = record["details"]["kld"]["clamp"]
    notes = dict(zip(note_codes(record), record["details"]["kld"]["notes"], strict=True))
    correction = clamp["mean_lower_bound"] - record["results"]["kld"]["mean"]
    assert f"by {correction:+.2g} to {clamp['mean_lower_bound']:.6g}," in notes["llama_cpp_cutoff"]
    assert f"total {clamp['mass_left_out']:.2g} in" in notes["llama_cpp_cutoff"]
    assert f"totals {clamp['mass_clamped']:.2g}." in notes["candidate_clamped"]
    targets = stored[np.arange(90), TOKENS[:, 17:].ravel()]
    is_clamped = (targets == stored.min(axis=1)) & (np.ptp(stored, axis=1) > 15.999)
    assert f"at {is_clamped.sum()} of 90 positions" in notes["targets_clamped"]
    assert not any("{" in note for note in notes.values())
