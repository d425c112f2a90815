"""HTML reports in headless Chromium. Screenshots are saved in pytest's temporary folder."""

import random
import re
import shutil
from pathlib import Path

import pytest

from browser import DESKTOP, PHONE, Browser
from histories import STORE, noisy, store
from logits import npy, pair
from pages import AWKWARD
from records import files, rounds
from support import ROOT, audit, reproaudit

RE1 = ROOT / "reports" / "re1"
ROWS = "#quantities tbody tr"
IS_VISIBLE = "e.getClientRects().length > 0"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def report(*arguments):
    assert reproaudit(*arguments, "-o", "report.html").returncode != 2
    return Path("report.html")


def gate_report():
    noise = random.Random(1)
    names = ["tg128_tps", "a_model_with_a_very_long_name_" * 3 + ".time_ms", "peak_rss_kib"]
    runs = [
        rounds(pairing="p", **{n: [noise.gauss(m, 2e4) for _ in range(24)] for n in names})
        for m in (2e6, 1.8e6)
    ]
    return report("gate", *files(*runs))


def kld_report():
    reference, candidate = pair(rows=1024, width=50)
    candidate[900:] += 20 * (candidate - reference)[900:]
    return report("kld", npy("reference.npy", reference), npy("candidate.npy", candidate))


def column(browser, index):
    return browser.each(ROWS, f"e.cells[{index}].textContent")


def choose(browser, label, value):
    script = f"(e.value = '{value}', e.dispatchEvent(new Event('input')))"
    browser.each(f"#quantities select[aria-label={label}]", script)


def search(browser, text):
    browser.click("#quantities input")
    browser.call("Input.insertText", text=text)


def assert_no_errors_or_extra_requests(browser):
    assert browser.events_of("Runtime.exceptionThrown", "Log.entryAdded") == []
    assert len(browser.events_of("Network.requestWillBeSent")) == 1


def luminance(colour):
    """The relative luminance of a CSS rgb() colour, as WCAG 2 defines it."""
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b


def assert_enough_contrast(browser, scheme):
    background = luminance(browser.each(".paper", "getComputedStyle(e).fill")[0])
    assert (background < 0.5) == (scheme == "dark")
    colours = browser.each("text", "getComputedStyle(e).fill")
    colours += browser.each("h1, p, td, .disc, .diamond, .cross", "getComputedStyle(e).color")
    for colour in set(colours):
        low, high = sorted([luminance(colour), background])
        assert (high + 0.05) / (low + 0.05) >= 4.5, colour


def assert_labels_fit(browser):
    """Checks that no chart label is too small, extends outside its chart or overlaps another."""
    script = f"""{IS_VISIBLE} && [e, ...e.querySelectorAll('text')]
        .map((t) => [t.textContent, t.getBoundingClientRect().toJSON()])"""
    charts = [chart for chart in browser.each("svg", script) if chart]
    assert len(charts) == len(browser.each("figure", "0")) > 0
    for (_, frame), *labels in charts:
        for index, (text, a) in enumerate(labels):
            assert not text or a["height"] >= 11, text
            assert frame["left"] <= a["left"] <= a["right"] <= frame["right"] or not text, text
            for other, b in labels[:index]:
                overlap_x = min(a["right"], b["right"]) - max(a["left"], b["left"])
                overlap_y = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
                assert overlap_x <= 0 or overlap_y <= 2, (text, other)


