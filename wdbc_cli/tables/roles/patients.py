"""Which rows are one patient's. A patient on both sides of a fold would be scored from memory."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from wdbc_cli.errors import InputError
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.dataset import Layout
from wdbc_cli.tables.names import counted, listing, names_a_person, names_a_site
from wdbc_cli.tables.notation import MISSING, NO_NUMBER
from wdbc_cli.tables.table import Table

# Equal rows are one patient if a table of this size would match that row by chance less often than this.
_CHANCE = 1e-4
_NO_ID = frozenset(text.casefold() for text in (*MISSING, *NO_NUMBER))
# S01_2, S01-pre, S01 (2), S01b or S01R2
_REPLICATE = r"^(.+?)(?:[-_. /#]\d\d?|[-_. /#][^\W\d]|(?<=\d)[-_. /#]+\(?\w{1,10}\)?|(?<=\d)[^\W\d]\d?)$"


def row_ids(cells: Cells | None, rows: int) -> np.ndarray:
    """Ids as typed, or row numbers from 1."""
    return cells.typed() if cells else np.array([str(row) for row in range(1, rows + 1)], dtype=object)


def shared(cells: Cells, pattern: str | None = None) -> np.ndarray:
    """A code that is equal for rows with the same id, or the same part of it, and -1 for rows with none."""

    def code(text: str) -> int:
        if pattern and (part := re.search(pattern, text)):
            text = part[part.lastindex or 0]
        # A hash, since a second copy of a million ids would be the peak of memory.
        return 0 if text.casefold() in _NO_ID else hash(text.casefold())

    hashes = np.fromiter(map(code, cells.typed()), np.int64)
    return np.where(hashes == 0, -1, pd.factorize(hashes)[0])


def ties_of(table: Table, layout: Layout) -> dict[str, np.ndarray]:
    """The codes of the id and of the group, which takes the id's place if it is a part of that."""
    patterns = {layout.id: None, layout.group: layout.group_pattern}
    return {name: shared(table.columns[name], patterns[name]) for name in table.columns if name in patterns}


def _mixed_share(codes: np.ndarray, labels: np.ndarray) -> float:
    """The share of groups that hold both classes."""
    codes = np.unique(codes, return_inverse=True)[1]
    ill = np.bincount(codes, labels) / np.bincount(codes)
    return float(np.mean((ill > 0) & (ill < 1)))


def find_replicates(cells: Cells, labels: np.ndarray) -> str | None:
    """The pattern that takes the patient out of ids such as S01_1 and S01_2, if they are of that kind."""
    stems = shared(cells, _REPLICATE)
    counts = np.bincount(stems[stems >= 0], minlength=1)
    people = np.count_nonzero(counts)
    if people < 5 or cells.distinct - people < 2:
        return None  # As in case_1, case_2, ...
    endings = {re.sub(_REPLICATE, lambda found: found[0].removeprefix(found[1]), text) for text in cells.texts[:1000]}
    if len(endings - set(cells.texts)) > max(6, 2 * counts.max()):
        return None  # Replicates share their few endings
    repeated = (stems >= 0) & (counts[stems] > 1)
    is_alike = _mixed_share(stems[repeated], labels[repeated]) <= 0.1
    if counts.sum() > 6 * people and not (is_alike and people >= 10):
        return None  # Sites or diagnoses that each number their patients
    if is_alike:
        return _REPLICATE
    first, second = cells.typed()[stems == counts.argmax()][[0, -1]]
    raise InputError(
        f'The ids "{first}" and "{second}" look like two samples of one patient, but many such differ in diagnosis. '
        f"If they are, give the part that names the patient: --set 'data.group={cells.name} ~ {_REPLICATE}'. "
        f"If each row is another patient: --set 'data.group={cells.name}'"
    )


