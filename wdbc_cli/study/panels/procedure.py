"""The whole procedure on one split: search, fit, set the thresholds, learn the protocol, and predict the test rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from wdbc_cli import workers
from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.evaluation.predictions import Predictions
from wdbc_cli.study.evaluation.thresholds import rule_in_threshold
from wdbc_cli.study.learners.inputs import Inputs, inputs_for
from wdbc_cli.study.learners.learner import Fitted, Job
from wdbc_cli.study.panels.costs import Panel, columns_of, cost_of, full_panel
from wdbc_cli.study.panels.protocol import Protocol
from wdbc_cli.study.panels.scoring import held_out_predictions, scores_to_cut
from wdbc_cli.study.panels.search import Budget, Search
from wdbc_cli.study.panels.settings import Settings
from wdbc_cli.study.panels.steps import LearnedProtocol, Link, StepLearner
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset

SEARCH_ROWS = 2000
OTHER_TOLERANCES = (0.0, 0.01, 0.02, 0.05, 0.1)  # For the curve of cost against what is lost
# With fewer patients of the smaller class than this for each measurement, choosing a panel flatters its inner scores,
# and so misplaces its threshold. The search is then repeated without each inner fold.
PATIENTS_PER_MEASUREMENT = 5


@dataclass(frozen=True)
class Choice:
    """A panel, and what the same search chose without each inner fold, if it was repeated."""

    panel: Panel
    inner: tuple[Panel, ...] = ()


@dataclass(frozen=True, eq=False)
class PanelOutcome:
    panel: Panel
    threshold: float
    rule_in: float | None
    predictions: Predictions  # Of the test rows
    inner: np.ndarray  # The training rows' log odds, out of fold
    protocol: Protocol | None  # Kept only where there are no test rows: in the split whose models are saved


@dataclass(frozen=True, eq=False)
class SplitOutcome:
    frontier: list[PanelOutcome]  # One for each budget
    fixed: dict[str, PanelOutcome]
    by_tolerance: dict[float, Predictions]  # The protocol's
    protocol: LearnedProtocol | None  # As in `PanelOutcome`
    panels_tried: int


@dataclass(frozen=True, eq=False)
class Procedure:
    """Runs the whole procedure on any splits of a dataset."""

    data: Dataset
    settings: Settings
    shortcuts: Shortcuts
    seed: int

    def sample(self, split: Split) -> Split:
        return self.shortcuts.sample(split, self.data.labels, SEARCH_ROWS, "panels are ranked on", self.seed)

    def budgets(self, split: Split) -> list[Budget]:
        return workers.run("frontier", [partial(frontier_budgets, self.data, self.sample(split), self.settings)])[0]

    def run(self, name: str, splits: Sequence[Split], budgets: Sequence[Budget]) -> list[SplitOutcome]:
        task = partial(run_procedure, self.data, settings=self.settings, budgets=budgets)
        return workers.run(name, [partial(task, split, sample=self.sample(split)) for split in splits])


def frontier_budgets(data: Dataset, sample: Split, settings: Settings) -> list[Budget]:
    """The costs, below that of the full panel, at which the search on these rows improves."""
    budgets = Search(data, inputs_for(data, sample, data.every), Inputs.WHOLE, settings).budgets()
    full_cost = cost_of(data, full_panel(data))
    return [budget for budget in budgets if budget.cost < full_cost]


def run_procedure(
    data: Dataset, split: Split, *, sample: Split, settings: Settings, budgets: Sequence[Budget]
) -> SplitOutcome:
    """`sample` is the split that panels are ranked on: the same one, or some of its training rows."""
    inputs = inputs_for(data, sample, data.every)
    search = Search(data, inputs, Inputs.WHOLE, settings)
    smaller_class = np.bincount(data.labels[split.train], data.weights[split.train]).min()
    is_wide = smaller_class < PATIENTS_PER_MEASUREMENT * len(data.measurements)
    repeats = [Search(data, inputs, fold, settings) for fold in range(len(split.in_training())) if is_wide]

    def choice(panel: Panel, choose: Callable[[Search], Panel]) -> Choice:
        inner = tuple(map(choose, repeats))
        return Choice(panel, inner if set(inner) - {panel} else ())

    def link(panel: Panel) -> Choice:
        return choice(panel, lambda other: other.in_order_within(settings.first, cost_of(data, panel)))

    def point(budget: Budget) -> Choice:
        return choice(search.best_within(budget), lambda other: other.best_within(budget))

    full = Choice(full_panel(data))
    fixed = {name: Choice(panel) for name, panel in settings.fixed.items()}
    frontier = [point(budget) for budget in budgets]
    chain = [Choice(panel) for panel in settings.order] or [link(panel) for panel in search.chain()]
    if not settings.order and cost_of(data, full.panel) <= settings.budget:
        chain = [*(each for each in chain if each.panel != full.panel), full]
    given = [*fixed.values(), *(chain if settings.order else [])]
    fitted = fit_all(data, split, settings, given=given, searched=frontier + chain)

    links = {each: Link(each.panel, fitted[each]) for each in (*chain, full)}
    learner = StepLearner(data, split, settings, chain=[links[each] for each in chain], reference=links[full])
    tolerances = sorted({settings.tolerance, *OTHER_TOLERANCES})
    protocols = dict(zip(tolerances, learner.learn(tolerances), strict=True))
    scored = {each: outcome(data, split, settings, each.panel, fitted[each]) for each in {*frontier, *fixed.values()}}
    return SplitOutcome(
        frontier=[scored[each] for each in frontier],
        fixed={name: scored[each] for name, each in fixed.items()},
        by_tolerance={
            key: held_out_predictions(data, split, each.protocol, each.panels) for key, each in protocols.items()
        },
        protocol=None if len(split.test) else protocols[settings.tolerance],
        panels_tried=len(search.tried),
    )


def fit_all(
    data: Dataset, split: Split, settings: Settings, *, given: list[Choice], searched: list[Choice]
) -> dict[Choice, Fitted]:
    """Each distinct panel once, whether it serves the frontier, the protocol or a name."""
    choices = list(dict.fromkeys(given + searched))
    jobs = [
        Job(
            split,
            columns_of(data, each.panel),
            searched=each not in given,
            inner_columns=tuple(columns_of(data, panel) for panel in each.inner),
        )
        for each in choices
    ]
    return dict(zip(choices, settings.learner.fit(data, jobs), strict=True))


def outcome(data: Dataset, split: Split, settings: Settings, panel: Panel, fitted: Fitted) -> PanelOutcome:
    training = scores_to_cut(data, split, fitted), data.labels[split.train], data.patients[split.train]
    threshold = settings.aim.threshold(*training)
    rule_in = max(threshold, rule_in_threshold(settings.rule_in, *training)) if settings.rule_in else None
    protocol = Protocol.single(fitted.predictor, threshold)
    predictions = held_out_predictions(data, split, protocol, [panel])
    return PanelOutcome(panel, threshold, rule_in, predictions, fitted.inner, None if len(split.test) else protocol)
