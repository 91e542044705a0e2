"""Which column holds the diagnosis, and which of its values mean the disease."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from wdbc_cli.errors import InputError, MissingSettingError
from wdbc_cli.params import DataParams
from wdbc_cli.tables.cells import Cells, Levels
from wdbc_cli.tables.dataset import Layout
from wdbc_cli.tables.names import counted, listing, names_an_outcome, words
from wdbc_cli.tables.notation import is_number, level_key, plain_number
from wdbc_cli.tables.read.summaries import FOOT
from wdbc_cli.tables.table import Table

MOST_VALUES = 20

# Pairs of (disease, no disease). All of a column must come from one pair, so that M/F says nothing.
_TUMOUR = ({"m", "malignant", "malign", "cancer"}, {"b", "benign"})
_ANSWER = ({"yes", "y", "true", "t"}, {"no", "n", "false", "f"})
_RESULT = (
    {"positive", "pos", "p", "+", "tested_positive", "present", "presence", "detected"},
    {"negative", "neg", "n", "-", "tested_negative", "absent", "absence", "not detected"},
)
_STATE = (
    {"disease", "diseased", "sick", "ill", "case", "abnormal", "cancer", "malignant", "tumor", "tumour", "affected"},
    {"healthy", "control", "normal", "benign", "no disease", "no cancer", "unaffected"},
)
# Under a name such as "healthy", a "yes" is not the disease.
_GOOD_NEWS = _STATE[1] | {"no", "non", "not", "free", "negative", "alive", "survived", "survival", "cured", "recovered"}


def _class_name(target: str, values: Sequence[str], others: Sequence[str]) -> str:
    """What to call a class in a sentence."""
    keys = {level_key(value) for value in values}
    for word, spellings in zip(("malignant", "benign"), _TUMOUR, strict=True):
        if _fits((*values, *others), _TUMOUR) and keys <= spellings - {"cancer"}:
            return word
    shown = listing(values, "or", quote="")
    speaks = all(len(key) > 2 and not is_number(key) and key not in set().union(*_ANSWER, *_RESULT) for key in keys)
    return shown if speaks else f"{target} = {shown}"


def diagnoses(cells: Cells) -> Levels:
    """The values of a target. "Unknown" and "pending" are no diagnosis."""
    return cells.without_gaps().levels


def _fits(values: Collection[str], pair: tuple[set[str], set[str]]) -> bool:
    return {level_key(value) for value in values} <= pair[0] | pair[1]


def told_by_words(target: str, values: Collection[str]) -> list[str] | None:
    """Those of the values that mean the disease, if their words say so. Numbers never do."""
    pairs = (_TUMOUR, _STATE) if _GOOD_NEWS.intersection(words(target)) else (_TUMOUR, _STATE, _ANSWER, _RESULT)
    for pair in pairs:
        if _fits(values, pair):
            return [value for value in values if level_key(value) in pair[0]]
    return None


def _few_valued(columns: Mapping[str, Cells]) -> dict[str, Levels]:
    return {name: diagnoses(cells) for name, cells in columns.items() if 0 < cells.distinct <= MOST_VALUES}


def likely_targets(columns: Mapping[str, Cells]) -> list[str]:
    """The columns that are named as a diagnosis or hold one in words; just one, if they all say the same."""
    few = _few_valued(columns)
    found = [
        name
        for name, levels in few.items()
        if names_an_outcome(name) or (len(levels.names) > 1 and names_a_disease(levels.names))
    ]
    if found and all(_same_classes(few[found[0]], few[name]) for name in found):
        return [max(found, key=lambda name: told_by_words(name, few[name].names) is not None)]
    return found


def names_a_disease(values: Collection[str]) -> bool:
    """Whether the values are a diagnosis under any name. "Yes" or "abnormal" may be the result of one test."""
    return _fits(values, _TUMOUR) or _fits(values, (_STATE[0] - {"abnormal"}, _STATE[1]))


def _same_classes(one: Levels, other: Levels) -> bool:
    both = (one.codes >= 0) & (other.codes >= 0)
    pairs = np.unique(one.codes[both] * (MOST_VALUES + 1) + other.codes[both])
    return len(pairs) == len(one.names) == len(other.names)


def find_target(source: str, columns: Mapping[str, Cells], is_wdbc: bool, has_header: bool) -> str:
    """`columns` are those with no other role yet."""
    likely = likely_targets(columns)
    sizes = {name: len(levels.names) for name, levels in _few_valued(columns).items()}
    if not likely and is_wdbc and list(sizes.values()) == [2]:
        likely = list(sizes)
    if len(likely) == 1:
        return likely[0]
    choices = likely or sorted((name for name in sizes if sizes[name] > 1), key=lambda name: sizes[name] > 2)
    found = f"In {source}, no column is plainly the target."
    if not has_header:
        found = f"{source} has no header, so its {len(columns)} columns are numbered; data.columns can name them."
    if choices:
        found += f" The diagnosis could be in {listing(choices, 'or')}."
    raise MissingSettingError(found, "target", "which column holds the diagnosis", choices or list(columns))


def read_outcome(table: Table, target: str, data: DataParams) -> tuple[Layout, np.ndarray, dict[str, int]]:
    """The classes; each row's label, 1, 0 or NaN; and how many rows have none, by the reason."""
    cells = table.columns[target]
    if cells.distinct > MOST_VALUES:
        raise InputError(
            f'{table.source}: column "{target}" has {cells.distinct} different values, too many for a diagnosis. '
            "Set data.target to a column that holds the classes."
        )
    levels = diagnoses(cells)
    values = levels.names
    sizes = [f"{name} ({counted(count, 'row')})" for name, count in zip(values, levels.counts, strict=True)]
    holds = f'Column "{target}" holds {listing(sizes, most=MOST_VALUES, quote="") or "no labels"}.'
    if len(values) < 2:
        raise InputError(
            f"{table.source}: {holds} A study needs patients with and without the disease; check data.target."
        )
    if not data.negative:
        _check_foot(table, cells, levels, data.positive)

    negative = _given(data.negative, "negative", target, values, holds) if data.negative else []
    others = [value for value in values if value not in negative]
    if data.positive:
        positive: list[str] | None = _given(data.positive, "positive", target, values, holds)
    else:
        positive = others if negative and len(others) == 1 else told_by_words(target, others)
    if positive is None:
        raise MissingSettingError(holds, "positive", "which is the disease", others)
    negative = negative or [value for value in values if value not in positive]
    if not negative or not positive or set(negative) & set(positive):
        raise InputError(
            f"{table.source}: {holds} data.positive and data.negative must not put them in the same class."
        )

    labels = levels.mapped(1 if value in positive else 0 if value in negative else np.nan for value in values)
    blank = int(np.sum(levels.codes < 0))
    counts = {"no label": blank, "a label in neither class": int(np.isnan(labels).sum()) - blank}
    if blank > len(labels) / 3:
        table.notes.append(
            f"Caution: {blank} of {len(labels)} rows have no diagnosis, and are left out. "
            "If a blank means the same as above, or no disease, fill it in."
        )
    if len(negative) > 1 and not data.negative:
        table.notes.append(f'Column "{target}": each of {listing(negative)} counts as free of the disease.')
    names = _class_name(target, positive, negative), _class_name(target, negative, positive)
    layout = Layout(target, tuple(positive), tuple(negative), *names, leaves_others_out=bool(data.negative))
    return layout, labels, {why: count for why, count in counts.items() if count}


