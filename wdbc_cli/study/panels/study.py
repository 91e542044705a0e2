"""The panel study, from a dataset and its folds to the answer."""

import numpy as np

from wdbc_cli.params import Params
from wdbc_cli.study.evaluation.disparities import gaps_of
from wdbc_cli.study.evaluation.folds import Nested, nested_splits
from wdbc_cli.study.evaluation.sample_size import ScoredPanel, sample_size_of
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.evaluation.subgroups import subgroups_of
from wdbc_cli.study.panels.costs import Panel, columns_of
from wdbc_cli.study.panels.formulas import formulas_of
from wdbc_cli.study.panels.gaps import availability, informative_gaps
from wdbc_cli.study.panels.points import points_result
from wdbc_cli.study.panels.procedure import PanelOutcome, Procedure
from wdbc_cli.study.panels.reflex import protocol_result
from wdbc_cli.study.panels.results import PanelResult, SavedPanel
from wdbc_cli.study.panels.scorecard import learn_scorecards
from wdbc_cli.study.panels.scoring import gathered
from wdbc_cli.study.panels.settings import settings_for
from wdbc_cli.study.panels.sites import site_study
from wdbc_cli.study.panels.verdict import PanelScorer, is_good_enough, promising, with_beaten_marked
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset


def study_panels(data: Dataset, folds: np.ndarray, params: Params, shortcuts: Shortcuts) -> PanelResult:
    settings = settings_for(data, params)
    splits = nested_splits(data, folds, params.panel.folds, params.seed)
    procedure = Procedure(data, settings, shortcuts, params.seed)
    budgets = procedure.budgets(splits.final)
    outcomes = Nested.of(procedure.run("panels", list(splits), budgets))

    fixed = {name: Nested.of(each.fixed[name] for each in outcomes) for name in settings.fixed}
    searched = [Nested.of(each.frontier[index] for each in outcomes) for index in range(len(budgets))]
    evaluator = FoldEvaluator(data.labels, data.patients, folds)
    scorer = PanelScorer(data, evaluator, splits.outer, params.evaluation, fixed["full"])
    *smaller, full = with_beaten_marked([scorer.point(each) for each in (*searched, fixed["full"])])
    frontier = (*smaller, full) if full.cost <= settings.budget else tuple(smaller)
    place = next((index for index, point in enumerate(smaller) if is_good_enough(point)), len(smaller))
    recommended = [*smaller, full][place]
    fixed["recommended"] = [*searched, fixed["full"]][place]
    named = {
        name: scorer.beside_frontier(scorer.point(fixed[name]), frontier) for name in settings.fixed if name != "full"
    }
    panels = {**named, "recommended": recommended, "full": full}

    protocol = outcomes.final.protocol
    assert protocol is not None
    by_tolerance = {
        tolerance: gathered(evaluator, splits.outer, [each.by_tolerance[tolerance] for each in outcomes.outer])
        for tolerance in outcomes.final.by_tolerance
    }
    reflex = protocol_result(scorer, settings, protocol, by_tolerance)
    by_model = {"recommended": recommended.predictions, "full": full.predictions, "reflex": reflex.predictions}
    cards = learn_scorecards(data, splits, fixed["recommended"], settings.aim)
    return PanelResult(
        frontier=frontier,
        recommended=recommended,
        promising=promising(smaller, recommended, params.evaluation.margin),
        cheapest_non_inferior=next((point for point in smaller if point.verdict == "non-inferior"), None),
        cheap=named.get("cheap"),
        full=full,
        named={name: named[name] for name in params.panel.named},
        comparisons=tuple(scorer.comparison(pair, panels) for pair in params.panel.compare),
        reflex=reflex,
        measured=availability(data),
        informative_gaps=informative_gaps(data),
        panels_tried=outcomes.final.panels_tried,
        learner=params.panel.learner,
        margin=params.evaluation.margin,
        specificity_margin=params.evaluation.specificity_margin,
        budget=params.panel.budget,
        points=points_result(
            data, evaluator, splits.outer, cards=cards, recommended=recommended.predictions, params=params.evaluation
        ),
        subgroups=subgroups_of(data, evaluator, by_model),
        subgroup_gaps=gaps_of(data.subgroups, evaluator, by_model),
        sites=site_study(procedure, [*budgets, None][place], params.panel.folds),
        sample_size=sample_size_of(
            evaluator,
            ScoredPanel(parameters_of(data, fixed["recommended"].final.panel), recommended.predictions.logits),
            ScoredPanel(parameters_of(data, fixed["full"].final.panel), full.predictions.logits),
            params=params.evaluation,
        ),
        formulas=formulas_of(data, evaluator, splits, [each.map(panel_of) for each in (*searched, *fixed.values())]),
        evaluator=evaluator,
        saved={name: saved_panel(each.final) for name, each in fixed.items()}
        | {"reflex": SavedPanel(protocol.protocol)},
    )


def parameters_of(data: Dataset, panel: Panel) -> int:
    """Of a plain logistic model: one for a number, and one for each level but the first."""
    return sum(max(len(data.columns[column].levels) - 1, 1) for column in columns_of(data, panel))


def panel_of(outcome: PanelOutcome) -> Panel:
    return outcome.panel


def saved_panel(outcome: PanelOutcome) -> SavedPanel:
    assert outcome.protocol is not None
    return SavedPanel(outcome.protocol, outcome.rule_in)