def people_of(table: Table, layout: Layout, labels: np.ndarray, stated_id: str | None) -> np.ndarray:
    """A study's patients, by its id and group. A blank may stand for the one above, as where cells were merged."""
    ties = ties_of(table, layout)
    name = layout.group or layout.id
    if name and (blank := np.flatnonzero(ties[name] < 0)).size:
        raise InputError(
            f"{table.at(blank[0], table.columns[name])} is blank ({counted(len(blank), 'row')} in all), so the "
            f"patient is not known. Fill it in; or pass over a row that is no patient "
            f"(data.skip: [{table.lines[blank[0]]}]); or, if each row is another patient, name the column in "
            "data.drop and in neither data.id nor data.group."
        )
    for name in ties.keys() - {stated_id}:
        _check_not_sites(name, ties[name][ties[name] >= 0], labels[ties[name] >= 0])
    people = patients(len(labels), list(ties.values()))
    if (count := people.max() + 1) < len(labels):
        same = f"first part of {listing(ties)}" if layout.group_pattern else listing(ties, "or")
        table.notes.append(
            f"Rows with the same {same} share a fold (data.group): {len(labels)} rows make {count} groups."
        )
    return people


def _check_not_sites(name: str, codes: np.ndarray, labels: np.ndarray) -> None:
    """Folds of whole sites would make a study of 400 people one of 12."""
    groups = len(np.unique(codes))
    are_large = len(codes) >= (3 if names_a_site(name) else 8) * groups and (groups <= 30 or names_a_site(name))
    if are_large and _mixed_share(codes, labels) >= 0.5 and not names_a_person(name):
        raise InputError(
            f'Column "{name}" makes {groups} large groups that hold both classes, which look like sites and not like '
            f"patients. Name it in data.site, and not in data.group; or, if they are patients, in data.id."
        )


def with_copies(people: np.ndarray, values: np.ndarray, *, have_ids: bool, notes: list[str]) -> np.ndarray:
    """A row whose copy is in the training set would be scored from memory."""
    people = pd.factorize(people)[0]
    tied = patients(len(people), [people, _copies(values, have_ids)])
    if repeats := people.max() - tied.max():
        notes.append(f"Found {counted(repeats, 'row')} equal to another in every feature; copies share a fold.")
    return tied


def _copies(values: np.ndarray, have_ids: bool) -> np.ndarray:
    """A code that is equal for rows which repeat one another beyond chance, and -1 for all others.

    Blanks come together, so they prove nothing. Against different ids, nor do common values, such as a panel of
    tests that are all negative.
    """
    comparable = np.where(np.isnan(values), np.inf, values + 0.0)  # One spelling each of a gap and of zero
    codes = pd.factorize(np.array([hash(row.tobytes()) for row in comparable]))[0]
    repeated = np.bincount(codes)[codes] > 1
    if not repeated.any():
        return np.full(len(codes), -1)
    originals = np.unique(codes, return_index=True)[1]
    common = max(2, len(originals) / 20) if have_ids else len(originals)
    log_chance = np.full(len(codes), np.log(len(codes)))
    for column in values.T:
        levels = pd.factorize(column, use_na_sentinel=False)[0]
        counts = np.bincount(levels[originals])[levels]
        measured = np.count_nonzero(~np.isnan(column[originals]))
        log_chance += np.where(np.isnan(column) | (counts > common), 0, np.log(counts / max(1, measured)))
    return np.where(repeated & (log_chance < np.log(_CHANCE)), codes, -1)


def patients(rows: int, ties: Sequence[np.ndarray]) -> np.ndarray:
    """Number the patients in order of appearance. Rows are one patient's if any chain of equal codes joins them."""
    first = np.arange(rows)
    while True:
        before = first.copy()
        for codes in ties:
            earliest = np.full(rows + 1, rows)
            np.minimum.at(earliest, codes, first)
            first = np.where(codes >= 0, earliest[codes], first)
        first = first[first]
        if np.array_equal(first, before):
            return pd.factorize(first)[0]
