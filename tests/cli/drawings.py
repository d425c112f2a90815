"""Helpers that parse HTML reports and their SVG charts."""

import re
from xml.etree import ElementTree

from support import reproaudit


def parsed(text):
    """Parses HTML or SVG as XML, after removing the script (not valid XML) and namespaces."""
    text = re.sub(r"<script>\n.*?</script>| xmlns=\S+", "", text, flags=re.S)
    return ElementTree.fromstring(text)


def page(*arguments):
    """Runs reproaudit with these arguments and returns its parsed HTML report."""
    result = reproaudit(*arguments, "--format", "html")
    assert result.returncode != 2, result.stderr
    return parsed(result.stdout)


def text_of(element):
    return "".join(element.itertext())


def cells(table):
    return [[text_of(cell) for cell in row] for row in table.iter("tr")]


def drawn(group, css_class):
    """The children of an SVG element that have this CSS class."""
    return [part for part in group if css_class in part.get("class", "").split()]


def points(path):
    """The (x, y) vertices of an SVG path."""
    return [(float(x), float(y)) for x, y in re.findall(r"[ML]([\d.]+) ([\d.]+)", path.get("d"))]