def _check_foot(table: Table, cells: Cells, levels: Levels, positive: Sequence[str]) -> None:
    """A line of counts or shares under the table would become a control."""
    above = {levels.names[code] for code in np.unique(levels.codes[:-FOOT]) if code >= 0}
    among_words = not any(map(is_number, above))
    strays = [
        code
        for code, (name, count) in enumerate(zip(levels.names, levels.counts, strict=True))
        if name not in above and level_key(name) not in map(level_key, positive)
        if plain_number(name) % 1 > 0 or (is_number(name) and among_words) or (count == 1 and len(above) > 1)
        if told_by_words(cells.name, [*above, name]) is None
    ]
    if above and strays:
        rows = np.flatnonzero(np.isin(levels.codes, strays))
        raise InputError(
            f"{table.at(rows[0], cells)}: only the last rows hold {listing(levels.names[code] for code in strays)}. "
            f"If they are no patients, pass over them (data.skip: {table.lines[rows].tolist()}); or list the values "
            "that mean no disease in data.negative."
        )


def _given(stated: Sequence[str], setting: str, target: str, values: Sequence[str], holds: str) -> list[str]:
    """The values that a setting names. Each word stands for its synonyms, as M does for malignant."""
    keys = {level_key(value) for value in stated}
    for pair in (_TUMOUR, _ANSWER, _RESULT):
        if _fits(values, pair):
            keys = keys.union(*(side for side in pair if side & keys))
    chosen = [value for value in values if level_key(value) in keys]
    # A list may name a grade that this sample lacks, but a word that matches nothing is a slip.
    absent = [value for value in stated if not is_number(value) and level_key(value) not in map(level_key, values)]
    if not chosen or (absent and told_by_words(target, values) is None):
        raise InputError(
            f"data.{setting} names {listing(absent or stated)}, which no row has. {holds} Choose among those."
        )
    return chosen
