"""The one interface between the study and every kind of model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.tables.dataset import Dataset


class Predictor(Protocol):
    """A fitted model. It is given the table's `values`, (rows, all columns) with NaN in gaps, and reads `columns`."""

    @property
    def columns(self) -> np.ndarray: ...

    @property
    def is_linear(self) -> bool:
        """Whether it is plain logistic regression on the columns as they stand."""

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The log odds of disease for each row."""

    def far_outside(self, values: np.ndarray) -> np.ndarray:
        """(rows, `columns`): which values lie far outside the training range."""


@dataclass(frozen=True, eq=False)
class Job:
    """One model to fit: on these columns of this split's training rows."""

    split: Split
    columns: tuple[int, ...]
    searched: bool = False  # The columns are one of many sets from a search, and may be fitted the quick way
    # What the same search chose without each inner fold, if it was repeated. The inner scores then come from those
    # columns, and so are not flattered by the choice.
    inner_columns: tuple[tuple[int, ...], ...] = ()

    def columns_by_fold(self) -> list[tuple[int, ...]]:
        """For each inner fold, and then for all the training rows."""
        return [*(self.inner_columns or [self.columns] * len(self.split.in_training())), self.columns]


@dataclass(frozen=True, eq=False)
class Fitted:
    predictor: Predictor
    inner: np.ndarray  # Log odds of the training rows, each from a model that did not see that patient
    test: np.ndarray  # Log odds of the test rows


class Learner(Protocol):
    def fit(self, data: Dataset, jobs: Sequence[Job]) -> Sequence[Fitted]:
        """A model for each job. They come together so that networks can stack, and panels share a split's inputs."""
