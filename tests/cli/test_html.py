"""The HTML report and its charts, parsed as XML. tests/e2e/test_browser.py uses a browser."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from bundles import bundled
from drawings import cells, drawn, page, parsed, points, text_of
from pages import AWKWARD, rendered
from records import files, record, rounds, rule, table_rows
from support import ROOT, audit, reproaudit, write

RE1 = [ROOT / "examples" / "re1" / name for name in ("r1.json", "r2.json")]


def groups(html, chart="differences", width=0):
    """A chart's SVG groups by quantity name. `width` is 0 for the wide chart, 1 for the narrow."""
    svg = html.findall(f".//figure[@id='{chart}']/svg")[width]
    return {re.sub(r" \(\w+.*?\)(:.*)?$", "", g.find("title").text): g for g in svg.iter("g")}


def marker_x(group):
    """The x position of a quantity's marker."""
    return points(group[-1])[0][0]


def edges(group, kind="band"):
    """The left and right edges of a shaded area, by default the tolerance band."""
    [box] = drawn(group, kind)
    return float(box.get("x")), float(box.get("x")) + float(box.get("width"))


def test_the_page_opens_with_the_verdict_and_has_the_tables_of_the_markdown():
    verdict, html = audit(*RE1), page("audit", *RE1)
    assert [text_of(part) for part in html.find("body/main/header")][1:] == [
        "capability_gap",
        verdict["reason"],
        f"Next step. {verdict['next_step']}",
    ]
    markdown = reproaudit("audit", *RE1).stdout
    main, *others = map(cells, html.iter("table"))
    assert others == [cells(table) for table in rendered(markdown).iter("table")][1:]
    assert main[0] == ["quantity", "change", "outcome", "tolerance", "run1", "run2", "p", "class"]
    assert sorted(row[:1] + row[4:6] for row in main[1:]) == [
        row[:3] for row in table_rows(markdown)[1:]
    ]
    assert [row[1] for row in main[1:4]] == ["-99.0%", "-61.5%", "+34.4%"]


def test_the_html_extension_selects_html_and_a_pass_shows_its_strength():
    runs = files({"tps": 100}, {"tps": 101})
    assert reproaudit("gate", *runs, "-o", "x.html").stdout.startswith("pass: ")
    assert Path("x.html").read_text() == reproaudit("gate", *runs, "--format", "html").stdout
    assert parsed(Path("x.html").read_text()).find(".//h1").text == "pass (observed)"


@pytest.mark.parametrize("width", [0, 1], ids=["wide", "narrow"])
def test_markers_are_ordered_by_change_and_inside_the_band_only_if_they_pass(width):
    by_name = groups(page("audit", *RE1), width=width)
    verdict = audit(*RE1)
    assert len(by_name) == 42
    positions = []
    for quantity in verdict["quantities"]:
        left, right = edges(by_name[quantity["name"]])
        assert (left <= marker_x(by_name[quantity["name"]]) <= right) == quantity["pass"]
        assert drawn(by_name[quantity["name"]], "disc" if quantity["pass"] else "diamond")
        change = (quantity["values"][1] - quantity["values"][0]) / abs(quantity["scale"])
        positions.append((change, marker_x(by_name[quantity["name"]])))
    assert all(a[1] <= b[1] for a, b in pairwise(sorted(positions)))
    classes = [verdict.row(name)["class"] for name in by_name]
    assert classes == ["noisy"] * 24 + ["deterministic"] * 18


def test_a_marker_lines_up_with_the_tick_of_its_value():
    html = page("audit", *files({"a_tps": 100, "b_tps": 100}, {"a_tps": 110, "b_tps": 90}))
    ticks = {t.text: float(t.get("x")) for t in drawn(html.find(".//svg"), "tick")}
    assert [marker_x(group) for group in groups(html).values()] == [ticks["+10%"], ticks["-10%"]]


def test_a_gate_shows_the_interval_and_the_better_side():
    noise = [0, 1, -1, 0.5, -0.5, 0.2, -0.7, 0.9] * 2
    base = rounds(pairing="p", tps=[100 + e for e in noise], time_ms=[50 + e for e in noise])
    head = rounds(pairing="p", tps=[90 - e for e in noise], time_ms=[40 - e for e in noise])
    by_name = groups(page("gate", *files(base, head)))
    (low, _), (high, _) = points(drawn(by_name["tps"], "interval")[0])
    assert low < marker_x(by_name["tps"]) < high < edges(by_name["tps"])[0]
    assert drawn(by_name["tps"], "cross")
    assert edges(by_name["tps"], "better")[1] > edges(by_name["tps"])[1]
    assert (
        edges(by_name["time_ms"], "better")[0]
        < marker_x(by_name["time_ms"])
        < edges(by_name["time_ms"])[0]
    )


