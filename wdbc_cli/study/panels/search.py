"""The search for the best panel at each cost, and for the order in which to take measurements, on training rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, combinations
from math import comb, log

import numpy as np

from wdbc_cli.study.learners.inputs import Inputs
from wdbc_cli.study.panels.costs import Panel, cost_of
from wdbc_cli.study.panels.ranking import Ranker
from wdbc_cli.study.panels.settings import Settings
from wdbc_cli.tables.dataset import Dataset

LEAST_GAIN = 0.005  # A dearer panel must lower the loss by this share; less than that is mostly noise
LEAST_SAVING = 0.03  # A worse panel must be cheaper by this share to be a point of its own
MOST_MEASUREMENTS = 96  # The rest are screened out by their evidence, taken one at a time
SHORTLIST = 64  # Of the panels that are all tried, this many are fitted
NEIGHBOURS = 4  # Of the additions to a panel, this many are fitted
MOST_ADDITIONS = 12  # To the required panel, one at a time
MOST_POINTS = 10  # On the frontier, beside the broad panels and the full one
MOST_LINKS = 8  # In the protocol's order, beside the same
BROAD_FROM = 12  # Measurements. A table with more also gets broad panels, of 2, 4, 8... times the searched size


@dataclass(frozen=True)
class Budget:
    """A point of the frontier, which each fold fills in its own way."""

    cost: float
    broad: bool  # By going down the order of measurements, not by the search


class Search:
    """On the rows that one fold of `inputs` learns from."""

    def __init__(self, data: Dataset, inputs: Inputs, fold: int, settings: Settings) -> None:
        self.settings = settings
        self.count = len(data.measurements)
        self.cost = cache(partial(cost_of, data))
        features = screened_features(inputs, fold, settings)
        self.candidates = list(features)  # The most evidence first
        self.ranker = Ranker(inputs, fold, features)
        # The best of m useless measurements gains about this much by luck, so each one in a panel must gain more.
        self.hurdle = max(0.5, log(self.count) - 1)
        self.tried: set[Panel] = set()
        self.orders: dict[Panel, tuple[list[Panel], list[Panel]]] = {}
        self.try_all_small_panels()
        self.improve_frontier()

    def allowed(self, panel: Panel) -> bool:
        return 0 < len(panel) <= self.settings.max_size and self.cost(panel) <= self.settings.budget

    def loss(self, panel: Panel) -> float:
        return self.ranker.losses[panel] + self.hurdle * len(panel)

    def fit_best(self, parent: Panel, additions: Iterable[Panel], most: int) -> list[Panel]:
        """Estimate the parent with each addition, and fit those that the fewest cheaper ones are estimated to beat."""
        additions = [addition for addition in additions if self.allowed(parent | addition)]
        panels = [parent | addition for addition in additions]
        self.tried.update(panels)
        if len(panels) > most:
            losses = self.ranker.estimates(parent, additions) + self.hurdle * np.array(list(map(len, panels)))
            beaten_by = times_beaten(np.array([self.cost(panel) for panel in panels]), losses)
            kept = max(most, min(int((beaten_by == 0).sum()), 4 * most))
            panels = [panels[index] for index in np.lexsort([losses, beaten_by])[:kept]]
        self.ranker.fit(panels, near=parent)
        return panels

    def grown(self, parent: Panel) -> list[Panel]:
        additions = (frozenset({index}) for index in self.candidates if index not in parent)
        return self.fit_best(parent, additions, NEIGHBOURS)

    def try_all_small_panels(self) -> None:
        """Every panel of each size, for as many sizes as `panel.exhaustive` allows."""
        required = self.settings.required
        optional = sorted(set(self.candidates) - required)
        additions: list[Panel] = []
        for size in range(1, len(optional) + 1):
            too_many = size > 1 and len(additions) + comb(len(optional), size) > self.settings.exhaustive
            if too_many or len(required) + size > self.settings.max_size:
                break
            additions += map(frozenset, combinations(optional, size))
        self.ranker.fit([required])
        self.fit_best(required, additions, SHORTLIST)

    def improve_frontier(self) -> None:
        """Try additions to each panel of the frontier, the cheapest first, until it stands still."""
        visited: set[Panel] = set()
        largest = len(self.settings.required) + MOST_ADDITIONS
        while waiting := [panel for panel in self.frontier() if panel not in visited and len(panel) < largest]:
            visited.add(waiting[0])
            self.grown(waiting[0])

    def frontier(self) -> list[Panel]:
        """The panels that beat every cheaper one, cheapest first."""
        required = self.settings.required
        panels = [panel for panel in self.ranker.losses if required <= panel and self.allowed(panel)]
        best: list[Panel] = []
        for panel in sorted(panels, key=lambda panel: (self.cost(panel), self.loss(panel))):
            if not best or self.loss(panel) < (1 - LEAST_GAIN) * self.loss(best[-1]):
                best.append(panel)
        return best

    def order(self, start: Panel) -> tuple[list[Panel], list[Panel]]:
        """Ever larger panels after `start`: while any gains, by the measurement that gains most for its cost; and
        then the rest, by their evidence."""
        if start not in self.orders:
            self.ranker.fit([start])
            greedy: list[Panel] = []
            panel = start
            while len(greedy) < MOST_ADDITIONS and (larger := self.next_in_order(panel)):
                greedy.append(larger)
                panel = larger
            rest = (frozenset({index}) for index in self.candidates if index not in panel)
            broad = list(filter(self.allowed, accumulate(rest, frozenset.union, initial=panel)))
            self.orders[start] = greedy, [each for each in broad if each != panel]
        return self.orders[start]

    def next_in_order(self, panel: Panel) -> Panel | None:
        def gain_for_cost(larger: Panel) -> float:
            return (self.loss(panel) - self.loss(larger)) / (self.cost(larger) - self.cost(panel) + 1e-9)

        best = max(self.grown(panel), key=gain_for_cost, default=None)
        return best if best and (not panel or gain_for_cost(best) > 0) else None

    def broad_panels(self, start: Panel, beyond: Panel) -> list[Panel]:
        """Where many measurements each tell a little, a panel needs more of them than a search can vouch for."""
        if self.count <= BROAD_FROM:
            return []
        sizes = {len(beyond) << doublings for doublings in range(1, 7)}
        greedy, rest = self.order(start)
        panels = [panel for panel in greedy + rest if len(panel) in sizes and len(panel) <= 0.75 * self.count]
        return [panel for panel in panels if self.cost(panel) > self.cost(beyond)]

    def budgets(self) -> list[Budget]:
        """Where the frontier's points should stand. Panels that do no better than chance, or save next to nothing
        on a better one, are passed over."""
        frontier = self.frontier()
        useful = [panel for panel in frontier if self.loss(panel) < self.loss(frozenset())] or frontier[-1:]
        distinct = useful[-1:]
        for panel in reversed(useful[:-1]):
            if self.cost(panel) < (1 - LEAST_SAVING) * self.cost(distinct[0]):
                distinct.insert(0, panel)
        useful = distinct
        while len(useful) > MOST_POINTS:
            gains = -np.diff([self.loss(panel) for panel in useful])
            del useful[1 + int(gains[:-1].argmin())]
        broad = self.broad_panels(self.settings.required, useful[-1])
        return [Budget(self.cost(panel), panel in broad) for panel in useful + broad]

    def best_within(self, budget: Budget) -> Panel:
        if budget.broad:
            return self.in_order_within(self.settings.required, budget.cost)
        return self.dearest(self.frontier(), budget.cost)

    def in_order_within(self, start: Panel, cost: float) -> Panel:
        greedy, rest = self.order(start)
        return self.dearest([panel for panel in (start, *greedy, *rest) if panel], cost)

    def dearest(self, panels: Sequence[Panel], cost: float) -> Panel:
        return [panels[0], *(panel for panel in panels if self.cost(panel) <= cost)][-1]

    def chain(self) -> list[Panel]:
        """The panels from which the protocol picks its steps, each holding the one before."""
        start = self.settings.first
        links = [panel for panel in (start, *self.order(start)[0]) if panel][:MOST_LINKS]
        return links + self.broad_panels(start, links[-1])


def times_beaten(costs: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """For each panel, how many that cost no more have a lower loss; counted only as far as a shortlist can reach."""
    counts = np.empty(len(costs), int)
    lowest = np.empty(0)
    order = np.argsort(costs, kind="stable")
    for same_cost in np.split(order, np.flatnonzero(np.diff(costs[order])) + 1):
        lowest = np.sort(np.append(lowest, losses[same_cost]))[:SHORTLIST]
        counts[same_cost] = np.searchsorted(lowest, losses[same_cost])
    return counts


def screened_features(inputs: Inputs, fold: int, settings: Settings) -> dict[int, np.ndarray]:
    """The features of each measurement that the search may use, those with the most evidence first."""
    owners = settings.owners[inputs.scaling.sources]
    evidence = np.full(len(settings.single_costs), -np.inf)
    np.maximum.at(evidence, owners, inputs.evidence[fold])
    ranked = np.argsort(-evidence, kind="stable")
    kept = ranked[:MOST_MEASUREMENTS].tolist()
    if len(ranked) > MOST_MEASUREMENTS:  # The cheap end of the frontier must not be screened out by dear measurements
        cheapest_first = np.argsort(settings.single_costs[ranked], kind="stable")
        kept += [*ranked[cheapest_first[: MOST_MEASUREMENTS // 4]].tolist(), *sorted(settings.first)]
    return {measurement: np.flatnonzero(owners == measurement) for measurement in dict.fromkeys(kept)}
