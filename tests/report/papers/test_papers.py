"""The papers' sentences follow the results, and their stages speak the user's names."""

from dataclasses import replace

import numpy as np
import pytest

from wdbc_cli.params import Params
from wdbc_cli.report import papers
from wdbc_cli.report.names import Names
from wdbc_cli.report.papers import expander_text, model_text, route_sentences
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import Table
from wdbc_cli.study.evaluation.intervals import UNKNOWN, Estimate, standing, verdict
from wdbc_cli.study.papers.benchmark import BenchmarkResult
from wdbc_cli.study.papers.classification import ClassifyResult
from wdbc_cli.study.papers.expansion_scores import ExpansionResult, MeanError, OlsResult

STAGES = ("preprocess", "tune", "oof-expand", "compare-ols", "classify", "benchmark")


@pytest.fixture(scope="module")
def results(wdbc_run):
    return Results(wdbc_run.folder / "artifacts", stages=STAGES)


@pytest.fixture(scope="module")
def routes(results):
    return results.result("classify", ClassifyResult)


@pytest.mark.parametrize("stage", ["tune", "oof-expand", "compare-ols"])
def test_an_expander_stage_ends_on_what_its_error_means(results, stage):
    metrics = results.metrics(stage)
    mse = metrics["ffnn"]["mse"]["value"] if stage == "compare-ols" else metrics["mse"]
    assert 0.98 < metrics["mse_of_mean"] < 1.2  # The test rows vary a little more about the training mean
    assert f"about {1 - mse / metrics['mse_of_mean']:.0%} of how" in papers.summary(stage, results)[-1]


def test_an_error_above_that_of_the_mean_explains_nothing(results):
    worse = replace(results.result("oof-expand", ExpansionResult), mse=0.9, mse_of_mean=0.89, features=())
    assert "explain none of" in expander_text.error_meaning(worse, Names())


@pytest.mark.parametrize(
    ("difference", "said"),
    [
        (Estimate(-0.1, -0.2, -0.01), "clearly better than"),
        (Estimate(-0.1, -0.2, 0.01), "neither clearly better nor worse"),
        (Estimate(0.1, 0.01, 0.2), "clearly worse than"),
        (UNKNOWN, "too few known values"),
    ],
)
def test_the_network_is_called_better_only_when_the_interval_says_so(results, difference, said):
    result = replace(results.result("compare-ols", OlsResult), difference=MeanError(difference))
    assert said in expander_text.ols_meaning(result)


@pytest.mark.parametrize(
    ("difference", "said"),
    [
        (Estimate(-0.01, -0.015, -0.005), "which is within the margin"),
        (Estimate(-0.01, -0.03, 0.01), "cannot tell"),
        (Estimate(-0.05, -0.07, -0.03), "clearly worse"),
    ],
)
def test_the_cheap_panels_sentence_follows_its_verdict(results, routes, difference, said):
    against = replace(routes.vs_full["selected"], auc=difference, verdict=verdict(difference, routes.margin))
    assert said in route_sentences.against_full(replace(routes, vs_full={"selected": against}), results)


@pytest.mark.parametrize(
    ("sensitivity", "said"),
    [
        (Estimate(0.957, 0.909, 0.98), "meets the aim"),
        (Estimate(0.94, 0.9, 0.97), "a little short of"),
        (Estimate(0.85, 0.8, 0.9), "clearly misses"),
    ],
)
def test_one_standard_decides_whether_the_sensitivity_meets_its_aim(routes, sensitivity, said):
    selected = replace(routes.selected, at_threshold=replace(routes.selected.at_threshold, sensitivity=sensitivity))
    target = replace(routes.target, sensitivity_is=standing(sensitivity, 0.95), supported=False)
    sentence = route_sentences.operating_point(replace(routes, selected=selected, target=target), ("well", "ill"))
    assert said in sentence
    assert "support" not in sentence


@pytest.mark.parametrize(("tied", "said"), [(9, "no other is"), (8, "1 of the other 9 is"), (0, "each other is")])
def test_the_benchmarks_sentence_counts_the_models_that_are_clearly_worse(results, tied, said):
    result = results.result("benchmark", BenchmarkResult)
    assert said in model_text.finding(replace(result, tied_with_best=list(result.vs_best)[:tied]))


def test_the_users_names_replace_the_tables(results):
    names = {"perimeter_mean": "Mean girth", "radius": "Nuclear size", "diagnosis": {"levels": {"malignant": "Cancer"}}}
    named = replace(results, params=Params(data={"names": names}))
    for stage, name, own in [
        ("oof-expand", "Mean girth", "perimeter_mean"),
        ("compare-ols", "Mean girth", "perimeter_mean"),
        ("classify", "Nuclear size", "radius"),
        ("classify", "Cancer", "malignant"),
    ]:
        text = str([block.rows if isinstance(block, Table) else block for block in papers.summary(stage, named)])
        assert name in text
        assert own not in text


def test_a_study_without_the_papers_says_nothing_of_them(results):
    without = replace(results, stages=("preprocess", "panel"))
    assert papers.sections(without) == papers.methods(without) == papers.findings(without) == []


def test_patients_with_no_call_are_counted_aloud(routes):
    made = routes.predictions["selected"]
    no_call = np.zeros_like(made.no_call)
    assert "called wrongly" not in route_sentences.operating_point(routes, ("well", "ill"))
    no_call[:, :7] = True
    with_gaps = replace(routes, predictions={"selected": replace(made, no_call=no_call)})
    assert "7 patients, count as called wrongly" in route_sentences.operating_point(with_gaps, ("well", "ill"))
