"""Checks kld's HTML page and charts against divergences computed with numpy."""

import re
from pathlib import Path

import numpy as np
import pytest

from drawings import cells, drawn, page, parsed, points, text_of
from logits import divergences, npy, pair
from pages import rendered
from support import reproaudit


def chart(html, name):
    return html.find(f".//figure[@id='{name}']/svg")


def test_the_page_has_the_tables_of_the_markdown_and_counts_every_position():
    reference, candidate = pair(rows=200, width=50)
    candidate[:7] = reference[:7]
    paths = npy("r.npy", reference), npy("<b>c.npy", candidate)
    markdown = reproaudit("kld", *paths, "-o", "k.html").stdout
    html = parsed(Path("k.html").read_text())
    assert list(map(cells, html.iter("table"))) == list(
        map(cells, rendered(markdown).iter("table"))
    )
    assert "Candidate: <b>c.npy" in text_of(html)

    edges = 10 ** np.arange(-12, 4.1, 0.25)
    counts, _ = np.histogram(divergences(reference, candidate)[7:], edges)
    expected = [
        f"{a:.2g} to {b:.2g}: {n}" for a, b, n in zip(edges, edges[1:], counts, strict=False) if n
    ]
    assert [title.text for title in chart(html, "distribution").iter("title")] == expected
    assert "Not shown: 7 positions with a divergence of zero" in text_of(html)


def test_the_lines_follow_the_mean_and_the_maximum_over_windows():
    reference, candidate = pair(rows=3 * 128, width=50)
    candidate += np.tile(np.linspace(0, 9, 128, dtype="f4"), 3)[:, None] * (candidate - reference)
    paths = npy("r.npy", reference.reshape(3, 128, 50)), npy("c.npy", candidate.reshape(3, 128, 50))
    svg = chart(page("kld", *paths), "positions")
    bands = divergences(reference, candidate).reshape(3, 64, 2)
    ticks = [(np.log10(float(t.text)), float(t.get("y")) - 4) for t in drawn(svg, "end")]
    axis = np.polyfit(*zip(*ticks, strict=True), 1)
    for kind, values in (("first", bands.mean((0, 2))), ("second", bands.max((0, 2)))):
        line = [path for path in drawn(svg, kind) if "line" in path.get("class")][-1]
        heights = [y for _, y in points(line)]
        assert heights == pytest.approx(np.polyval(axis, np.log10(values)), abs=0.2)
    assert "Each point covers 2 positions" in text_of(svg)


def test_identical_logits_give_a_caption_instead_of_charts():
    path = npy("r.npy", pair()[0])
    html = page("kld", path, path)
    assert re.search("Not shown: 40 positions with a divergence of zero", text_of(html))
    assert chart(html, "positions") is None
