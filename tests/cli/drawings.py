"""HTML reports and their charts, which are well-formed XML but for the script."""

import re
from xml.etree import ElementTree

from support import reproaudit


def parsed(text):
    text = re.sub(r"<script>\n.*?</script>| xmlns=\S+", "", text, flags=re.S)
    return ElementTree.fromstring(text)


def page(*arguments):
    result = reproaudit(*arguments, "--format", "html")
    assert result.returncode != 2, result.stderr
    return parsed(result.stdout)


def text_of(element):
    return "".join(element.itertext())


def cells(table):
    return [[text_of(cell) for cell in row] for row in table.iter("tr")]


def drawn(group, kind):
    return [part for part in group if kind in part.get("class", "").split()]


def points(path):
    return [(float(x), float(y)) for x, y in re.findall(r"[ML]([\d.]+) ([\d.]+)", path.get("d"))]
