"""Folds that keep a patient's rows together, and the nested splits that every comparison is paired on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.tables.dataset import Dataset

T = TypeVar("T")
U = TypeVar("U")
FEWEST_PATIENTS = 5  # Of each class, however few the folds: an inner fold must still train on both


def deal(patients: np.ndarray, folds: int, seed: tuple[int, ...], labels: np.ndarray | None = None) -> np.ndarray:
    """Each row's fold. Patients are shuffled, sorted by class if labels are given, and dealt out like cards."""
    _, patient, rows = np.unique(patients, return_inverse=True, return_counts=True)
    if len(rows) < folds:
        raise InputError(
            f"{len(rows)} patients cannot fill {folds} folds. Lower panel.folds, tune.folds or oof_expand.folds."
        )
    order = np.random.default_rng(seed).permutation(len(rows))
    if labels is not None:
        order = order[np.argsort((np.bincount(patient, labels) / rows)[order], kind="stable")]
    fold = np.empty(len(rows), np.int32)
    fold[order] = np.arange(len(rows)) % folds
    return fold[patient]


def assign_folds(data: Dataset, folds: int, repeats: int, seed: int) -> np.ndarray:
    """(repeats, rows): the shared folds."""
    for label, name in ((1, data.layout.positive_name), (0, data.layout.negative_name)):
        count = len(np.unique(data.patients[data.labels == label]))
        if count < max(folds, FEWEST_PATIENTS):
            remedy = f"Set evaluation.folds to {count} or fewer" if count >= FEWEST_PATIENTS else "Add patients"
            raise InputError(
                f'Class "{name}" has too few patients ({count}): each class needs at least {FEWEST_PATIENTS}, '
                f"and one for each of the {folds} folds. {remedy}."
            )
    return np.array([deal(data.patients, folds, seed_of(seed, "folds", r), data.labels) for r in range(repeats)])


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to learn from and rows to score. `inner` gives each training row a fold, for choices made on the way."""

    name: str
    train: np.ndarray
    test: np.ndarray
    inner: np.ndarray

    def inner_folds(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The training rows to learn from, and those held out."""
        for fold in range(max(1, self.inner.max() + 1)):
            yield self.train[self.inner != fold], self.train[self.inner == fold]

    def in_training(self) -> np.ndarray:
        """(inner folds, training rows): 1 where the fold learns from the row, else 0."""
        return (self.inner != np.arange(self.inner.max() + 1)[:, None]).astype(float)

    @classmethod
    def plain(cls, name: str, is_test: np.ndarray) -> "Split":
        """A split whose one inner fold learns from every training row and holds none out."""
        train = np.flatnonzero(~is_test)
        return cls(name, train, np.flatnonzero(is_test), np.full(len(train), -1))

    def at_most(self, rows: int, labels: np.ndarray, seed: int) -> "Split":
        """The same split with a random sample of its training rows. A rare class keeps all its rows, up to a quarter
        of the sample, since they carry most of what there is to learn."""
        order = np.random.default_rng(seed_of(seed, "sample", self.name)).permutation(len(self.train))
        assured = np.concatenate([order[labels[self.train[order]] == label][: rows // 4] for label in (0, 1)])
        kept = np.sort(np.concatenate([assured, order[~np.isin(order, assured)]])[:rows])
        return Split(self.name, self.train[kept], self.test, self.inner[kept])


def make_split(data: Dataset, name: str, is_test: np.ndarray, inner_folds: int, seed: int) -> Split:
    train = np.flatnonzero(~is_test)
    inner = deal(data.patients[train], inner_folds, seed_of(seed, "inner", name), data.labels[train])
    return Split(name, train, np.flatnonzero(is_test), inner)


def outer_splits(data: Dataset, folds: np.ndarray, inner_folds: int, seed: int) -> list[Split]:
    """One split for each fold of each repeat, repeat by repeat."""
    return [
        make_split(data, f"{repeat + 1}.{fold + 1}", row == fold, inner_folds, seed)
        for repeat, row in enumerate(folds)
        for fold in range(row.max() + 1)
    ]


@dataclass(frozen=True, eq=False)
class Nested(Generic[T]):
    """Something for each outer split, where it is scored, and for all rows, where it becomes what is saved."""

    outer: tuple[T, ...]
    final: T

    def __iter__(self) -> Iterator[T]:
        yield from self.outer
        yield self.final

    @staticmethod
    def of(items: Iterable[U]) -> "Nested[U]":
        """From items in the order in which another `Nested` gave them."""
        *outer, final = items
        return Nested(tuple(outer), final)

    def map(self, function: Callable[[T], U]) -> "Nested[U]":
        return Nested.of(map(function, self))


def nested_splits(data: Dataset, folds: np.ndarray, inner_folds: int, seed: int) -> Nested[Split]:
    """The final split trains on every row and tests none, so the saved model comes from the very procedure scored."""
    everything = make_split(data, "all", np.zeros(len(data.labels), bool), inner_folds, seed)
    return Nested(tuple(outer_splits(data, folds, inner_folds, seed)), everything)
