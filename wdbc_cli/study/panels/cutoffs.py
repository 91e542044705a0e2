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
    # Errors are counted by each row's risk of the disease, more than by its label. A search over cut-offs finds the
    # patients whom an early step gets right by luck, and this discounts them.
    risks: np.ndarray


@dataclass(frozen=True, eq=False)
class StepScores:
    scores: np.ndarray  # Inner log odds; NaN for a patient on whom the step can make no call
    cost: float  # Of what the step adds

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
    if_negative = prices[:, :1] * (patients.weights * patients.risks)
    if_positive = prices[:, 1:] * (patients.weights * (1 - patients.risks))
    if_going_on = if_negative + if_positive  # Past the last step there is no call, which is wrong either way
    lows, highs = np.empty((2, len(prices), len(steps)))
    for index, step in reversed(list(enumerate(steps))):
        rows, ends, cuts = step.places_to_cut
        going_on = if_going_on[:, rows]
        ruling_out = totals_up_to(if_negative[:, rows] - going_on, ends)
        below = totals_up_to(if_positive[:, rows] - going_on, ends)
        ruling_in = below[:, -1:] - below
        low, high = ruling_out.argmin(axis=1), ruling_in.argmin(axis=1)
        no_zone = (low > high) | (index == len(steps) - 1)
        single = (ruling_out + ruling_in).argmin(axis=1)
        lows[:, index] = cuts[np.where(no_zone, single, low)]
        highs[:, index] = cuts[np.where(no_zone, single, high)]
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
    not_found, not_cleared = ~ruled_in.any(axis=0), ~ruled_out.any(axis=0)
    weights = patients.weights
    return Candidates(
        prices=prices,
        lows=lows,
        highs=highs,
        cost=np.array([step.cost for step in steps]) @ np.array([rows @ weights for rows in reached]),
        missed=not_found @ (weights * patients.labels),
        likely_missed=not_found @ (weights * patients.risks),
        likely_alarms=not_cleared @ (weights * (1 - patients.risks)),
    )


def candidates_at(patients: Patients, steps: Sequence[StepScores], prices: np.ndarray) -> Candidates:
    solved = induce(patients, steps, prices)
    return candidates_with(patients, steps, prices, lows=solved.lows, highs=solved.highs)