@pytest.mark.parametrize(("size", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
@pytest.mark.parametrize("make_report", [lambda: RE1 / "report.html", gate_report])
def test_the_verdict_fits_the_first_screen_and_all_text_is_legible(
    browser, make_report, size, scheme
):
    browser.open(make_report(), size, scheme)
    bottoms = browser.each("h1, #reason, #next", "e.getBoundingClientRect().bottom")
    assert len(bottoms) == 3
    assert max(bottoms) <= size[1]
    assert browser.evaluate("document.documentElement.scrollWidth") <= size[0]
    assert_enough_contrast(browser, scheme)
    assert_labels_fit(browser)
    assert_no_errors_or_extra_requests(browser)
    browser.screenshot(Path("page.png"), 0, 1600)


@pytest.mark.parametrize(("size", "scheme"), [(DESKTOP, "dark"), (PHONE, "light")])
def test_the_kld_charts_are_legible(browser, size, scheme):
    browser.open(kld_report(), size, scheme)
    assert browser.each("figure", "e.id") == ["distribution", "positions"]
    assert browser.evaluate("document.documentElement.scrollWidth") <= size[0]
    assert_enough_contrast(browser, scheme)
    assert_labels_fit(browser)
    assert_no_errors_or_extra_requests(browser)
    browser.screenshot(Path("page.png"), 0, 1600)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_chart_is_legible_as_a_separate_svg_file(browser, scheme):
    browser.open(RE1 / "charts" / "differences.svg", scheme=scheme)
    assert len(browser.each("g", "0")) == 42
    assert_enough_contrast(browser, scheme)
    assert_no_errors_or_extra_requests(browser)


def test_the_table_sorts_and_filters(browser):
    quantities = audit(RE1 / "records/run1.json", RE1 / "records/run2.json")["quantities"]
    browser.open(RE1 / "report.html")
    values = sorted(quantity["values"][0] for quantity in quantities)
    for expected in (values, values[::-1]):
        browser.click("#quantities th:nth-child(5) button")
        assert list(map(float, column(browser, 4))) == pytest.approx(expected, rel=1e-5)
    for _ in range(2):
        browser.click("#quantities th:nth-child(7) button")
        assert column(browser, 6)[24:] == [""] * 18
    browser.click("#quantities th:nth-child(1) button")
    assert column(browser, 0) == sorted(quantity["name"] for quantity in quantities)

    choose(browser, "outcome", "reproduced")
    choose(browser, "class", "noisy")
    noisy_passes = [
        quantity["name"]
        for quantity in quantities
        if quantity["pass"] and quantity["class"] == "noisy"
    ]
    assert column(browser, 0) == noisy_passes
    search(browser, "SMOL rss")
    assert column(browser, 0) == [name for name in noisy_passes if re.match("smol.*rss", name)]
    assert browser.each("output", "e.value") == ["3 of 42 rows"]
    assert_no_errors_or_extra_requests(browser)


def test_a_table_of_five_thousand_quantities_sorts_and_filters(browser):
    noise = random.Random(2)
    runs = [{f"m{i}.tps": noise.gauss(100, 1) for i in range(4999)} for _ in range(2)]
    browser.open(report("audit", *files(runs[0] | {"ppl": 7}, runs[1] | {"ppl": 8})))
    assert column(browser, 0)[0] == "ppl"
    assert browser.each("#quantities output", "e.value") == [
        "5,000 of 5,000 rows, the first 200 shown"
    ]
    assert_labels_fit(browser)
    browser.screenshot(Path("page.png"), 0, 1600)
    for _ in range(2):
        browser.click("#quantities th:nth-child(5) button")
    assert column(browser, 0)[0] == max(runs[0], key=runs[0].get)
    search(browser, "m4")
    browser.click("#quantities .controls button")
    assert sorted(column(browser, 0)) == sorted(name for name in runs[0] if "m4" in name)
    assert_no_errors_or_extra_requests(browser)


def test_names_stay_text_and_run_nothing(browser):
    names = [*AWKWARD, "</script><img src=x onerror=alert(1)>", "</title></svg><script>a()"]
    browser.open(report("audit", *files(*(dict.fromkeys(names, v) for v in (1, 2)))))
    assert sorted(column(browser, 0)) == sorted(names)
    assert sorted(browser.each(".wide g", "e.children[1].textContent")) == sorted(names)
    assert browser.each("script, img, a", "e.tagName") == ["SCRIPT"]
    assert_no_errors_or_extra_requests(browser)


def test_without_scripts_every_table_row_is_visible(browser):
    run = {f"q{i}": i for i in range(250)}
    browser.call("Emulation.setScriptExecutionDisabled", value=True)
    try:
        browser.open(report("audit", *files(run, run)))
        assert browser.each(ROWS, IS_VISIBLE) == [True] * 250
        assert browser.each("input, button", "0") == []
    finally:
        browser.call("Emulation.setScriptExecutionDisabled", value=False)


@pytest.mark.parametrize(("size", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_a_history_is_a_legible_dashboard(browser, size, scheme):
    drifting = [value * 1.003**night for night, value in enumerate(noisy(2e9, 90))]
    store({"tg_tps": noisy(100, 60) + noisy(80, 30), "load_ns": drifting, "ppl": [9.5]})
    browser.open(report("history", STORE), size, scheme)
    assert len(browser.each("figure", "0")) == 3
    assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert_labels_fit(browser)
    assert_enough_contrast(browser, scheme)
    assert_no_errors_or_extra_requests(browser)
