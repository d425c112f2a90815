"""compare's page: its tables in Markdown, HTML and the terminal, and its charts."""

import csv
import itertools
import re
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pytest

from pages import AWKWARD, rendered
from records import record
from support import reproaudit, shared, write

SVG = "{http://www.w3.org/2000/svg}"
LADDER = {
    "small": {"size_gb": 2.25, "kld_mean": 0.09, "kld_max": 9.5, "decode_tps": 300.5},
    "full": {"size_gb": 8.5, "kld_mean": 0.001, "kld_max": 0.5, "decode_tps": 50.25},
    "wasteful": {"size_gb": 6.5, "kld_mean": 0.05, "kld_max": 8.5, "decode_tps": 60.5},
    "middle": {"size_gb": 4.25, "kld_mean": 0.01, "kld_max": 2.5, "decode_tps": 290.5},
}
# DejaVu Sans, the widest of the usual fonts, in thousandths of the font's size.
ADVANCES = {"W": 989, "m": 974, "M": 863, "i": 278, "l": 278, "t": 392, "r": 411, "f": 352}
ADVANCES |= dict.fromkeys(" .,", 318) | dict.fromkeys("()[]-", 390) | {"…": 1000, "_": 500}


def page(systems, form, *flags, status=0):
    arguments = []
    for index, (name, results) in enumerate(systems.items()):
        run = results if "results" in results else record(results)
        arguments += [write(f"{index}.json", run), f"--label={name}"]
    result = reproaudit("compare", *arguments, *flags, "--format", form)
    assert result.returncode == status, result.stderr
    return result.stdout


def text_of(element):
    return "".join(element.itertext())


def tables(markdown):
    """Each table as GitHub shows it: a list of rows, the titles first."""
    return [
        [[text_of(cell) for cell in row] for row in table.iter("tr")]
        for table in rendered(markdown).iter("table")
    ]


def charts(html, name=r"[\w-]+"):
    """The wide and the narrow form of the charts with this name."""
    figures = re.findall(rf'<figure id="{name}">(.*?)</figure>', html, re.S)
    return [svg for figure in figures for svg in ElementTree.fromstring(f"<f>{figure}</f>")]


def text_boxes(svg):
    for text in svg.iter(f"{SVG}text"):
        classes = text.get("class").split()
        size = 11 if "tick" in classes else 12
        advances = (ADVANCES.get(c, 700 if c.isupper() else 620) for c in text.text or "")
        width = size * sum(advances) / 1000
        left = float(text.get("x")) - width * (("end" in classes) + ("middle" in classes) / 2)
        baseline = float(text.get("y"))
        yield text.text, left, baseline - 10, left + width, baseline + 3


def assert_labels_are_readable(html):
    assert charts(html)
    for svg in charts(html):
        assert not re.search(r"\b(nan|inf)\b", ElementTree.tostring(svg, encoding="unicode"))
        boxes = list(text_boxes(svg))
        for text, left, top, right, bottom in boxes:
            assert 0 <= left <= right <= float(svg.get("width")), text
            assert 0 <= top <= bottom <= float(svg.get("height")), text
        for a, b in itertools.combinations(boxes, 2):
            assert a[3] <= b[1] or b[3] <= a[1] or a[4] <= b[2] or b[4] <= a[2], (a, b)


def sweep_table(engines, loads):
    lines = [
        f"{engine},{load},{(index + 1) * 100 * load},{load / (index + 1)}"
        for index, engine in enumerate(engines)
        for load in loads
    ]
    return write("sweep.csv", "\n".join(["engine,concurrency,tokens_per_s,latency_ms", *lines]))


def test_the_headline_table_has_values_changes_and_marks():
    markdown = page(LADDER, "md", "--baseline", "full", "--require", "kld_mean<=0.02")
    assert "## Recommended: **middle**" in markdown
    assert "**★ 2.25** (-74%)" in markdown
    titles, *rows = tables(markdown)[0]
    assert [title.split()[0] for title in titles] == [
        *("system", "size_gb", "kld_mean", "rank", "decode_tps")
    ]
    assert rows == [
        ["full ◆ (baseline)", "8.50", "★ 0.001", "1", "50.25"],
        ["wasteful (fails kld_mean<=0.02)", "6.50 (-24%)", "0.050 (+4,900%)", "3", "60.50 (+20%)"],
        ["middle ◆ (recommended)", "4.25 (-50%)", "0.010 (+900%)", "2", "☆ 290.50 (+478%)"],
        [
            "small ◆ (fails kld_mean<=0.02)",
            "★ 2.25 (-74%)",
            "0.090 (+8,900%)",
            "4",
            "★ 300.50 (+498%)",
        ],
    ]


