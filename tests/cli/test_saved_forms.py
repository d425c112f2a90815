"""Variations in how a file was saved do not change its results, and damaged files are refused."""

import json
import re

import pytest

from producers import read, reasons
from support import imported, refusal, reproaudit, write

CSV = "model,tg_tps,wall_ms\na,50.25,1204.5\nb,12.5,804.125\n"
MARKDOWN = (
    "| model | tg_tps | wall_ms |\n|--|--|--|\n| a | 50.25 | 1204.5 |\n| b | 12.5 | 804.125 |\n"
)
ROWS = [
    {"model": "a", "tg_tps": 50.25, "wall_ms": 1204.5},
    {"model": "b", "tg_tps": 12.5, "wall_ms": 804.125},
]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
DOCUMENT = json.dumps(ROWS, indent=2) + "\n"
RESULTS = {
    f"{key}[model={row['model']}]": row[key] for row in ROWS for key in ("tg_tps", "wall_ms")
}
LOG = 'init: found 2 devices, "fast" ones\n[INFO] {% for x in y %}\n[3/4] linking, 2 left\n'
SYNTAXES = ["csv", "md", "jsonl", "json"]
EUROPEAN = CSV.replace(",", ";").replace(".", ",")

ANY_SYNTAX = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last line end": str.rstrip,
    "empty lines": lambda text: "\n" + text.replace("\nb", "\n\n  \nb") + "\n\n",
    "colours": lambda text: re.sub(r"(?m)^(.+)$", "\x1b[1;32m\\1\x1b[0m", text),
    "fence": lambda text: f"Here it is:\n\n```\n{text}```\n",
    "log": lambda text: LOG + text + "main: done, 2 tests\n",
}


@pytest.mark.parametrize("change", ANY_SYNTAX)
@pytest.mark.parametrize("text", [CSV, MARKDOWN, LINES, DOCUMENT], ids=SYNTAXES)
def test_line_ends_and_surrounding_text_do_not_change_the_results(text, change):
    record = read(ANY_SYNTAX[change](text))
    assert (record["results"], reasons(record)) == (RESULTS, "")


TABLES = {
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "decimal commas in quotes": re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', CSV),
    "decimal commas in Markdown": MARKDOWN.replace(".", ","),
    "thousands": CSV.replace("1204.5", '"1,204.5"'),
    "thousands points": EUROPEAN.replace("1204", "1.204"),
    "thousands spaces": EUROPEAN.replace("1204", "1\u00a0204"),
    "header in words": CSV.replace("model,tg_tps,wall_ms", " Model , TG  TPS,Wall ms"),
    "title": "Speed report,,\n,,\n# by a, b, c\n" + CSV + ",,\n",
    "group names": "Details,Values,\n" + CSV,
    "separator line": "sep=;\n" + CSV.replace(",", ";"),
    "empty last column": CSV.replace("\n", ",\n"),
    "header again": CSV.replace("b,", "\ufeffmodel,tg_tps,wall_ms\nb,"),
    "second table": CSV.partition("b,")[0] + "\nmodel,wall_ms,tg_tps\nb,804.125,12.5\n",
    "log between rows": CSV.replace("b,", "load: done\nb,"),
    "commas in notes": 'model,tg_tps,wall_ms,notes\na,50.25,1204.5,5" disk, hot\nb,12.5,804.125,\n',
    "bold": MARKDOWN.replace("50.25", "**50.25**").replace("| a |", "| `a` |"),
    "no outer pipes": re.sub(r"(?m)^\||\|$", "", MARKDOWN),
    "numbers as text": re.sub(r"(\d+\.\d+)", r'"\1"', LINES),
    "appended documents": "".join(json.dumps(row, indent=1) + "\n" for row in ROWS),
}


@pytest.mark.parametrize("form", TABLES)
def test_dialects_read_the_same(form):
    assert read(TABLES[form])["results"] == RESULTS


def test_one_column_is_a_table():
    assert read("tps\n10,5\n11,5\n")["results"] == {"tps": 11}


def test_a_comma_that_could_be_decimal_or_thousands_is_not_guessed():
    path = write("r.csv", "model;tps\na;1,234\n")
    assert 'line 2: tps: "1,234" could be 1234 or 1.234' in refusal("import", path)
    assert imported(path, "--decimal", "comma")["results"] == {"tps": 1.234}
    assert imported(path, "--decimal", "point")["results"] == {"tps": 1234}
    assert "point or comma" in refusal("import", path, "--decimal", "dot")


def test_a_list_in_quotes_is_not_a_decimal_number():
    record = read('cards,tps\n"0,1",10.5\n"0,2",11.5\n')
    assert record["results"] == {"tps[cards=0,1]": 10.5, "tps[cards=0,2]": 11.5}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DOCUMENT[:-2], "cut short"),
        ("[\n", "cut short"),
        (LINES[:-5], "line 2"),
        (LINES[12:] + LINES, "line 1: not valid JSON: this is only a part"),
        (LINES + "loading..." + LINES, "line 3: not valid JSON: this is only a part"),
        (LINES + "{'model': 'c'}\n", "double quotes"),
        (CSV + "c,3.5", "line 4: has 2 of the header's 3 cells"),
        (CSV.replace("b,", "c\nb,"), "line 3: has 1 of"),
        ('{"wall_s": 5}\n' + CSV, "both JSON and a CSV table"),
        (CSV + "c", "line 4: has 1 of"),
        (CSV + 'c,1,"2', "line 4: a quote is never closed"),
        (CSV + "c,1,5,2,5\n", "line 4: cell 4 has no column name"),
        (CSV + "model,tg_tps,wall_ms\n", "line 4: the table has a header but no rows"),
        ("model,tps\n", "header but no rows"),
        ("a,1.5\nb,2.5\n", "no table with a header"),
        ("model,TPS,tps\na,1,2\n", 'two columns are named "tps"'),
        (MARKDOWN + "| c | 1 | 2", "line 5: the row has no closing |"),
        ("[1, 2]\n", "contains no results"),
    ],
)
def test_damage_is_refused_with_its_place(text, cause):
    assert cause in refusal("import", write("damaged", text))


@pytest.mark.parametrize("text", [CSV, MARKDOWN, LINES, DOCUMENT], ids=SYNTAXES)
def test_a_crash_after_the_data_is_a_failure(text):
    assert "Segmentation fault" in reasons(read(text + "Segmentation fault (core dumped)\n"))


def test_large_json_lines_are_read_to_their_end():
    line = json.dumps({"notes": "é" * 500, "tps": 10.5}, ensure_ascii=False) + "\r\n"
    text = line * 2999 + line.replace("10.5", "3010.5")
    assert json.loads(reproaudit("import", "-", stdin=text).stdout)["results"] == pytest.approx(
        {"tps": 11.5}
    )
    path = write("wide.jsonl", b"\xfe\xff" + text.encode("utf-16-be"))
    assert len(imported(path, "--encoding", "UTF-16")["rounds"]) == 3000
    assert "line 3000" in refusal("import", "-", stdin=text[:-4])


def test_a_file_past_the_limit_is_refused_without_reading_it_all():
    path = write("huge.log", "a line of a log\n" * 1_200_000)
    with path.open("r+b") as file:
        file.truncate(1 << 30)  # reading the added NUL bytes would give a different error
    assert "limit of 256 MiB" in refusal("import", path)


def test_a_row_with_too_many_labels_is_refused():
    row = {f"label{i}": "x" for i in range(1001)} | {"tps": 1}
    assert "limit of 1000" in refusal("import", write("r.json", [row]))