def test_a_change_that_cannot_be_computed_is_not_drawn_as_zero():
    first = {"gone": 1, "zero_bytes": 0, "same": 1, "tiny_bytes": 1e9, "ppl": 1}
    second = {"zero_bytes": 5, "same": 1, "tiny_bytes": 1e9 + 1, "ppl": 1e300}
    policy = write("p.json", rule("ppl", advisory=True))
    by_name = groups(page("audit", *files(first, second), "--policy", policy))
    assert {
        name: group.findall("text")[1].text for name, group in by_name.items() if name != "ppl"
    } == {
        "gone": "no pair",
        "zero_bytes": "from zero",
        "same": "0%",
        "tiny_bytes": "+1e-07%",
    }
    assert (
        marker_x(by_name["same"])
        < marker_x(by_name["ppl"])
        < marker_x(by_name["gone"])
        == marker_x(by_name["zero_bytes"])
    )
    assert by_name["ppl"].find("text").text == "ppl (advisory)"


def test_a_large_chart_names_the_most_severe_quantities_and_groups_the_rest():
    first = {f"q{i}_tps": 100 for i in range(300)}
    second = {f"q{i}_tps": 100 + (i / 20 if i >= 200 else 0) for i in range(300)}
    names = list(groups(page("audit", *files(first, second))))
    assert names[:40] == [f"q{i}_tps" for i in range(299, 259, -1)]
    assert names[40:] == ["60 quantities: capability_gap", "200 quantities: reproduced"]


def lines_of(html):
    group = groups(html, "rounds")["tps"]
    return [
        next(p for p in drawn(group, kind) if "line" in p.get("class"))
        for kind in ("first", "second")
    ]


def test_interleaved_rounds_share_x_positions_and_a_missing_value_breaks_the_line():
    runs = rounds(pairing="p", tps=[1, 2, 3, 4, 5]), rounds(pairing="p", tps=[5, 4, None, 2, 1])
    first, second = lines_of(page("audit", *files(*runs)))
    xs, ys = zip(*points(first), strict=True)
    assert list(xs) == sorted(xs)
    assert [a - b for a, b in pairwise(ys)] == [24] * 4
    assert points(second) == [(xs[i], ys[4 - i]) for i in (0, 1, 3, 4)]
    assert second.get("d").count("M") == 2


def test_runs_that_were_not_interleaved_are_drawn_in_order_of_start_time():
    late = rounds(tps=[1, 2, 3]) | {"started_at": "2026-01-02T00:00:00Z"}
    early = rounds(tps=[4, 5, 6]) | {"started_at": "2026-01-01T00:00:00Z"}
    first, second = lines_of(page("audit", *files(late, early)))
    assert points(second)[-1][0] < points(first)[0][0]
    html = page("audit", *files(late, record({"tps": 2})))
    first, second = lines_of(html)
    assert points(first)[-1][0] < points(second)[0][0]
    assert "do not say which came first" in text_of(html)


def test_the_rounds_chart_shows_at_most_24_quantities_and_only_those_that_vary():
    assert page("audit", *RE1).find(".//figure[@id='rounds']") is None
    run = rounds(ppl=[7, 7, 7], **{f"q{i}_tps": [1, 2, 3] for i in range(30)})
    html = page("audit", *files(run, run))
    assert len(groups(html, "rounds")) == 24
    assert "The first 24 of 30 quantities" in text_of(html)


@pytest.mark.parametrize("command", ["audit", "gate"])
def test_names_stay_text(command):
    names = [*AWKWARD, "</title></style><b>", '"><g a="', "**", "x\\", "]]>"]
    shown = {name: name for name in names} | {"a\x1b\nb": "a\\x1b\\x0ab", "\uffff": "\\uffff"}
    runs = [rounds(**{name: [v, v + 1] for name in shown}) | {"id": "<i>"} for v in (1, 50)]
    folder = bundled(command, *files(*runs))
    html = parsed((folder / "report.html").read_text())
    assert {row[0] for row in cells(html.find(".//table"))[1:]} == set(shown.values())
    for chart in ("differences", "rounds"):
        svg = parsed((folder / "charts" / f"{chart}.svg").read_text())
        assert {group.find("text").text for group in svg.iter("g")} == set(shown.values())
    assert not {"i", "script", "img", "a"} & {element.tag for element in html.iter()}


def test_a_long_name_is_shortened_in_the_middle_and_complete_in_the_tooltip():
    name = "start." + "é" * 200 + ".end_tps"
    label = groups(page("audit", *files({name: 1}, {name: 1})))[name].find("text").text
    assert re.fullmatch(r"start\.é{1,30}…é{1,30}\.end_tps", label)
