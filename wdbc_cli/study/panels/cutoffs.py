"""The cut-offs of a protocol's steps, by backward induction.

Put a price on a missed case and on a false alarm. At the last step, one threshold makes their total least. At the step
before, going on costs a patient the next measurements and whatever follows, so the best cut-offs there are known too;
and so back to the first. Many pairs of prices are tried at once, and each gives a candidate protocol.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Patients:
    """The training rows that cut-offs are learned from."""

    ids: np.ndarray  # Equal for one patient's rows
    weights: np.ndarray
    labels: np.ndarray
    risks: np.ndarray  # Of the disease, by all that is known of the row


@dataclass(frozen=True, eq=False)
class StepScores:
    scores: np.ndarray  # Inner log odds; NaN for a patient on whom the step can make no call
    cost: float  # Of what the step adds
    # The errors of the step's calls are counted by these risks of the disease, not by the labels: a search over
    # cut-offs would find the patients whom it gets right by luck.
    risks: np.ndarray

    @cached_property
    def places_to_cut(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows that have a score, in its order; how many lie below each possible cut-off; and the cut-offs."""
        rows = np.argsort(self.scores, kind="stable")[: np.count_nonzero(~np.isnan(self.scores))]
        ranked = self.scores[rows]
        between = np.flatnonzero(np.diff(ranked) > 1e-6) + 1
        cuts = np.concatenate([[-np.inf], (ranked[between - 1] + ranked[between]) / 2, [np.inf]])
        return rows, np.concatenate([[0], between, [len(rows)]]), cuts


@dataclass(frozen=True, eq=False)
class Solutions:
    """One for each pair of prices."""

    lows: np.ndarray  # (pairs, steps)
    highs: np.ndarray
    totals: np.ndarray  # Of costs and priced errors, over the patients


@dataclass(frozen=True, eq=False)
class Candidates:
    """Protocols with the same steps. The first axis of each array runs over them; totals are over the patients."""

    prices: np.ndarray  # (candidates, 2): of a missed case and of a false alarm
    lows: np.ndarray  # (candidates, steps)
    highs: np.ndarray
    cost: np.ndarray
    missed: np.ndarray  # By the labels
    likely_missed: np.ndarray  # By the risks
    likely_alarms: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))


def induce(patients: Patients, steps: Sequence[StepScores], prices: np.ndarray) -> Solutions:
    def if_called(risks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return prices[:, :1] * (patients.weights * risks), prices[:, 1:] * (patients.weights * (1 - risks))

    if_going_on = np.add(*if_called(patients.risks))  # Past the last step there is no call, which is wrong either way
    lows, highs = np.empty((2, len(prices), len(steps)))
    for index, step in reversed(list(enumerate(steps))):
        if_negative, if_positive = if_called(step.risks)
        rows, ends, cuts = step.places_to_cut
        going_on = if_going_on[:, rows]
        ruling_out = totals_up_to(if_negative[:, rows] - going_on, ends)
        below = totals_up_to(if_positive[:, rows] - going_on, ends)
        ruling_in = below[:, -1:] - below
        if index == len(steps) - 1:
            low = high = (ruling_out + ruling_in).argmin(axis=1)
        else:
            high = (np.minimum.accumulate(ruling_out, axis=1) + ruling_in).argmin(axis=1)
            low = np.where(np.arange(len(cuts)) <= high[:, None], ruling_out, np.inf).argmin(axis=1)
        lows[:, index] = cuts[low]
        highs[:, index] = cuts[high]
        if_going_on = np.where(step.scores < lows[:, [index]], if_negative, if_going_on)
        if_going_on = np.where(step.scores >= highs[:, [index]], if_positive, if_going_on)
        if_going_on += step.cost * patients.weights
    return Solutions(lows, highs, if_going_on.sum(axis=1))


def totals_up_to(values: np.ndarray, ends: np.ndarray) -> np.ndarray:
    totals = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=totals[:, 1:])
    return totals[:, ends]


def exits(steps: Sequence[StepScores], lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """(steps, 3, candidates, rows): who reaches each step, is ruled out there, and is ruled in there."""
    found = np.empty((len(steps), 3, len(lows), len(steps[0].scores)), bool)
    reached = np.ones(found.shape[2:], bool)
    for index, step in enumerate(steps):
        ruled_out = reached & (step.scores < lows[:, [index]])
        ruled_in = reached & (step.scores >= highs[:, [index]])
        found[index] = reached, ruled_out, ruled_in
        reached = reached & ~ruled_out & ~ruled_in
    return found


def candidates_with(
    patients: Patients, steps: Sequence[StepScores], prices: np.ndarray, *, lows: np.ndarray, highs: np.ndarray
) -> Candidates:
    reached, ruled_out, ruled_in = exits(steps, lows, highs).swapaxes(0, 1)
    no_call = reached[-1] & ~ruled_out[-1] & ~ruled_in[-1]
    weights = patients.weights
    cost = np.zeros(len(prices))
    likely_missed = no_call @ (weights * patients.risks)
    likely_alarms = no_call @ (weights * (1 - patients.risks))
    for index, step in enumerate(steps):
        cost += reached[index] @ weights * step.cost
        likely_missed += ruled_out[index] @ (weights * step.risks)
        likely_alarms += ruled_in[index] @ (weights * (1 - step.risks))
    missed = ~ruled_in.any(axis=0) @ (weights * patients.labels)
    return Candidates(prices, lows, highs, cost, missed, likely_missed, likely_alarms)


def candidates_at(patients: Patients, steps: Sequence[StepScores], prices: np.ndarray) -> Candidates:
    solved = induce(patients, steps, prices)
    return candidates_with(patients, steps, prices, lows=solved.lows, highs=solved.highs)
