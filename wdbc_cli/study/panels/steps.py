"""Learning a protocol from a chain of ever larger panels: which of them become steps, and at which cut-offs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress

import numpy as np
from scipy.special import expit

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.learners.learner import Fitted
from wdbc_cli.study.logistic import fit_logistic, with_intercept
from wdbc_cli.study.panels.aims import Aims
from wdbc_cli.study.panels.costs import Panel, columns_of, cost_of
from wdbc_cli.study.panels.cutoffs import Candidates, Patients, StepScores, exits, induce
from wdbc_cli.study.panels.protocol import Protocol, Step, has_any
from wdbc_cli.study.panels.scoring import scores_to_cut
from wdbc_cli.study.panels.settings import Settings
from wdbc_cli.tables.dataset import Dataset

LEAST_SAVING = 0.03  # Of the mean cost. A step that saves less is not worth a clinic's trouble
MOST_PATIENTS = 2000  # Of each class, for placing cut-offs
LABEL_SHARE = 0.25  # Of a patient's own label in the risk by which errors are counted
OWN_SHARE = 0.5  # At an early step, of that step's own risk, whose tails are smooth where the others' are not
PULL = 8.0  # The penalty that holds that risk near the reference's
# Cut-offs that were chosen to fit the training rows sit too close to them. So each early step's zone of doubt is
# widened, down and up, by this many standard errors of the mean score of the class that it could call wrongly.
MARGIN_DOWN = 3.0
MARGIN_UP = 1.0
FEWEST_CALLS = 0.02  # An early step that settles a smaller share of the patients is joined to the next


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
    """For one split, from the inner scores of its training rows."""

    def __init__(
        self, data: Dataset, split: Split, settings: Settings, *, chain: Sequence[Link], reference: Link
    ) -> None:
        self.data = data
        self.split = split
        self.settings = settings
        self.chain = list(chain)
        self.step = cache(self.new_step)
        self.scores = {link: scores_to_cut(data, split, link.fitted) for link in {*chain, reference}}
        self.labels = data.labels[split.train]
        self.weights = data.weights[split.train]
        self.ids = data.patients[split.train]
        self.rows = sample_of_patients(self.labels, self.ids)
        risks = best_risks(self.scores[reference], [self.scores[link] for link in chain], self.labels, self.weights)
        self.risks = LABEL_SHARE * self.labels + (1 - LABEL_SHARE) * risks
        self.patients = self.sampled_patients()
        (last_step,) = self.sampled_scores([reference])
        self.aims = Aims(self.patients, last_step, settings.aim, settings.tolerance)

    def sampled_patients(self) -> Patients:
        labels = self.labels
        weights = self.weights
        rows = self.rows
        scale = np.bincount(labels, weights) / np.bincount(labels[rows], weights[rows])
        return Patients(self.ids[rows], (weights * scale[labels])[rows], labels[rows], self.risks[rows])

    def step_scores(self, links: Sequence[Link]) -> list[StepScores]:
        """Of all the training rows."""
        return [
            self.step(earlier, link, link is links[-1]) for earlier, link in zip([None, *links], links, strict=False)
        ]

    def sampled_scores(self, links: Sequence[Link]) -> list[StepScores]:
        steps = self.step_scores(links)
        if len(self.rows) == len(self.labels):
            return steps
        return [StepScores(step.scores[self.rows], step.cost, step.risks[self.rows]) for step in steps]

    def new_step(self, earlier: Link | None, link: Link, is_last: bool) -> StepScores:
        """As `Protocol.apply` has it: a step of which nothing was had makes no call, unless it is the last."""
        taken = earlier.panel if earlier else frozenset()
        cost = cost_of(self.data, link.panel) - cost_of(self.data, taken)
        if is_last:
            return StepScores(self.scores[link], cost, self.risks)
        added = np.array(columns_of(self.data, link.panel - taken))
        scores = np.where(has_any(self.data.values[np.ix_(self.split.train, added)]), self.scores[link], np.nan)
        return StepScores(scores, cost, self.risks + OWN_SHARE * np.nan_to_num(expit(scores) - self.risks))

    def learn(self, tolerances: Sequence[float]) -> list[LearnedProtocol]:
        """The protocol for each of these tolerances. Its steps are chosen for `panel.tolerance`."""
        links, found = self.chosen_steps()
        chosen = [self.aims.best(found, tolerance) for tolerance in tolerances]
        return [self.protocol(links, found.lows[index], found.highs[index]) for index in chosen]

    def chosen_steps(self) -> tuple[list[Link], Candidates]:
        """The shortest chain that meets the aims at little more than the whole chain's cost, or the nearest to that."""
        aims = self.aims
        tolerance = self.settings.tolerance
        whole = aims.candidates(self.sampled_scores(self.chain))
        if self.settings.order:
            return self.chain, whole
        best = aims.best(whole, tolerance)
        most_alarms = aims.most_alarms(whole, tolerance)
        shortfalls = []
        tried = []
        for links in self.shorter_chains(whole.prices[best], whole.cost[best]):
            found = whole if links == self.chain else aims.candidates(self.sampled_scores(links))
            own = aims.best(found, tolerance)
            excess_alarms = max(0, found.likely_alarms[own] - most_alarms)
            fair_cost = whole.cost[best] * (1 + LEAST_SAVING) ** (1 + len(self.chain) - len(links))
            if not excess_alarms and found.cost[own] <= fair_cost:
                return links, found
            shortfalls.append((excess_alarms, found.cost[own]))
            tried.append((links, found))
        return tried[shortfalls.index(min(shortfalls))]

    def shorter_chains(self, prices: np.ndarray, cost: float) -> list[list[Link]]:
        """Drop, one by one, the step whose loss adds least to costs and priced errors, while that is little.
        These are the chains on the way that have few enough steps, the shortest first."""

        def total(links: Sequence[Link]) -> float:
            return float(induce(self.patients, self.sampled_scores(links), prices[None]).totals[0])

        most_steps = self.settings.most_steps
        kept = int(self.settings.first_is_given)
        links = self.chain
        chains = [self.chain]
        while len(links) > 1:
            totals = {link: total([other for other in links if other is not link]) for link in links[kept:]}
            least = min(totals, key=totals.__getitem__)
            if len(links) <= most_steps and totals[least] - total(links) > LEAST_SAVING * cost:
                break
            links = [link for link in links if link is not least]
            chains.insert(0, links)
        chains = [links for links in chains if len(links) <= most_steps]
        *early, last = chains[-1]
        if last is not self.chain[-1] and len(early) >= kept:  # Ending on the largest panel, the aims can always be met
            chains.append([*early, self.chain[-1]])
        return chains

    def protocol(self, links: Sequence[Link], lows: np.ndarray, highs: np.ndarray) -> LearnedProtocol:
        errors = np.array([*map(self.standard_errors, links[:-1]), (0, 0)])
        lows = lows - MARGIN_DOWN * errors[:, 1]
        highs = highs + MARGIN_UP * errors[:, 0]
        kept = self.worth_a_pause(links, lows, highs)
        links, lows, highs = list(compress(links, kept)), lows[kept], highs[kept]

        taken = self.exits(links, lows, highs)
        by_class = [self.weights * (self.labels == label) for label in (0, 1)]
        shares = np.array([taken @ weights / weights.sum() for weights in by_class])
        steps = map(Step, [link.fitted.predictor for link in links], lows.tolist(), highs.tolist())
        return LearnedProtocol(Protocol(tuple(steps)), tuple(link.panel for link in links), shares)

    def worth_a_pause(self, links: Sequence[Link], lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
        """Not a step that settles hardly anyone, nor one whose next costs so little that both may be taken at once."""
        reached, ruled_out, ruled_in = (self.exits(links, lows, highs) @ self.weights / self.weights.sum()).T
        costs = np.array([step.cost for step in self.step_scores(links)])
        kept = ruled_out + ruled_in >= FEWEST_CALLS
        kept[:-1] &= reached[:-1] * costs[1:] >= LEAST_SAVING * (reached @ costs)
        given_steps = len(self.settings.order) or int(self.settings.first_is_given)
        kept[:given_steps] = True
        kept[-1] = True
        return kept

    def exits(self, links: Sequence[Link], lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
        """(steps, 3, training rows): who reaches each step, is ruled out there, and is ruled in there."""
        return exits(self.step_scores(links), lows[None], highs[None])[:, :, 0]

    def standard_errors(self, link: Link) -> np.ndarray:
        """Of the mean score of those without the disease and of those with it, from the classes' mean variance."""
        known = ~np.isnan(self.scores[link])
        scores, labels, weights = self.scores[link][known], self.labels[known], self.weights[known]
        sizes = np.maximum(np.bincount(labels, weights, 2), 1)
        means = np.bincount(labels, weights * scores, 2) / sizes
        variances = np.bincount(labels, weights * np.square(scores - means[labels]), 2) / sizes
        return np.sqrt(variances.mean() / sizes)


def best_risks(
    reference: np.ndarray, others: Sequence[np.ndarray], labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each row's risk by the reference, moved towards the other panels' as far as the labels bear them out."""
    departures = [np.nan_to_num(scores - reference) for scores in others]
    X = with_intercept(np.column_stack([*departures, np.nan_to_num(reference)]))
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
