"""Which columns name a row or a patient, or keep the books. Such a column is never a feature."""

import re
from collections.abc import Mapping

import numpy as np

from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.names import key, names_a_person, names_a_record, names_a_site, names_an_id, unnamed, words
from wdbc_cli.tables.notation import plain_number

AN_ID = "an id"
BY_LENGTH = "an id, by its long whole numbers; data.measurements keeps it"
A_ROW_NUMBER = "a row number"
REDCAP = "REDCap's bookkeeping"

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d{{1,2}}\2\d{{1,4}}|(19|20)\d\d[-/]\d\d|\d{{1,2}}[- ]?{_MONTH}[- ,]*\d{{2,4}}"
    rf"|{_MONTH}[- ](\d{{1,2}},? )?\d{{2,4}})([ t].*)?|\d{{1,2}}:\d\d:\d\d|[012]\d:[0-5]\d",
    re.IGNORECASE,
)
_DATE_WORDS = {"date", "dob", "birthdate", "datetime", "timestamp", "datum"}
_REDCAP = re.compile(r"redcap.+|complete\?column\d+|eventname|repeatinst(rument|ance)|dataaccessgroup|surveyidentifier")
_ROW_NUMBER = re.compile(r"unnamed:\d+|index|idx|row|rownames?|obs|#|s/?n|s[lr]?no")
_NUMBERED = re.compile(r".*\b(no|nr|num|number|code|barcode|key)|(?!acid)\w{1,2}id")
_COUNTED = re.compile(r"/|count|cell|cop(y|ies)|load|[dr]na|platelet|plt|wbc|rbc|area|volume|intensity|cost|income")


def _whole_numbers(cells: Cells) -> np.ndarray | None:
    """The column's numbers, if it holds only whole ones."""
    if (cells.sorted_numbers % 1).any() or sum(np.isnan(plain_number(text)) for text in cells.texts[:20]) > 2:
        return None
    numbers = cells.valued(map(plain_number, cells.texts))
    numbers = numbers[~np.isnan(numbers)]
    return numbers if len(numbers) > cells.filled / 2 and not (numbers % 1).any() else None


def may_be_measured(name: str, cells: Cells) -> bool:
    """Whether a column such as "LV ID" holds short whole numbers that repeat at random, as no ids would."""
    if not names_an_id(name) or names_a_record(name) or names_a_site(name):
        return False
    numbers = _whole_numbers(cells)
    if numbers is None or cells.distinct <= 2 or numbers.min() <= 1 or np.median(numbers) >= 1000:
        return False
    counts = np.unique(numbers, return_counts=True)[1]
    in_runs = np.count_nonzero(np.diff(numbers)) < len(counts)
    return not in_runs and counts.min() < counts.max() and len(counts) < 0.9 * len(numbers)


def _is_id(name: str, cells: Cells) -> bool:
    """By its name, or by values that nothing measured would have: P001, 007, or the names of R's rows."""
    if names_an_id(name):
        numbers = [plain_number(text.replace(",", ".")) for text in cells.texts[:20]] + [*cells.sorted_numbers[:20]]
        has_fractions = not names_a_record(name) and any(number % 1 > 0 for number in numbers)
        if has_fractions or may_be_measured(name, cells):
            return False
        return cells.distinct > 2 or key(name) == "id" or len(cells.numbers) <= 2
    if cells.distinct <= min(20, max(3, cells.filled - 1)):
        return False
    if not len(cells.sorted_numbers):
        shapes = {re.sub(r"\d+", "0", text) for text in cells.texts[:1000]}
        if name == unnamed(0) and cells.distinct == cells.filled and len(cells.words) == cells.filled:
            return True
        if shapes in ({"0-0"}, {"0 0 0"}):
            return cells.distinct == cells.filled >= 20  # Ranges and amounts would repeat
        return len(shapes) == 1 and bool(re.fullmatch(r"([^\W\d_]|#)[\w\-. /]*0\w?|#?0", shapes.pop()))
    numbered = cells.distinct == cells.filled and _NUMBERED.fullmatch(" ".join(words(name)))
    return bool(numbered) and not _COUNTED.search(key(name)) and _whole_numbers(cells) is not None


