"""Helpers for testing Markdown reports as GitHub would render them."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

# Names that contain Markdown or HTML syntax. Every report must show them as plain text.
AWKWARD = [
    "a|b",
    "a\\|b",
    "*bold* _it_ __x__ ~~s~~",
    "`code` ``x",
    "<script>alert(1)</script>",
    "<!-- x",
    "[link](x) ![image](x) a[b](c) x[^1]",
    "https://example.org www.example.org",
    "me@example.org @team @@x pass@1",
    "&amp; &#60; $x$ #1",
    "- item",
    "1. item",
    "# title",
    "tps[depth=4,fa=1]",
    "é ± 日本語",
]


def rendered(markdown):
    """Renders Markdown with GitHub's extensions and returns the parsed HTML."""
    if not shutil.which("cmark-gfm"):
        pytest.skip("cmark-gfm is not installed")
    extensions = ["table", "strikethrough", "autolink", "tasklist", "footnotes"]
    command = ["cmark-gfm", "--unsafe", *(f for name in extensions for f in ("-e", name))]
    html = subprocess.run(
        command, input=markdown, capture_output=True, encoding="utf-8", check=True
    )
    return ElementTree.fromstring(f"<body>{html.stdout}</body>")
