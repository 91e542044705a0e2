"""Leaving each site out in turn: how the models do at a centre that had no part in making them."""

from dataclasses import fields, replace

import numpy as np

from wdbc_cli.study.evaluation.disparities import gaps_of, rows_by_level
from wdbc_cli.study.evaluation.folds import FEWEST_PATIENTS, Split, make_split
from wdbc_cli.study.evaluation.predictions import Predictions
from wdbc_cli.study.evaluation.scores import Evaluator
from wdbc_cli.study.evaluation.subgroups import Sites, levels_of, subgroup
from wdbc_cli.study.panels.procedure import Procedure, SplitOutcome
from wdbc_cli.study.panels.search import Budget
from wdbc_cli.tables.dataset import Dataset, Grouping

MOST_ROUNDS = 10


def site_study(procedure: Procedure, budget: Budget | None, inner_folds: int) -> Sites | None:
    """Each round searches for its own panel within `budget`, which is the recommended one's; None is the full panel."""
    data = procedure.data
    settings = procedure.settings
    if data.site is None:
        return None
    fewest = max(FEWEST_PATIENTS, inner_folds, settings.aim.fewest_cases)
    splits = site_splits(data, data.site, fewest=fewest, inner_folds=inner_folds, seed=procedure.seed)
    if not splits:
        return Sites(data.site.name, {}, None, rounds=0, not_scored=tuple(rows_by_level(data.site)), gaps=())
    only_full = replace(settings, fixed={"full": settings.fixed["full"]}, rule_in=None)
    outcomes = replace(procedure, settings=only_full).run("sites", splits, [] if budget is None else [budget])

    tested = [predictions_by_model(outcome, settings.tolerance) for outcome in outcomes]
    predictions = {model: joined([each[model] for each in tested]) for model in tested[0]}
    rows = np.concatenate([split.test for split in splits])
    evaluator = Evaluator(data.labels[rows], data.patients[rows])
    scored = replace(data.site, codes=data.site.codes[rows])
    by_site = levels_of(scored, evaluator, predictions)
    return Sites(
        column=data.site.name,
        by_site=by_site,
        pooled=subgroup(evaluator, predictions, np.ones(len(rows), bool)),
        rounds=len(splits),
        not_scored=tuple(name for name in rows_by_level(data.site) if name not in by_site),
        gaps=gaps_of([scored], evaluator, predictions),
    )


def site_splits(data: Dataset, site: Grouping, *, fewest: int, inner_folds: int, seed: int) -> list[Split]:
    """Those that leave `fewest` patients of each class to learn from. Rows of no known site are only learned from."""
    splits = []
    for number, is_test in enumerate(rounds_of(site), start=1):
        left_out = np.isin(data.patients, data.patients[is_test])  # With a patient's visits to other sites
        if all(len(np.unique(data.patients[~left_out & (data.labels == label)])) >= fewest for label in (0, 1)):
            split = make_split(data, f"site {number}", left_out, inner_folds, seed)
            splits.append(replace(split, test=np.flatnonzero(is_test)))
    return splits


def rounds_of(site: Grouping) -> list[np.ndarray]:
    """The rows that each round leaves out. Sites go, largest first, to whichever round has the fewest rows so far."""
    sites = sorted(rows_by_level(site).values(), key=np.count_nonzero, reverse=True)
    rounds = sites[:MOST_ROUNDS]
    for rows in sites[MOST_ROUNDS:]:
        smallest = min(rounds, key=np.count_nonzero)
        smallest |= rows
    return rounds


def predictions_by_model(outcome: SplitOutcome, tolerance: float) -> dict[str, Predictions]:
    full = outcome.fixed["full"]
    recommended = outcome.frontier[0] if outcome.frontier else full
    return {"recommended": recommended.predictions, "full": full.predictions, "reflex": outcome.by_tolerance[tolerance]}


def joined(parts: list[Predictions]) -> Predictions:
    names = [each.name for each in fields(Predictions)]
    return Predictions(**{name: np.hstack([getattr(part, name) for part in parts]) for name in names})