def _long_numbers(columns: Mapping[str, Cells]) -> list[str]:
    """Columns of long whole numbers that differ or are of one length: file numbers, unless they are intensities."""
    one_length = {}
    for name, cells in columns.items():
        numbers = cells.sorted_numbers
        if len(numbers) < 10 or numbers[0] < 0 or (middle := numbers[len(numbers) // 2]) < 1e4:
            continue
        # Five digits may well be a measurement, but then they heap up in the middle of their range.
        is_flat = cells.distinct == len(numbers) >= 40 and np.ptp(np.quantile(numbers, [0.25, 0.75])) > 0.4 * np.ptp(
            numbers
        )
        if middle < 1e5 and name != unnamed(0) and not (is_flat and numbers[0] >= 1e4):
            continue
        is_rounded = np.mean(numbers % 10 == 0) > 0.5
        if cells.distinct < 10 or is_rounded or _whole_numbers(cells) is None or _COUNTED.search(key(name)):
            continue
        even = np.bincount(np.log10(numbers + 0.5).clip(0).astype(int)).max() >= 0.8 * len(numbers)
        if even or cells.distinct >= 0.9 * len(numbers):
            one_length[name] = even
    are_intensities = len(one_length) > 20 or (len(one_length) > 2 and np.mean([*one_length.values()]) < 0.5)
    return [] if are_intensities else list(one_length)


def _is_row_number(name: str, cells: Cells) -> bool:
    """Whole numbers that never repeat may be a count of cells, unless they also leave almost no gaps."""
    rows = len(cells.numbers)
    if cells.distinct < rows or not rows or (numbers := _whole_numbers(cells)) is None:
        return False
    span = np.ptp(numbers) + 1
    is_rising = (np.diff(numbers) > 0).all()
    if _ROW_NUMBER.fullmatch(key(name)) or (name == unnamed(0) and (span == rows or rows >= 30 or is_rising)):
        return True
    return (span == rows and rows >= 10) or (span <= 1.5 * rows and rows >= 30)


def _is_date(name: str, cells: Cells) -> bool:
    """A spreadsheet counts days from 1900, so its dates are far larger than "days since the date of onset"."""
    numbers = cells.sorted_numbers
    if sum(count for text, count in cells.spellings.items() if _DATE.fullmatch(text)) > cells.filled / 2:
        return True
    if _DATE_WORDS.intersection(words(name)):
        return bool(np.median(numbers) > 10_000) if len(numbers) else cells.distinct > 2
    in_years = len(numbers) > 0 and numbers[0] > 19000100 and numbers[-1] < 21000000
    return in_years and bool((numbers % 10_000 <= 1231).all() and (numbers % 100 <= 31).all())


def bookkeeping(columns: Mapping[str, Cells]) -> dict[str, str]:
    """The columns that are no measurements, each with what it is."""
    found = {}
    is_redcap = any(_is_redcap(name, cells) for name, cells in columns.items())
    for name, cells in columns.items():
        if is_redcap and (_is_redcap(name, cells) or (name.endswith("_complete") and cells.distinct <= 3)):
            found[name] = REDCAP
        elif not cells.filled:
            found[name] = "empty"
        elif not names_a_record(name) and _is_date(name, cells):
            found[name] = "a date or time"
        elif _is_id(name, cells):
            found[name] = AN_ID
        elif _is_row_number(name, cells):
            found[name] = A_ROW_NUMBER
    return found | dict.fromkeys(
        _long_numbers({name: columns[name] for name in columns if name not in found}), BY_LENGTH
    )


def _is_redcap(name: str, cells: Cells) -> bool:
    if name.endswith("_complete"):  # A form's status; a question would have no 2
        return cells.distinct <= 3 and not {"2", "Complete"}.isdisjoint(cells.levels.names)
    return bool(_REDCAP.fullmatch(key(name)))


def find_id(columns: Mapping[str, Cells], kinds: Mapping[str, str]) -> str | None:
    """The column that best tells rows apart, given what `bookkeeping` found. A site's id, shared by many, does not."""
    ids = [name for name in kinds if kinds[name] in (AN_ID, BY_LENGTH) and _tells_patients(name, columns[name])]
    if ids:
        return max(ids, key=lambda name: (columns[name].is_filled.all(), names_an_id(name), columns[name].distinct))
    return next((name for name in kinds if kinds[name] == A_ROW_NUMBER), None)


def _tells_patients(name: str, cells: Cells) -> bool:
    if names_a_person(name) or key(name) == "id":
        return True
    return cells.distinct >= len(cells.numbers) / (2 if names_a_site(name) else 10)


def find_group(columns: Mapping[str, Cells], kinds: Mapping[str, str]) -> str | None:
    """A patient's id that repeats, beside another id for each sample."""
    ids = [name for name in kinds if kinds[name] in (AN_ID, BY_LENGTH)]
    repeating = [name for name in ids if 2 < columns[name].distinct < columns[name].filled]
    personal = [name for name in repeating if names_a_person(name) or key(name) == "id"]
    others = [name for name in repeating if columns[name].distinct >= max(10, len(columns[name].numbers) / 10)]
    return next(iter(personal + [name for name in others if not names_a_site(name)]), None)
