"""The real Inspect AI, with its mock model. The expected values come from Inspect's own API."""

import pytest

from support import gate, imported

inspect_ai = pytest.importorskip("inspect_ai")
from inspect_ai.dataset import Sample  # noqa: E402
from inspect_ai.model import ModelOutput  # noqa: E402
from inspect_ai.scorer import includes, match  # noqa: E402
from inspect_ai.solver import solver  # noqa: E402

QUESTIONS = 40


@solver
def answer(right, errors):
    async def solve(state, _):
        if state.sample_id <= errors:
            raise RuntimeError("request timed out")
        is_right = state.sample_id + state.epoch <= right
        state.output = ModelOutput.from_content("mockllm/model", "yes" if is_right else "no")
        return state

    return solve


def evaluate(right, errors=0, **options):
    dataset = [Sample(input=f"Question {i}", target="yes") for i in range(QUESTIONS)]
    task = inspect_ai.Task(
        dataset, solver=answer(right, errors), scorer=[match(), includes()], name="quiz"
    )
    (log,) = inspect_ai.eval(task, model="mockllm/model", log_dir="logs", display="none", **options)
    return log


@pytest.mark.parametrize("log_format", ["eval", "json"])
@pytest.mark.parametrize("options", [{}, {"epochs": 3}, {"log_samples": False}], ids=str)
def test_scores_and_items_equal_those_of_inspect(log_format, options):
    good, bad = (evaluate(right, log_format=log_format, **options) for right in (36, 12))
    record = imported(good.location)
    for score, reduction in zip(good.results.scores, good.reductions, strict=True):
        assert record["results"]["quiz"][score.name]["accuracy"] == score.metrics["accuracy"].value
        items = record["quantities"][f"quiz.{score.name}.accuracy"]["items"]
        assert items == pytest.approx({str(s.sample_id): s.value for s in reduction.samples})
    assert gate(good.location, bad.location)["decision"] == "regression"
    assert gate(bad.location, good.location)["decision"] == "pass"


@pytest.mark.parametrize("fail_on_error", [False, True])
def test_samples_with_an_error_stop_a_pass(fail_on_error):
    base, head = evaluate(12), evaluate(36, errors=3, fail_on_error=fail_on_error)
    assert gate(base.location, head.location)["decision"] == "incomplete"
    allowed = gate(base.location, head.location, "--max-failed", "10%")
    assert allowed["decision"] == ("incomplete" if fail_on_error else "pass")
