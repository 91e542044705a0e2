"""Learning a protocol from a chain of ever larger panels: which of them become steps, and at which cut-offs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.learners.learner import Fitted
from wdbc_cli.study.panels.costs import Panel, columns_of, cost_of
from wdbc_cli.study.panels.cutoffs import (
    Candidates,
    Patients,
    StepScores,
    candidates_at,
    candidates_with,
    exits,
    induce,
)
from wdbc_cli.study.panels.protocol import Protocol, Step, has_any
from wdbc_cli.study.panels.scoring import scores_to_cut
from wdbc_cli.study.panels.settings import Settings
from wdbc_cli.tables.dataset import Dataset

LEAST_SAVING = 0.03  # Of the mean cost. A step that saves less is not worth a clinic's trouble
MOST_STEPS = 6  # Unless `panel.steps` says otherwise
MOST_PATIENTS = 2000  # Of each class, for placing cut-offs
LABEL_SHARE = 0.5  # In `Patients.risks`
COARSE_PRICES = (12, 7)  # Prices of a false alarm × ratios of the two prices
FINE_PRICES = (7, 7)


@dataclass(frozen=True, eq=False)
class Link:
    """A panel that may become a step."""

    panel: Panel
    fitted: Fitted


@dataclass(frozen=True, eq=False)
class LearnedProtocol:
    protocol: Protocol
    panels: tuple[Panel, ...]  # What has been taken by the end of each step
    shares: np.ndarray  # (2 classes, steps, 3): of the training patients, who reach it, are ruled out and ruled in


class StepLearner:
    """For one split. The aims are set by the reference at its own threshold, on the same inner scores."""

    def __init__(
        self, data: Dataset, split: Split, settings: Settings, *, chain: Sequence[Link], reference: Link
    ) -> None:
        self.data, self.split, self.settings = data, split, settings
        self.chain, self.reference = list(chain), reference
        self.scores = {link: scores_to_cut(data, split, link.fitted) for link in {*chain, reference}}
        labels, weights = data.labels[split.train], data.weights[split.train]
        self.rows = sample_of_patients(labels, data.patients[split.train])
        class_sizes = np.bincount(labels, weights)
        scale = class_sizes / np.bincount(labels[self.rows], weights[self.rows])
        risks = np.where(np.isnan(self.scores[reference]), labels, expit(self.scores[reference]))
        risks = LABEL_SHARE * labels + (1 - LABEL_SHARE) * risks
        self.patients = Patients((weights * scale[labels])[self.rows], labels[self.rows], risks[self.rows])
        self.others = float(class_sizes[0])

    def step_scores(self, links: Sequence[Link], rows: np.ndarray | slice) -> list[StepScores]:
        """As `Protocol.apply` has it: a step of which nothing was had makes no call, unless it is the last."""
        steps, taken = [], frozenset[int]()
        for link in links:
            scores = self.scores[link]
            if link is not links[-1]:
                added = columns_of(self.data, link.panel - taken)
                scores = np.where(has_any(self.data.values[np.ix_(self.split.train, added)]), scores, np.nan)
            steps.append(StepScores(scores[rows], cost_of(self.data, link.panel) - cost_of(self.data, taken)))
            taken = link.panel
        return steps

    def everyone_to_the_end(self, links: Sequence[Link]) -> Candidates:
        """The last panel alone, at its own threshold for the sensitivity aim."""
        patients = self.data.patients[self.split.train[self.rows]]
        threshold = self.settings.aim.threshold(self.scores[links[-1]][self.rows], self.patients.labels, patients)
        lows = np.array([[*[-np.inf] * (len(links) - 1), threshold]])
        highs = np.array([[*[np.inf] * (len(links) - 1), threshold]])
        dearest = 1e3 * max(cost_of(self.data, links[-1].panel), 1e-9)
        prices = dearest * np.array([[np.exp(-np.clip(threshold, -8, 8)), 1]])
        return candidates_with(self.patients, self.step_scores(links, self.rows), prices, lows=lows, highs=highs)

    @cached_property
    def standard(self) -> Candidates:
        return self.everyone_to_the_end([self.reference])

    def candidates(self, links: Sequence[Link], near: np.ndarray | None = None) -> Candidates:
        """At a coarse grid of prices, unless good ones are known, and then at a fine grid around the best."""
        steps = self.step_scores(links, self.rows)
        parts = [self.everyone_to_the_end(links)]
        if near is None:
            miss_price, alarm_price = self.standard.prices[0]
            cheapest = min((step.cost for step in steps if step.cost > 0), default=alarm_price)
            alarms = np.geomspace(cheapest, alarm_price, COARSE_PRICES[0])
            ratios = miss_price / alarm_price * np.geomspace(1 / 8, 8, COARSE_PRICES[1])
            parts.append(candidates_at(self.patients, steps, price_grid(alarms, ratios)))
            coarse = Candidates.joined(parts)
            near = coarse.prices[self.best(coarse, self.settings.tolerance)]
        for reach in (3.0, 1.5):
            alarms = near[1] * np.geomspace(1 / reach, reach, FINE_PRICES[0])
            ratios = near[0] / near[1] * np.geomspace(1 / reach, reach, FINE_PRICES[1]) ** 0.7
            parts.append(candidates_at(self.patients, steps, price_grid(alarms, ratios)))
            found = Candidates.joined(parts)
            near = found.prices[self.best(found, self.settings.tolerance)]
        return found

    def best(self, candidates: Candidates, tolerance: float) -> int:
        """The cheapest that is as sensitive as the reference and within `tolerance` of its specificity; or, where the
        steps cannot be as specific, of the best that they can do."""
        standard = self.standard
        sensitive = candidates.missed <= standard.missed + 1e-6
        sensitive &= candidates.likely_missed <= standard.likely_missed + 1e-6
        sensitive[0] = True  # Everyone to the end meets the aim by its own threshold
        fewest_alarms = max(standard.likely_alarms[0], candidates.likely_alarms[sensitive].min())
        eligible = sensitive & (candidates.likely_alarms <= fewest_alarms + tolerance * self.others + 1e-6)
        keys = [candidates.likely_alarms, candidates.likely_missed, candidates.cost.round(6), ~eligible]
        return int(np.lexsort(keys)[0])

    def worth_keeping(self, prices: np.ndarray, cost: float) -> list[Link]:
        """Drop, one by one, the step whose loss adds least to costs and priced errors, while that is little."""

        def total(links: Sequence[Link]) -> float:
            return float(induce(self.patients, self.step_scores(links, self.rows), prices[None])[2][0])

        links, most = self.chain, self.settings.most_steps if np.isfinite(self.settings.most_steps) else MOST_STEPS
        present = total(links)
        while len(links) > 1:
            droppable = links[1:] if self.settings.first_is_given else links
            totals = {link: total([other for other in links if other is not link]) for link in droppable}
            least = min(totals, key=totals.__getitem__)
            if len(links) <= most and totals[least] - present > LEAST_SAVING * cost:
                break
            links, present = [link for link in links if link is not least], totals[least]
        return links

    def learn(self, tolerances: Sequence[float]) -> list[LearnedProtocol]:
        """The protocol for each of these tolerances. Its steps are chosen for `panel.tolerance`."""
        links, found = self.chain, self.candidates(self.chain)
        if not self.settings.order:
            best = self.best(found, self.settings.tolerance)
            links = self.worth_keeping(found.prices[best], found.cost[best])
        if links != self.chain:
            found = self.candidates(links)
        chosen = [self.best(found, tolerance) for tolerance in tolerances]
        return [self.protocol(links, found.lows[index], found.highs[index]) for index in chosen]

    def protocol(self, links: Sequence[Link], lows: np.ndarray, highs: np.ndarray) -> LearnedProtocol:
        taken = exits(self.step_scores(links, slice(None)), lows[None], highs[None])[:, :, 0]
        labels, weights = self.data.labels[self.split.train], self.data.weights[self.split.train]
        by_class = [weights * (labels == label) for label in (0, 1)]
        shares = np.array([taken @ own / own.sum() for own in by_class])
        steps = (
            Step(link.fitted.predictor, float(low), float(high))
            for link, low, high in zip(links, lows, highs, strict=True)
        )
        return LearnedProtocol(Protocol(tuple(steps)), tuple(link.panel for link in links), shares)


def price_grid(alarm_prices: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    return np.array([(alarm * ratio, alarm) for alarm in alarm_prices for ratio in ratios])


def sample_of_patients(labels: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """The rows of at most MOST_PATIENTS patients of each class, spread evenly through the table."""
    kept = np.zeros(len(labels), bool)
    for label in (0, 1):
        own = np.unique(patients[labels == label])
        places = np.linspace(0, len(own) - 1, min(len(own), MOST_PATIENTS)).round().astype(int)
        kept |= (labels == label) & np.isin(patients, own[places])
    return np.flatnonzero(kept)
