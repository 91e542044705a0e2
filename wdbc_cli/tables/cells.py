"""The cells of one column, and their values as categories or as typed."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from wdbc_cli.tables import notation
from wdbc_cli.tables.notation import MISSING_KEYS, NO_NUMBER, level_key, plain_number, readings, spell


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
    """Plain numbers are held apart from the rest, so that only each distinct text is ever looked at."""

    name: str  # As the file has it, which is what a message must give
    numbers: np.ndarray  # (rows,) NaN where the cell is blank or holds text
    texts: tuple[str, ...]  # Each occurs in some row
    codes: np.ndarray  # (rows,) an index into `texts`, or -1
    decimal: str | None = None  # The file's decimal mark, if that is known

    @classmethod
    def of_numbers(cls, name: str, numbers: np.ndarray, decimal: str | None = None) -> "Cells":
        return cls(name, numbers, (), np.broadcast_to(-1, len(numbers)), decimal)

    def _holding(self, texts: np.ndarray, rows: np.ndarray) -> "Cells":
        """With these texts, of which None is a blank, in these rows, and no other text."""
        codes = np.full(len(self.numbers), -1, np.int32)
        codes[rows], distinct = pd.factorize(texts)
        return replace(self, texts=tuple(distinct), codes=codes)

    def take(self, rows: np.ndarray) -> "Cells":
        """These rows, of which -1 gives a blank."""
        taken = Cells.of_numbers(self.name, np.where(rows < 0, np.nan, self.numbers[rows]), self.decimal)
        return taken._holding(self._per_row(self.texts, None)[rows[rows >= 0]], rows >= 0) if self.texts else taken

    def _per_row(self, per_text: Iterable, otherwise: float | str | None) -> np.ndarray:
        return np.array([*per_text, otherwise], float if isinstance(otherwise, float) else object)[self.codes]

    def valued(self, per_text: Iterable[float]) -> np.ndarray:
        """The column as numbers, given one for each text."""
        return np.where(self.codes < 0, self.numbers, self._per_row(per_text, np.nan)) if self.texts else self.numbers

    def recoded(self, changes: Mapping[str, str]) -> "Cells":
        """With these values changed, and the usual markers of a missing value blank."""
        if not changes and not self.texts:
            return self
        by_key = {level_key(old): new for old, new in changes.items()}
        numbers = self.valued(plain_number(by_key.get(level_key(text), "")) for text in self.texts).copy()

        def as_text(new: str) -> str | None:
            return new if np.isnan(plain_number(new)) and level_key(new) not in MISSING_KEYS else None

        kept = [text if level_key(text) not in MISSING_KEYS else None for text in self.texts]
        changed = (as_text(by_key[key]) if text and (key := level_key(text)) in by_key else text for text in kept)
        texts = self._per_row(changed, None)
        for old, new in by_key.items():
            rows = self.numbers == plain_number(old)
            numbers[rows] = plain_number(new)
            texts[rows] = as_text(new)
        return replace(self, numbers=numbers)._holding(texts, np.arange(len(texts)))

    def without(self, markers: Iterable[str]) -> "Cells":
        return self.recoded(dict.fromkeys(markers, "")) if self.texts else self

    def without_gaps(self) -> "Cells":
        """With "unknown", "pending" and the like blank. Beside "+", a dash is a result."""
        return self.without(NO_NUMBER - {"-"} if "+" in self.texts else NO_NUMBER)

    def rows_with(self, texts: Iterable[str]) -> np.ndarray:
        wanted = set(texts)
        return np.isin(self.codes, [code for code, text in enumerate(self.texts) if text in wanted])

    @property
    def is_filled(self) -> np.ndarray:
        return (self.codes >= 0) | ~np.isnan(self.numbers)

    @cached_property
    def filled(self) -> int:
        return int(np.count_nonzero(self.is_filled))

    @cached_property
    def sorted_numbers(self) -> np.ndarray:
        return np.sort(self.numbers[~np.isnan(self.numbers)])

    @cached_property
    def distinct(self) -> int:
        numbers = self.sorted_numbers
        return int(np.count_nonzero(numbers[1:] != numbers[:-1])) + bool(len(numbers)) + len(self.texts)

    @cached_property
    def spellings(self) -> dict[str, int]:
        """How many cells hold each text."""
        return dict(zip(self.texts, np.bincount(self.codes[self.codes >= 0]).tolist(), strict=True))

    @cached_property
    def words(self) -> dict[str, int]:
        """How many cells hold each text that no column of amounts could. A word after every number is their unit."""
        words = {text: self.spellings[text] for text in self.texts if notation.is_word(text)}
        if len(words) > 1 and sum(words.values()) > 0.8 * self.filled:
            unit, *others = {notation.unit_of(text) for text in words}
            if unit and not others and (len(unit) > 1 or not unit.isascii() or all(" " in text for text in words)):
                return {}
        return words

    def typed(self) -> np.ndarray:
        """Each cell as text; empty where blank."""
        cells = self._per_row(self.texts, "")
        known = ~np.isnan(self.numbers)
        cells[known] = [spell(number) for number in self.numbers[known]]
        return cells

    @cached_property
    def levels(self) -> Levels:
        """The column as categories. Spellings that differ only in case or spacing are one, under the commonest."""
        codes, numbers = pd.factorize(self.numbers)
        codes = np.where(self.codes >= 0, self.codes + len(numbers), codes)
        spelled = [*map(spell, numbers), *map(notation.level_name, self.texts)]
        counts: Counter[str] = Counter()
        for name, count in zip(spelled, np.bincount(codes[codes >= 0]), strict=True):
            counts[name] += count
        commonest = {level_key(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
        order = sorted(commonest, key=lambda key: (readings(key)["."].value if "." in readings(key) else np.inf, key))
        position = {key: index for index, key in enumerate(order)}
        recoded = np.array([*(position[level_key(name)] for name in spelled), -1])[codes]
        merged = tuple(sorted(counts.keys() - commonest.values()))
        return Levels(tuple(commonest[key] for key in order), recoded, merged)
