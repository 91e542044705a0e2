"""What each command shows when it is done: tables and sentences."""

from wdbc_cli.report import data_tables, route_tables, sentences, words
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import Table


def summary(stage: str, results: Results) -> list[str | Table]:
    match stage:
        case "preprocess":
            return [data_tables.flow(results), data_tables.roles(results.data), data_tables.missing(results)]
        case "tune":
            return [data_tables.tuning(results)]
        case "oof-expand":
            return [data_tables.feature_errors(results)]
        case "compare-ols":
            return [
                data_tables.features_against_ols(results),
                data_tables.against_ols(results),
                *sentences.expansion(results),
            ]
        case "classify":
            differences = (route_tables.differences(results, reference) for reference in ("cheap", "full"))
            said = [
                *sentences.cheap_verdict(results),
                *sentences.operating_point(results),
                *sentences.route_gains(results),
            ]
            return [route_tables.at_threshold(results), route_tables.at_half(results), *differences, *said]
        case "benchmark":
            return [
                data_tables.benchmark(results),
                data_tables.benchmark_details(results),
                *sentences.benchmark(results),
            ]
        case "panel":
            said = [
                *sentences.best_panel(results),
                *sentences.cheap_standing(results),
                *sentences.reflex_policy(results),
            ]
            return [route_tables.frontier(results), route_tables.reflex(results), *said]
        case "reproduce":
            return [*data_tables.reproduction(results)]
    return [
        route_tables.at_threshold(results),
        route_tables.frontier(results),
        *sentences.answer(results),
        words.DISCLAIMER,
    ]
