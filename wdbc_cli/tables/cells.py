"""The cells of one column, and their values as numbers, as categories or as typed."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wdbc_cli.errors import InputError
from wdbc_cli.tables.dialect import two_readings
from wdbc_cli.tables.names import tidy
from wdbc_cli.tables.notation import MISSING_KEYS, NO_NUMBER, level_key, level_name, limit_of, readings, spell


@dataclass(frozen=True)
class Levels:
    names: tuple[str, ...]  # Numbers in order, then words in order
    codes: np.ndarray  # (rows,) an index into `names`, or -1 for a missing cell
    merged: tuple[str, ...]  # Rarer spellings that were taken for one of `names`

    @property
    def counts(self) -> list[int]:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.names)).tolist()

    def mapped(self, values: Iterable[float]) -> np.ndarray:
        """For each row, the value that is given for its level, or NaN."""
        return np.array([*values, np.nan], dtype=float)[self.codes]


@dataclass(frozen=True)
class Cells:
    """Plain numbers are held apart from the rest, so that only the rest is ever looked at cell by cell.

    Both series are indexed by the record's place in the file, which lets a message name its line.
    """

    name: str
    numbers: pd.Series  # Every row; NaN where the cell is blank or is in `text`
    text: pd.Series  # Only the rows that hold something else
    decimal: str | None
    locate: Callable[[int], str]

    def _holding(self, numbers: pd.Series, text: pd.Series) -> "Cells":
        return Cells(self.name, numbers, text, self.decimal, self.locate)

    def take(self, rows: pd.Index) -> "Cells":
        # Leaving out rows at the foot, the usual case, needs no copy.
        top = self.numbers.iloc[: len(rows)]
        numbers = top if top.index.equals(rows) else self.numbers.loc[rows]
        return self._holding(numbers, self.text[self.text.index.isin(rows)])

    def without(self, markers: Collection[str] = ()) -> "Cells":
        """Blank the usual markers of a missing value, and these."""
        keys = MISSING_KEYS | {level_key(marker) for marker in markers}
        gaps = [text for text in self.spellings if level_key(text) in keys]
        codes = [readings(key)["."] for key in keys if "." in readings(key) and not limit_of(key)]
        numbers = self.numbers.mask(self.numbers.isin(codes)) if codes else self.numbers
        return self._holding(numbers, self.text[~self.text.isin(gaps)]) if gaps or codes else self

    @cached_property
    def spellings(self) -> dict[str, int]:
        """How many cells hold each text."""
        return self.text.value_counts(sort=False).to_dict() if len(self.text) else {}

    @cached_property
    def filled(self) -> int:
        return int(self.numbers.count()) + len(self.text)

    @cached_property
    def distinct(self) -> int:
        return int(self.numbers.nunique()) + len(self.spellings)

    @cached_property
    def words(self) -> dict[str, int]:
        """How many cells hold each text that no column of numbers could."""
        spellings = self.spellings.items()
        return {text: count for text, count in spellings if not readings(text) and level_key(text) not in NO_NUMBER}

    @cached_property
    def censored(self) -> int:
        """How many cells are past a detection limit."""
        return sum(count for text, count in self.spellings.items() if limit_of(text) and text not in self.words)

    def _places(self) -> np.ndarray:
        return self.numbers.index.searchsorted(self.text.index)

    def typed(self) -> np.ndarray:
        """Each cell as text; empty where blank."""
        cells = np.full(len(self.numbers), "", dtype=object)
        known = self.numbers.notna().to_numpy()
        cells[known] = [spell(number) for number in self.numbers[known]]
        cells[self._places()] = self.text.to_numpy()
        return cells

    @cached_property
    def levels(self) -> Levels:
        """The column as categories. Spellings that differ only in case or spacing are one, under the commonest."""
        codes, numbers = pd.factorize(self.numbers.to_numpy())
        text_codes, texts = pd.factorize(self.text.to_numpy())
        codes[self._places()] = text_codes + len(numbers)
        spelled = [*map(spell, numbers), *map(level_name, texts)]
        counts: Counter[str] = Counter()
        for name, count in zip(spelled, np.bincount(codes[codes >= 0]), strict=True):
            counts[name] += count
        commonest = {level_key(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
        order = sorted(commonest, key=lambda key: (readings(key).get(".", np.inf), key))
        position = {key: index for index, key in enumerate(order)}
        recoded = np.array([*(position[level_key(name)] for name in spelled), -1])[codes]
        merged = tuple(sorted(counts.keys() - commonest.values()))
        return Levels(tuple(commonest[key] for key in order), recoded, merged)

    def amounts(self, advice: str = "") -> np.ndarray:
        """The column as numbers. A cell that is not one stops the run."""
        if self.words:
            word, count = next(iter(self.words)), sum(self.words.values())
            others = f" (nor are {count - 1} more in the column)" if count > 1 else ""
            raise self.fault(word, f'"{tidy(word)[:60]}" is not a number{others}. Mend it or leave it blank{advice}.')
        values = self.numbers.to_numpy()
        if self.spellings:
            values = values.copy()
            values[self._places()] = self.text.map(self._text_values()).to_numpy(float)
        return values

    def _text_values(self) -> dict[str, float]:
        """A column has one decimal mark: that which its own cells prove, or else the file's."""
        found = {text: reading for text in self.spellings if (reading := readings(text))}
        proofs = [mark for reading in found.values() if len(reading) == 1 for mark in reading]
        if (self.numbers % 1 > 0).any():
            proofs.insert(0, self.decimal or ".")
        mark = proofs[0] if proofs else self.decimal
        for text, reading in found.items():
            if mark is None and len(set(reading.values())) > 1:
                raise self.fault(text, two_readings(text))
            if mark is not None and mark not in reading:
                raise self.fault(text, f'"{text}" does not have the decimal mark "{mark}" of the rest. Use one mark.')
            if not np.isfinite(reading[mark or "."]):
                raise self.fault(text, f'"{text}" is too large for a number. Mend it or leave it blank.')
        return {text: reading[mark or "."] for text, reading in found.items()}

    def fault(self, text: str, complaint: str) -> InputError:
        """An error that points to the first cell with this text."""
        record = self.text.index[self.text == text][0]
        return InputError(f'{self.locate(record)}, column "{self.name}": {complaint}')
