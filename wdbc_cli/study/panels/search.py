"""The search for the best panel of measurements at each cost, made inside each split's training rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from math import comb, inf

import numpy as np

from wdbc_cli import workers
from wdbc_cli.errors import InputError, suggestion
from wdbc_cli.params import PanelParams
from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.learners.encoding import encoder_for
from wdbc_cli.study.logistic import fit_logistic, log_loss, with_intercept
from wdbc_cli.study.papers.routes import Fitted, fit_logistic_route
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset
from wdbc_cli.tables.names import match

Panel = frozenset[int]  # Indices of measurements

# For ranking panels. A firm penalty keeps the ranking of near-equal panels steady from fold to fold; those that win
# are fitted again with their penalty tuned.
SEARCH_PENALTY = 10.0
LEAST_GAIN = 0.005  # A dearer panel must lower the loss by this share; less than that is mostly noise
SEARCH_ROWS = 2000
GREEDY_STEPS = 12
BATCH_VALUES = 400_000


def cost_of(data: Dataset, panel: Panel) -> float:
    return round(sum(data.measurements[index].cost for index in sorted(panel)), 9)


def columns_of(data: Dataset, panel: Panel) -> list[int]:
    return sorted(column for index in panel for column in data.measurements[index].columns)


def names_of(data: Dataset, panel: Panel) -> list[str]:
    return [data.measurements[index].name for index in sorted(panel)]


def full_panel(data: Dataset) -> Panel:
    return frozenset(range(len(data.measurements)))


def cheap_panel(data: Dataset) -> Panel:
    return frozenset(index for index, each in enumerate(data.measurements) if data.is_cheap(each))


def panel_named(data: Dataset, names: Iterable[str], key: str) -> Panel:
    """A column's name stands for its measurement."""
    known = {data.columns[c].name: index for index, each in enumerate(data.measurements) for c in each.columns}
    known |= {each.name: index for index, each in enumerate(data.measurements)}
    panel = set()
    for name in names:
        if (found := match(name, known)) is None:
            raise InputError(
                f'{key} names "{name}", which is not a measurement of this table.{suggestion(name, known)}'
            )
        panel.add(known[found])
    return frozenset(panel)