@pytest.mark.parametrize(
    "flags", [("--require", "kld_max<=9"), ("--best", "kld_max"), ("--plot", "size_gb,kld_max")]
)
def test_a_quantity_that_a_flag_names_is_in_the_headline(flags):
    assert "kld_max" in " ".join(tables(page(LADDER, "md", *flags))[0][0])
    assert re.search(r"(?m)^system .*kld_max", page(LADDER, "text", *flags))


def test_the_other_quantities_are_folded_with_their_ranks():
    details = rendered(page(LADDER, "md")).find("details")
    row = next(row for row in details.iter("tr") if text_of(row[0]).startswith("kld_max"))
    assert text_of(row[1]) == "★ 0.5 (-95%, rank 1)"


def test_a_missing_value_is_shown():
    systems = LADDER | {"partial": {"size_gb": 1, "decode_tps": 10}}
    assert tables(page(systems, "md"))[0][-1][2] == "missing"
    assert "1 system has no point" in page(systems, "html")


def test_the_page_says_which_ranks_are_paired_and_which_assume_noise():
    def system(right, speed):
        items = {item: int(item < right) for item in range(100)}
        return record(
            {"acc": right / 100, "decode_tps": speed}, quantities={"acc": {"items": items}}
        )

    systems = {"a": system(50, 10), "b": system(80, 20)}
    for form in ("md", "text", "html"):
        text = page(systems, form)
        assert "Ranks paired by item: acc." in text
        assert "Ranks rest on assumed noise: decode_tps." in text
    assert "acc, % change" in page(systems, "html")


def test_a_swept_setting_gets_a_table_and_curves():
    path = sweep_table(["slow", "fast"], [16, 2, 128])
    markdown = reproaudit("compare", path, "--by", "engine", "--format", "md").stdout
    titles, fast, slow = tables(markdown)[1]
    assert titles == ["system", "2", "16", "128"]
    assert fast == ["fast", "★ 400 (+100%)", "★ 3,200 (+100%)", "★ 25,600 (+100%)"]
    assert slow == ["slow", "200", "1,600", "12,800"]
    html = reproaudit("compare", path, "--by", "engine", "--format", "html").stdout
    for svg in charts(html, "sweeps"):
        fast_shapes, slow_shapes = (
            [mark.get("class").split()[0] for mark in group.iter(f"{SVG}path")][1:]
            for group in list(svg.iter(f"{SVG}g"))[:2]
        )
        assert (fast_shapes, slow_shapes) == (["disc"] * 3, ["diamond"] * 3)
    assert_labels_are_readable(html)


def test_a_long_sweep_of_many_systems_stays_readable():
    path = sweep_table([f"engine-with-a-long-name-{i}" for i in range(14)], range(1, 30))
    arguments = ("compare", path, "--by", "engine", "--format")
    assert_labels_are_readable(reproaudit(*arguments, "html").stdout)
    assert max(map(len, reproaudit(*arguments, "text").stdout.splitlines())) <= 100


def test_the_trade_off_marks_the_frontier_of_its_two_quantities():
    wide, narrow = charts(page(LADDER, "html"), "trade-off")
    for svg in (wide, narrow):
        shapes = {
            text_of(group[0]).split(";")[0]: group[-1].get("class").split()[0]
            for group in svg.iter(f"{SVG}g")
        }
        assert shapes == {"small": "disc", "middle": "disc", "full": "disc", "wasteful": "diamond"}
        assert {text.text for text in svg.iter(f"{SVG}text")} >= set(LADDER)
    assert "kld_mean, log scale" in text_of(wide)


