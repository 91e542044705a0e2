"""Cutting columns into a few round-numbered bands that together follow a model's log odds."""

from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10

import numpy as np

from wdbc_cli.tables.dataset import Dataset

MOST_COLUMNS = 10
MOST_CUTS = 5  # Of one column
SCREENED = 40  # Columns that are tried, of a panel that has more
QUANTILES = np.linspace(0.03, 0.97, 13)
LEAST_GAIN = 0.002  # Of a cut, as a share of the variance of the log odds
LEAST_GAIN_OF_COLUMN = 0.004  # Another column is more trouble on paper than another band


@dataclass(frozen=True)
class Question:
    """Is this column at least `value`? Of a categorical column: is it this level?"""

    column: int
    value: float


def answers(data: Dataset, rows: np.ndarray, questions: list[Question]) -> np.ndarray:
    """(rows, questions): 1 for yes, 0 for no and NaN for not measured."""
    columns = np.array([question.column for question in questions], int)
    values = data.values[np.ix_(rows, columns)]
    asked = np.array([question.value for question in questions])
    categorical = np.array([bool(data.columns[column].levels) for column in columns], bool)
    return np.where(np.isnan(values), np.nan, np.where(categorical, values == asked, values >= asked))


def mean_of_measured(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ np.nan_to_num(x) / np.maximum(weights @ ~np.isnan(x), 1e-12)


def centred(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """With a gap at the mean of those who were measured, so that it says nothing of why a test was not done."""
    return np.nan_to_num(x - mean_of_measured(x, weights))


def choose_questions(
    data: Dataset, rows: np.ndarray, columns: np.ndarray, *, logits: np.ndarray, weights: np.ndarray
) -> list[Question]:
    """Forward selection, by weighted least squares on the log odds of these rows."""
    root = np.sqrt(weights)
    target = (logits - np.average(logits, weights=weights)) * root
    if len(columns) > SCREENED:
        columns = most_correlated(centred(data.values[np.ix_(rows, columns)], weights) * root[:, None], target, columns)
    questions = [each for column in columns.tolist() for each in questions_about(data, rows, column, weights)]
    if not questions:
        return []
    x = centred(answers(data, rows, questions), weights) * root[:, None]
    source = np.array([question.column for question in questions])
    cuts_so_far = np.zeros(len(questions), int)  # In each question's column
    variance = target @ target
    chosen: list[Question] = []
    while True:
        lengths = np.einsum("ij,ij->j", x, x)
        gains = (target @ x) ** 2 / np.maximum(lengths, 1e-6 * weights.sum())
        is_full = len({question.column for question in chosen}) == MOST_COLUMNS
        price = np.where(cuts_so_far > 0, LEAST_GAIN, np.inf if is_full else LEAST_GAIN_OF_COLUMN)
        profits = np.where(cuts_so_far < MOST_CUTS, gains / (variance + 1e-12) - price, 0)
        best = int(profits.argmax())
        if profits[best] <= 0:
            return sorted(chosen, key=lambda question: (question.column, question.value))
        chosen.append(questions[best])
        cuts_so_far += source == source[best]
        direction = x[:, best] / np.sqrt(lengths[best])
        x -= np.outer(direction, direction @ x)  # What is left of each question once this one is known


def most_correlated(x: np.ndarray, target: np.ndarray, columns: np.ndarray) -> np.ndarray:
    strength = np.abs(target @ x) / (np.linalg.norm(x, axis=0) + 1e-300)
    return columns[np.argsort(-strength, kind="stable")[:SCREENED]]


def questions_about(data: Dataset, rows: np.ndarray, column: int, weights: np.ndarray) -> list[Question]:
    values = data.values[rows, column]
    measured = ~np.isnan(values)
    distinct, index = np.unique(values[measured], return_inverse=True)
    if data.columns[column].levels:
        return [Question(column, level) for level in distinct.tolist()]
    if len(distinct) <= len(QUANTILES):
        return [Question(column, roundest(*pair)) for pair in pairwise(distinct.tolist())]
    mass = np.bincount(index, weights[measured]).cumsum()
    edges = np.unique(distinct[np.searchsorted(mass, QUANTILES * mass[-1])])
    if len(edges) < len(QUANTILES) / 2:  # Most patients share a value, as at a detection limit
        edges = np.union1d(edges, distinct[[0, 1, len(distinct) // 2, -2, -1]])
    return [Question(column, roundest(*pair)) for pair in pairwise(edges.tolist())]


def roundest(low: float, high: float) -> float:
    """The number above `low`, and at most `high`, that takes the fewest digits; of several, the most central."""
    if low < 0 <= high:
        return 0.0
    for exponent in range(floor(log10(max(-low, high))), floor(log10(high - low)) - 2, -1):
        for step in (10.0**exponent, 10.0**exponent / 2):
            nearest = round((low + high) / 2 / step)
            for multiple in (nearest, nearest + 1):
                number = round(multiple * step, 1 - exponent)
                if low < number <= high:
                    return number
    return high
