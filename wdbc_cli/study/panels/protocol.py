"""A protocol takes measurements step by step, and stops as soon as it can make the call.

`Protocol.apply` is the one function that turns measurements into calls: for cross-validation, `validate` and `predict`.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from wdbc_cli.study.learners.learner import Predictor


class Call(IntEnum):
    NEGATIVE = 0
    POSITIVE = 1
    REFER = 2  # The step that the patient has reached is not taken yet
    NONE = 3  # Nothing that the protocol reads could be measured


@dataclass(frozen=True, eq=False)
class Step:
    """Its predictor reads this step's columns and all earlier ones. The last step has `low` equal to `high`."""

    predictor: Predictor
    low: float  # Log odds below this rule the disease out
    high: float  # From this they rule it in


@dataclass(frozen=True, eq=False)
class Decisions:
    """What happened to each row."""

    calls: np.ndarray  # Of `Call`
    steps: np.ndarray  # The step that it ended at, or waits at, from 0
    logits: np.ndarray  # From the last step that had something to go on; NaN if none had


@dataclass(frozen=True, eq=False)
class Protocol:
    steps: tuple[Step, ...]

    @classmethod
    def single(cls, predictor: Predictor, threshold: float) -> "Protocol":
        return cls((Step(predictor, threshold, threshold),))

    @property
    def columns(self) -> np.ndarray:
        """All that it may read."""
        return self.steps[-1].predictor.columns

    def added_columns(self, index: int) -> np.ndarray:
        """Those that this step is the first to read."""
        earlier = self.steps[index - 1].predictor.columns if index else ()
        return np.setdiff1d(self.steps[index].predictor.columns, earlier)

    def apply(self, values: np.ndarray, awaited: np.ndarray | None = None) -> Decisions:
        """`awaited` marks the cells of `values` that are not taken yet. Any other gap is a test that cannot be had.

        A step of which nothing could be had makes no call, unless it is the last and an earlier one was had.
        """
        calls = np.full(len(values), Call.NONE, np.int8)
        reached = np.zeros(len(values), np.int16)
        logits = np.full(len(values), np.nan)
        rows = np.arange(len(values))
        for index, step in enumerate(self.steps):
            reached[rows] = index
            added = self.added_columns(index)
            if awaited is not None:
                waiting = awaited[np.ix_(rows, added)].any(axis=1)
                calls[rows[waiting]] = Call.REFER
                rows = rows[~waiting]
            is_last = index == len(self.steps) - 1
            scored = rows[has_any(values[np.ix_(rows, step.predictor.columns if is_last else added)])]
            logits[scored] = step.predictor(values[scored])
            calls[scored[logits[scored] < step.low]] = Call.NEGATIVE
            calls[scored[logits[scored] >= step.high]] = Call.POSITIVE
            rows = rows[calls[rows] == Call.NONE]
        return Decisions(calls, reached, logits)


def has_any(values: np.ndarray) -> np.ndarray:
    """Which rows have something measured."""
    return ~np.isnan(values).all(axis=1)