@pytest.mark.parametrize(
    ("count", "spread"), [(2, 0), (8, 0), (8, 1e-9), (15, 1), (60, 1), (6, 200)]
)
def test_labels_never_overlap_or_leave_the_chart(count, spread):
    random = np.random.default_rng(count)
    systems = {
        f"{'WM' * (i % 17)}-{i}": record(
            {
                "size_gb": float(np.exp(spread * random.normal())),
                "perplexity": 1 + float(np.exp(spread * random.normal())),
            },
            quantities={"perplexity": {"stderr": 0.1}},
        )
        for i in range(count)
    }
    assert_labels_are_readable(page(systems, "html", "--plot", "size_gb,perplexity"))


def test_many_systems_and_quantities_fit_a_terminal():
    random = np.random.default_rng(0)
    systems = {
        f"a-model-with-a-fairly-long-name-{i}": {
            f"task_with_a_long_name_{j}_accuracy": random.random() for j in range(128)
        }
        for i in range(60)
    }
    lines = page(systems, "text").splitlines()
    assert max(map(len, lines)) <= 100
    assert len(lines) < 85
    assert max(len(table[0]) for table in tables(page(systems, "md"))) <= 8


def test_names_stay_text():
    systems = {name: {"size_gb": 99 - i, "perplexity": 5 + i} for i, name in enumerate(AWKWARD)}
    markdown = page(systems, "md", "--best", "size_gb")
    names = [row[0] for row in tables(markdown)[0][1:]]
    assert names == [f"{AWKWARD[0]} (baseline)", *AWKWARD[1:-1], f"{AWKWARD[-1]} (recommended)"]
    assert not {element.tag for element in rendered(markdown).iter()} & {"a", "img", "script", "em"}
    html = page(systems, "html")
    assert "<script>alert" not in html
    assert len(charts(html, "trade-off")) == 2


SETS = [
    "quant-ladder",
    "kld-against-size",
    "lm-eval-opt",
    "paired-items",
    "engine-sweep",
    "leaderboard-csv",
]


@pytest.mark.parametrize("name", SETS)
def test_a_published_set_gives_a_readable_page(name):
    arguments = ("compare", shared(f"compare/{name}"), "--format")
    assert_labels_are_readable(reproaudit(*arguments, "html").stdout)
    assert max(map(len, reproaudit(*arguments, "text").stdout.splitlines())) <= 100


@pytest.mark.parametrize("name", SETS)
def test_the_page_has_each_published_value(name):
    """To the digits that both have. The page leaves out the authors' own statistics."""
    with shared("compare/EXPECTED.tsv").open() as file:
        expected = [row for row in csv.DictReader(file, delimiter="\t") if row["set"] == name]
    markdown = reproaudit("compare", shared(f"compare/{name}"), "--format", "md").stdout
    cells = {}
    for titles, *rows in tables(markdown):
        for row in rows:
            for title, cell in zip(titles[1:], row[1:], strict=True):
                system = (title if titles[0] == "quantity" else row[0]).split()[0]
                numbers = re.findall(r"-?\d+(?:\.\d+)?", cell.replace(",", ""))
                cells.setdefault(system, []).extend(numbers)

    def agrees(shown, row):
        is_percent = name == "lm-eval-opt" and row["what"].endswith("%")
        numbers = Decimal(shown), Decimal(row["value"]).scaleb(-2 if is_percent else 0)
        unit = Decimal(1).scaleb(max(number.as_tuple().exponent for number in numbers))
        return abs(numbers[0] - numbers[1]) <= min(unit, abs(numbers[1]) / 50 + Decimal("0.005"))

    statistics = "standard error|speed-up|interval|Holm|paired difference"
    values = [row for row in expected if not re.search(statistics, row["what"])]
    assert values
    assert [row for row in values if not any(agrees(x, row) for x in cells[row["system"]])] == []


@pytest.mark.parametrize(
    "values", [(0, 0), (0, 1), (-5, 5), (1e-300, 1e300), (-1e308, 1e308), (None, 1)]
)
@pytest.mark.parametrize("name", ["wibble", "perplexity", "decode_tps"])
def test_extreme_values_give_a_page(name, values):
    systems = {f"s{i}": {name: value, "size_gb": i + 1} for i, value in enumerate((*values, 1))}
    for form in ("md", "text"):
        assert not re.search(r"\b(nan|inf)\b", page(systems, form))
    html = page(systems, "html", "--plot", f"size_gb,{name}")
    if name == "wibble" or values != (0, 0):  # impossible values leave one point, and no chart
        assert_labels_are_readable(html)
