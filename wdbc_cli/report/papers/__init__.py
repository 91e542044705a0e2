"""The papers' part of the report: the cheap panel's routes, the expander, and Agarap's models."""

from wdbc_cli.report.blocks import Block, Folded, Section
from wdbc_cli.report.papers import expander_text, method_text, model_text, route_sentences, route_tables
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import Table
from wdbc_cli.study.papers.benchmark import BenchmarkResult
from wdbc_cli.study.papers.classification import ClassifyResult
from wdbc_cli.study.papers.expansion_scores import ExpansionResult, OlsResult
from wdbc_cli.study.papers.tuning import TuneResult


def has_papers(results: Results) -> bool:
    return "classify" in results.stages


def pictures(stage: str, results: Results) -> list[Picture]:
    # Matplotlib is slow to import, and a command that only prints has no need of it.
    from wdbc_cli.report.papers import expander_figures, model_figures, route_figures

    by_stage = {
        "tune": expander_figures.tune,
        "oof-expand": expander_figures.oof_expand,
        "compare-ols": expander_figures.compare_ols,
        "classify": route_figures.classify,
        "benchmark": model_figures.benchmark,
        "reproduce": model_figures.reproduce,
    }
    return list(by_stage[stage](results))


def summary(stage: str, results: Results) -> list[str | Table]:
    """What the stage's command shows when it is done."""
    match stage:
        case "tune":
            tuned = results.result(stage, TuneResult)
            return [expander_text.candidates(tuned), expander_text.search_meaning(tuned)]
        case "oof-expand":
            expanded = results.result(stage, ExpansionResult)
            errors = expander_text.feature_errors(expanded, results.names)
            return [errors, expander_text.error_meaning(expanded, results.names)]
        case "compare-ols":
            ols = results.result(stage, OlsResult)
            by_feature = expander_text.features_against_ols(ols, results.names)
            return [by_feature, expander_text.against_ols(ols), expander_text.ols_meaning(ols)]
        case "classify":
            routes = results.result(stage, ClassifyResult)
            return [
                route_tables.at_threshold(routes),
                route_tables.at_half(routes),
                route_tables.from_cheap(routes),
                route_tables.from_full(routes),
                *route_sentences.paragraphs(routes, results),
            ]
        case "benchmark":
            models = results.result(stage, BenchmarkResult)
            return [model_text.scores(models, results.data), model_text.rates(models), model_text.finding(models)]
    return [*model_text.reproduction(results.result(stage, dict))]


def findings(results: Results) -> list[str]:
    """The whole part in a few sentences."""
    if not has_papers(results):
        return []
    routes = results.result("classify", ClassifyResult)
    return [
        route_sentences.against_full(routes, results),
        *route_sentences.use_of_expansion(routes),
        model_text.finding(results.result("benchmark", BenchmarkResult)),
    ]


def methods(results: Results) -> list[str]:
    return method_text.paragraphs(results) if has_papers(results) else []


def sections(results: Results) -> list[Section]:
    if not has_papers(results):
        return []
    return [
        Section("routes", "The papers: getting more from the cheap panel", route_blocks(results)),
        Section("expander", "The papers: predicting the costly columns", expander_blocks(results)),
        Section("classifiers", "The papers: other classifiers", model_blocks(results)),
    ]


def route_blocks(results: Results) -> list[Block]:
    routes = results.result("classify", ClassifyResult)
    figures = {picture.name: picture for picture in pictures("classify", results)}
    scores: list[Block] = [
        route_tables.at_threshold(routes),
        route_tables.from_full(routes),
        route_tables.from_cheap(routes),
        route_tables.two_by_two(routes, results.classes),
        route_tables.predictive(routes, results.params.report.prevalence),
        route_tables.at_half(routes),
        figures["roc"],
        figures["confusion"],
    ]
    risks: list[Block] = [route_tables.calibration(routes)]
    risks += [figures[name] for name in ("calibration", "decision_curve", "risks")]
    return [
        "Lars Bogner proposed predicting the costly measurements from the cheap ones, and diagnosing from both. "
        "Each route below is one way from the cheap panel to a diagnosis, with or without that step. "
        "These are the papers' models, so their scores differ from the cheap panel's own above.",
        *route_sentences.paragraphs(routes, results),
        route_tables.legend(routes),
        figures["route_scores"],
        Folded("Each route's scores", scores),
        Folded("Each route's calibration and net benefit", risks),
        *([Folded("The search for the network classifier", [figures["scan"]])] if "scan" in figures else []),
    ]


def expander_blocks(results: Results) -> list[Block]:
    expanded = results.result("oof-expand", ExpansionResult)
    ols = results.result("compare-ols", OlsResult)
    blocks: list[Block] = [
        expander_text.error_meaning(expanded, results.names),
        expander_text.ols_meaning(ols),
        expander_text.against_ols(ols),
        Folded("Feature by feature", [*pictures("compare-ols", results), *pictures("oof-expand", results)]),
    ]
    if "tune" in results.stages:
        tuned = results.result("tune", TuneResult)
        search: list[Block] = [expander_text.search_meaning(tuned), expander_text.candidates(tuned)]
        blocks.append(Folded("The search for the expander", [*search, *pictures("tune", results)]))
    return blocks


def model_blocks(results: Results) -> list[Block]:
    models = results.result("benchmark", BenchmarkResult)
    return [
        "Abien Fred Agarap compared six algorithms on one split of the Wisconsin data. Here they are scored on the "
        "same folds as everything above, with common baselines beside them.",
        model_text.finding(models),
        model_text.scores(models, results.data),
        Folded("Rates, training and the features", [model_text.rates(models), *pictures("benchmark", results)]),
    ]
