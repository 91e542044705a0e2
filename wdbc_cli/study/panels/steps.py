"""Learning a protocol from a chain of ever larger panels: which of them become steps, and at which cut-offs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.learners.learner import Fitted
from wdbc_cli.study.logistic import fit_logistic, with_intercept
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
MOST_PATIENTS = 2000  # Of each class, for placing cut-offs
LABEL_SHARE = 0.5  # In `Patients.risks`
ALARM_PRICES = 10
BISECTIONS = 8
PULL = 8.0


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
        risks = best_risks(self.scores[reference], [self.scores[link] for link in chain], labels, weights)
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

    @cached_property
    def allowed_misses(self) -> float:
        """By the risks. The reference's threshold must miss a whole number of cases, and so mostly overshoots the aim;
        the protocol may use up the fraction of a case that is left."""
        aim, cases = self.settings.aim, self.patients.weights @ self.patients.labels
        spare = 0 if aim.conservative else (1 - aim.sensitivity) * (cases + 1) - 1 - self.standard.missed[0]
        return float(self.standard.likely_missed[0] + max(0, spare)) + 1e-6

    def is_sensitive(self, candidates: Candidates) -> np.ndarray:
        sensitive = candidates.likely_missed <= self.allowed_misses
        if self.settings.aim.conservative:
            sensitive &= candidates.missed <= self.standard.missed + 1e-6
        return sensitive

    def candidates(self, links: Sequence[Link]) -> Candidates:
        """Over the whole range of prices for a false alarm, and then again around the best."""
        steps = self.step_scores(links, self.rows)
        dearest = self.standard.prices[0, 1]
        cheapest = min((step.cost for step in steps if step.cost > 0), default=dearest)
        alarm_prices = np.geomspace(cheapest, dearest, ALARM_PRICES)
        coarse = Candidates.joined([self.everyone_to_the_end(links), *self.just_sensitive(steps, alarm_prices)])
        best = coarse.prices[self.best(coarse, self.settings.tolerance), 1]
        spacing = alarm_prices[1] / alarm_prices[0]
        alarm_prices = np.geomspace(best / spacing, best, ALARM_PRICES, endpoint=False)
        return Candidates.joined([coarse, *self.just_sensitive(steps, alarm_prices)])

    def just_sensitive(self, steps: Sequence[StepScores], alarm_prices: np.ndarray) -> Iterator[Candidates]:
        """For each price of a false alarm, bisect for the least price of a missed case that meets the aim."""
        miss_price, alarm_price = self.standard.prices[0]
        ratios, factor = np.full(len(alarm_prices), miss_price / alarm_price), 4.0
        for _ in range(BISECTIONS):
            found = candidates_at(self.patients, steps, np.column_stack([alarm_prices * ratios, alarm_prices]))
            yield found
            ratios *= np.where(self.is_sensitive(found), 1 / factor, factor)
            factor **= 0.5

    def meeting_aim(self, candidates: Candidates) -> np.ndarray:
        meets = self.is_sensitive(candidates)
        meets[0] = True  # Everyone to the end meets the aim by its own threshold
        return meets

    def most_alarms(self, candidates: Candidates, tolerance: float) -> float:
        """Within `tolerance` of the reference or, where these steps cannot come so near, of the best that they can do."""
        spare = tolerance * self.others + 1e-6
        fewest = candidates.likely_alarms[self.meeting_aim(candidates)].min()
        standard = self.standard.likely_alarms[0]
        return float((standard if fewest <= standard + spare else fewest) + spare)

    def best(self, candidates: Candidates, tolerance: float) -> int:
        eligible = self.meeting_aim(candidates) & (candidates.likely_alarms <= self.most_alarms(candidates, tolerance))
        keys = [candidates.likely_alarms, candidates.likely_missed, candidates.cost.round(6), ~eligible]
        return int(np.lexsort(keys)[0])

    def shorter_chains(self, prices: np.ndarray, cost: float) -> list[list[Link]]:
        """Drop, one by one, the step whose loss adds least to costs and priced errors, while that is little.
        The chains on the way that are short enough to be a protocol, the shortest first."""

        def total(links: Sequence[Link]) -> float:
            return float(induce(self.patients, self.step_scores(links, self.rows), prices[None])[2][0])

        most_steps = self.settings.most_steps
        links, chains = self.chain, [self.chain]
        present = total(links)
        while len(links) > 1:
            droppable = links[1:] if self.settings.first_is_given else links
            totals = {link: total([other for other in links if other is not link]) for link in droppable}
            least = min(totals, key=totals.__getitem__)
            if len(links) <= most_steps and totals[least] - present > LEAST_SAVING * cost:
                break
            links = [link for link in links if link is not least]
            present = totals[least]
            chains.insert(0, links)
        return [links for links in chains if len(links) <= most_steps]

    def chosen_steps(self) -> tuple[list[Link], Candidates]:
        """The shortest chain that still meets the aims at little more than the whole chain's cost."""
        tolerance = self.settings.tolerance
        whole = self.candidates(self.chain)
        if self.settings.order:
            return self.chain, whole
        best = self.best(whole, tolerance)
        most_alarms = self.most_alarms(whole, tolerance)
        chains = self.shorter_chains(whole.prices[best], whole.cost[best])
        if self.chain[-1] not in chains[-1]:  # A limit on the steps forced the last panel out. With it, aims can be met
            chains.append([*chains[-1][:-1], self.chain[-1]] if len(chains[-1]) > self.settings.first_is_given else chains[-1])
        tried = []
        for links in chains:
            found = whole if links == self.chain else self.candidates(links)
            own = self.best(found, tolerance)
            excess = max(0, found.likely_alarms[own] - most_alarms)
            tried.append((excess, found.cost[own], links, found))
            if not excess and found.cost[own] <= whole.cost[best] * (1 + LEAST_SAVING) ** (len(self.chain) - len(links) + 1):
                return links, found
        return min(tried, key=lambda each: each[:2])[2:]

    def learn(self, tolerances: Sequence[float]) -> list[LearnedProtocol]:
        """The protocol for each of these tolerances. Its steps are chosen for `panel.tolerance`."""
        links, found = self.chosen_steps()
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


def best_risks(reference: np.ndarray, others: Sequence[np.ndarray], labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's risk by the reference, moved towards the other panels' as far as the labels bear them out.

    Counting errors by these risks, and not by the labels, keeps a search over cut-offs from finding the patients whom
    an early step gets right by luck.
    """
    known = np.nan_to_num(reference)
    departures = [np.nan_to_num(scores - reference) for scores in others]
    X = with_intercept(np.column_stack([*departures, known]))
    penalties = np.append(np.full(len(others), PULL), 0.3)
    beta = fit_logistic(X[None], labels, (weights * ~np.isnan(reference))[None], penalties, tol=1e-2)[0]
    return np.where(np.isnan(reference), labels, expit(beta @ X))


def sample_of_patients(labels: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """The rows of at most MOST_PATIENTS patients of each class, spread evenly through the table."""
    kept = np.zeros(len(labels), bool)
    for label in (0, 1):
        own = np.unique(patients[labels == label])
        places = np.linspace(0, len(own) - 1, min(len(own), MOST_PATIENTS)).round().astype(int)
        kept |= (labels == label) & np.isin(patients, own[places])
    return np.flatnonzero(kept)