class Search:
    """The inner log loss of panels, in one split."""

    def __init__(self, data: Dataset, split: Split, params: PanelParams) -> None:
        self.data, self.params, self.split = data, params, split
        self.required = panel_named(data, params.require, "panel.require")
        self.losses: dict[Panel, float] = {}
        encoder = encoder_for(data, split.train, data.every)
        self.X = with_intercept(encoder(data.values[split.train])).astype(np.float32)
        self.y = data.labels[split.train].astype(np.float32)
        self.features = [np.flatnonzero(np.isin(encoder.sources, each.columns)).tolist() for each in data.measurements]

    def allowed(self, panel: Panel) -> bool:
        budget = inf if self.params.budget is None else self.params.budget
        return 0 < len(panel) <= (self.params.max_size or inf) and cost_of(self.data, panel) <= budget

    def score(self, panels: Iterable[Panel]) -> list[Panel]:
        """Score those that are allowed, in batches with equally many features, and return them."""
        allowed, by_width = [panel for panel in panels if self.allowed(panel)], defaultdict(list)
        for panel in allowed:
            if panel not in self.losses:
                rows = [feature for index in sorted(panel) for feature in self.features[index]]
                by_width[len(rows) + 1].append((panel, [*rows, -1]))
        for width, members in by_width.items():
            size = max(1, BATCH_VALUES // (width * len(self.y)))
            for start in range(0, len(members), size):
                batch, features = zip(*members[start : start + size], strict=True)
                self.losses.update(zip(batch, self.inner_loss(self.X[np.array(features)]).tolist(), strict=True))
        return allowed

    def inner_loss(self, X: np.ndarray) -> np.ndarray:
        """Each fold starts from the last one's answer. The problem is convex, so that saves steps and ends alike."""
        beta, total = None, np.zeros(len(X))
        for kept in self.split.in_training().astype(bool):
            y, held_out = self.y[kept], X.compress(~kept, axis=2)
            beta = fit_logistic(X.compress(kept, axis=2), y, np.ones_like(y)[None], SEARCH_PENALTY, beta, tol=0.05)
            total += log_loss((beta[:, None] @ held_out)[:, 0], self.y[~kept]).sum(axis=1)
        return total / len(self.y)

    def run(self) -> None:
        """Every panel of each size, while that is feasible; beyond it, greedy additions."""
        optional = sorted(full_panel(self.data) - self.required)
        largest = self.score([self.required])
        for size in range(1, len(optional) + 1):
            if size > 1 and len(self.losses) + comb(len(optional), size) > self.params.exhaustive:
                self.climb(min(largest, key=self.losses.__getitem__))
                self.climb(self.required)
                return
            largest = self.score(self.required.union(more) for more in combinations(optional, size))
            if not largest:
                return

    def climb(self, panel: Panel) -> None:
        """Add the measurement with the most gain for its cost, until none gains."""
        nothing = float(log_loss(np.log(self.y.mean() / (1 - self.y.mean())), self.y).mean())
        for _ in range(GREEDY_STEPS):
            loss, cost = self.losses.get(panel, nothing), cost_of(self.data, panel)
            larger = self.score(panel | {index} for index in sorted(full_panel(self.data) - panel))
            gains = {each: (loss - self.losses[each]) / (cost_of(self.data, each) - cost + 1e-9) for each in larger}
            if not gains or max(gains.values()) <= 0:
                return
            panel = max(gains, key=gains.__getitem__)

    def frontier(self) -> list[Panel]:
        """The panels that beat every cheaper one, cheapest first."""
        best: list[Panel] = []
        for panel in sorted(self.losses, key=lambda panel: (cost_of(self.data, panel), self.losses[panel])):
            if not best or self.losses[panel] < (1 - LEAST_GAIN) * self.losses[best[-1]]:
                best.append(panel)
        return best


@dataclass(frozen=True, eq=False)
class Searched:
    """What one split found."""

    frontier: list[Panel]
    fitted: dict[Panel, Fitted]  # The frontier's panels, and those asked for by name
    tried: int

    def within(self, data: Dataset, budget: float) -> Panel:
        return [panel for panel in self.frontier if cost_of(data, panel) <= budget][-1]


def search_split(data: Dataset, split: Split, sample: Split, params: PanelParams, also: Sequence[Panel]) -> Searched:
    search = Search(data, sample, params)
    search.run()
    frontier = search.frontier()
    if not frontier:
        raise InputError("No panel is within panel.budget and panel.max_size. Raise them, or shorten panel.require.")
    fitted = {panel: fit_logistic_route(data, split, columns_of(data, panel)) for panel in {*frontier, *also}}
    return Searched(frontier, fitted, len(search.losses))


def search_panels(
    data: Dataset, splits: Sequence[Split], params: PanelParams, also: Sequence[Panel], shortcuts: Shortcuts, seed: int
) -> list[Searched]:
    samples = [shortcuts.sample(split, data.labels, SEARCH_ROWS, "panels are ranked on", seed) for split in splits]
    tasks = [partial(search_split, data, *pair, params, also) for pair in zip(splits, samples, strict=True)]
    return workers.run("panels", tasks)


def frontier_choices(data: Dataset, searched: Sequence[Searched], budget: float | None) -> list[list[Panel]]:
    """For each point of the frontier, the panel that each split chose at that cost; the last is the one to name.

    The points stand at the costs where the search on all rows improves, and end with the full panel.
    """
    full = full_panel(data)
    costs = [cost for panel in searched[-1].frontier if (cost := cost_of(data, panel)) < cost_of(data, full)]
    choices = [[each.within(data, cost) for each in searched] for cost in costs]
    return choices if budget is not None and budget < cost_of(data, full) else [*choices, [full] * len(searched)]
