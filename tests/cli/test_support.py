"""The check that judge() makes on every verdict: no template placeholder is left unfilled."""

import pytest

from support import assert_placeholders_are_filled, write

FILLED = {"reason": "Done.", "next_step": "Nothing.", "findings": [{"message": "a.json failed."}]}


@pytest.mark.parametrize(
    "unfilled",
    [
        {"reason": "{run} failed."},
        {"next_step": "Repeat {run}."},
        {"findings": [{"message": "{run} failed."}]},
    ],
)
def test_a_placeholder_is_an_error_unless_it_came_from_the_input(unfilled):
    verdict = FILLED | unfilled
    with pytest.raises(AssertionError, match=r"\{run\} is unfilled"):
        assert_placeholders_are_filled(verdict, ["audit", write("a.json", {"score": 1})])
    assert_placeholders_are_filled(verdict, ["audit", write("a.json", {"{run}": 1})])
    assert_placeholders_are_filled(verdict, ["audit", "{run}.json"])
