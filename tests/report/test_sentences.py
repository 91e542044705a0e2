"""The answer must stay true whatever the results are."""

from copy import deepcopy
from functools import reduce

import pytest

from wdbc_cli.report import sentences
from wdbc_cli.report.results import Results


@pytest.mark.parametrize(
    ("changes", "said", "unsaid"),
    [
        ({"classify.vs_full.selected.verdict": "non-inferior"}, "diagnoses as well as all 10", "cannot tell"),
        ({"classify.vs_full.selected.verdict": "inconclusive"}, "These data cannot tell", "Within the margin"),
        ({"classify.vs_full.selected.verdict": "inferior"}, "diagnoses worse than", "as well as"),
        ({"classify.routes.full.auc.low": 0.45}, "cannot be told from chance", "as well as"),
        ({"classify.routes.full.auc.value": 0.9}, "full panel scores below", "Caution"),
        ({"classify.margin": 0.01}, "the margin is 0.01", "placeholder"),
        ({"classify.target.supported": True}, "target is supported", "not supported"),
        ({"classify.target.reachable": False}, "too few cases to aim that high", "Caution"),
        ({"classify.vs_cheap.selected.auc.low": -0.01}, "not a clear gain", "clear loss"),
        ({"panel.cheapest_non_inferior": None}, "No searched panel", "The cheapest panel"),
        ({"panel.full.scores.auc.low": 0.4}, "No panel is recommended", "The cheapest panel"),
        ({"panel.reflex.mean_cost": 9.9}, "cannot be met at a saving", "Caution"),
        ({"panel.reflex.aims.sensitivity_is": "missed"}, "clearly misses the aim of 95.0%", "meets the aim of 95"),
    ],
)
def test_the_answer_follows_the_results(wdbc_run, changes, said, unsaid):
    results, metrics = Results(wdbc_run.folder / "artifacts"), deepcopy(wdbc_run.metrics("report"))
    for path, value in changes.items():
        *parents, last = path.split(".")
        reduce(dict.get, parents, metrics)[last] = value
    results.metrics = metrics.get
    answer = " ".join(sentences.answer(results))
    assert said in answer
    assert unsaid not in answer


def test_stages_run_with_different_margins_are_pointed_out(wdbc_run):
    results = Results(wdbc_run.folder / "artifacts")
    assert not sentences.mixed_aims(results)
    records = {stage: results.record(stage) for stage in ("classify", "panel")}
    records["classify"]["settings"]["evaluation.margin"] = 0.3
    results.record = records.get
    assert "evaluation.margin was 0.3 for the cheap panel, but 0.02" in sentences.answer(results)[-1]
