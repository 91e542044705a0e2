"""Which columns are features, and of which kind. The rest would leak the answer or mislead, and are set aside."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.dataset import Column
from wdbc_cli.tables.identity import is_id, is_row_number
from wdbc_cli.tables.names import listing, words
from wdbc_cli.tables.notation import is_number, limit_of
from wdbc_cli.tables.outcome import MOST_VALUES

MOST_LEVELS = 50

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d{{1,2}}\2\d{{1,4}}|(19|20)\d\d[-/]\d\d|\d{{1,2}}[- ]?{_MONTH}[- ,]*\d{{2,4}}"
    rf"|{_MONTH}[- ](\d{{1,2}},? )?\d{{2,4}})([ t].*)?|\d{{1,2}}:\d\d:\d\d|[012]\d:[0-5]\d",
    re.IGNORECASE,
)
_WITH_UNIT = re.compile(r"([$€£]?) ?[<>]?[+-]?\d[\d.,]* ?(\D*)")
_DATE_WORDS = {"date", "dob", "birthdate", "datetime", "timestamp", "datum"}
_REMARK_WORDS = {"note", "notes", "comment", "comments", "remark", "remarks", "surname"}
_ADVICE = "; or list it in data.missing; or, if the column holds categories, name it in data.categorical"


@dataclass(frozen=True)
class Feature:
    column: Column
    values: np.ndarray
    censored: int = 0
    notes: tuple[str, ...] = ()


def read_feature(name: str, cells: Cells, labels: np.ndarray, categorical: bool, wanted: bool) -> Feature | str:
    """A column as a feature, or the reason to set it aside. One that the settings name is `wanted`, and trusted."""
    if not cells.filled:
        return "empty"
    if not wanted and (reason := _not_measured(name, cells)):
        return reason
    if categorical or not _holds_amounts(cells):
        levels = cells.levels
        if len(levels.names) > MOST_LEVELS and not categorical:
            return f"free text, or more than {MOST_LEVELS} categories"
        note = f'Column "{name}": took {listing(levels.merged)} for another spelling of a category.'
        values = levels.mapped(range(len(levels.names)))
        feature = Feature(Column(name, levels.names), values, notes=(note,) if levels.merged else ())
    else:
        feature = Feature(Column(name), cells.amounts(_ADVICE), cells.censored)
    return _uninformative(feature.values, labels, wanted) or feature


def _not_measured(name: str, cells: Cells) -> str | None:
    dates = sum(count for text, count in cells.words.items() if _DATE.fullmatch(text))
    if dates > cells.filled / 2 or (_DATE_WORDS.intersection(words(name)) and _may_be_dates(cells)):
        return "a date or time"
    if is_id(name, cells):
        return "an id"
    if is_row_number(name, cells):
        return "a row number"
    if cells.words and _REMARK_WORDS.intersection(words(name)):
        return "free text"
    mostly_different = cells.distinct > max(2, 0.8 * cells.filled) or cells.distinct > max(20, cells.filled / 2)
    return "free text" if mostly_different and not _holds_amounts(cells) else None


def _may_be_dates(cells: Cells) -> bool:
    """A spreadsheet counts days from 1900, so its dates are far larger than "days since the date of onset"."""
    return bool(cells.numbers.median() > 10_000) if cells.numbers.count() else cells.distinct > 2


def _holds_amounts(cells: Cells) -> bool:
    """Whether a column is meant as numbers. If so, a bad cell is an error, and never turns it into categories."""
    plain = {text: count for text, count in cells.spellings.items() if is_number(text) and not limit_of(text)}
    numbers = int(cells.numbers.count()) + sum(plain.values())
    if numbers and numbers + cells.censored >= sum(cells.words.values()):
        return True
    units = Counter(found.groups() for text in cells.words if (found := _WITH_UNIT.fullmatch(text)))
    different = cells.numbers.nunique() + len(plain) + max(units.values(), default=0)
    return different > max(8, cells.distinct / 2)


def _uninformative(values: np.ndarray, labels: np.ndarray, wanted: bool) -> str | None:
    known = ~np.isnan(values)
    levels, codes = np.unique(values[known], return_inverse=True)
    if len(levels) < 2:
        return "constant" if len(levels) else "empty"
    # With few rows to a value, chance alone could give each value one class.
    if len(levels) > MOST_VALUES or len(codes) < max(4 * len(levels), min(len(labels), 20)):
        return None
    share = np.bincount(codes, labels[known]) / np.bincount(codes)
    if set(share) != {0, 1}:
        return None
    if len(levels) == 2:
        return "a copy of the label"
    return None if wanted else "each of its values gives the label away"


def suspicion(feature: Feature, labels: np.ndarray) -> list[str]:
    """A warning for a column that is kept although it looks too good: only the user knows how it was made."""
    known = ~np.isnan(feature.values)
    sick, well = (feature.values[known & (labels == label)] for label in (1, 0))
    if min(len(sick), len(well)) < 10:
        return []
    apart = sick.min() > well.max() or sick.max() < well.min()
    typical = np.median(sick), np.median(well)
    nearly = typical[0] != typical[1] and min(np.mean(sick == typical[0]), np.mean(well == typical[1])) >= 0.97
    if not (apart or nearly):
        return []
    return [
        f'Column "{feature.column.name}" alone tells the classes apart{"" if apart else " in nearly every row"}. '
        "If the diagnosis was made from it, or it from the diagnosis, name it in data.drop."
    ]
