"""Features that are kept although something looks wrong: only the user knows how they were made."""

import re
from collections.abc import Sequence

import numpy as np

from wdbc_cli.params_file import as_yaml
from wdbc_cli.tables.names import counted
from wdbc_cli.tables.notation import spell
from wdbc_cli.tables.roles.features import Feature

_MOST_OF_A_KIND = 5
_CODE = re.compile(r"-1|-?9|-?(9{2,}[78]?|8{2,}|7{2,})(\.9+)?")


def doubts(features: Sequence[Feature], labels: np.ndarray) -> list[str]:
    """A note for each; on a wide table, for the first few of each kind."""
    kinds: list[list[str]] = [[], [], [], []]
    for feature in features:
        known = np.sort(feature.values[~np.isnan(feature.values)])
        odd = not feature.levels and len(known) >= 10
        found = feature.note, _too_good(feature, labels), odd and _code(feature, known), odd and _slip(feature, known)
        for kind, note in zip(kinds, found, strict=True):
            kind += [note] if note else []
    for kind in kinds:
        if len(kind) > _MOST_OF_A_KIND + 1:
            kind[_MOST_OF_A_KIND:] = [f"The like holds for {len(kind) - _MOST_OF_A_KIND:,} more columns."]
    return [note for kind in kinds for note in kind]


def _too_good(feature: Feature, labels: np.ndarray) -> str | None:
    known = ~np.isnan(feature.values)
    sick, well = (np.sort(feature.values[known & (labels == label)]) for label in (1, 0))
    if min(len(sick), len(well)) < 10:
        return None
    apart = sick[0] > well[-1] or sick[-1] < well[0]
    usual_sick, usual_well = sick[len(sick) // 2], well[len(well) // 2]
    nearly = usual_sick != usual_well and np.mean(sick == usual_sick) >= 0.97 and np.mean(well == usual_well) >= 0.97
    if not (apart or nearly):
        return None
    return (
        f'Caution: column "{feature.name}" alone tells the classes apart{"" if apart else " in nearly every row"}. '
        "If the diagnosis was made from it, or it from the diagnosis, name it in data.drop."
    )


def _code(feature: Feature, known: np.ndarray) -> str | None:
    """999, -9 or 0 where no measurement would be."""
    ends = [end for end in (known[0], known[-1]) if _CODE.fullmatch(spell(end))]
    inner = known[~np.isin(known, ends)] if ends else known
    found = [code for code in ends if len(inner) >= 5 and _stands_apart(code, inner)]
    if len(inner) >= 10 and inner[0] == 0 and _is_never_near_zero(inner[inner > 0]):
        found.append(0)
    if (nines := np.count_nonzero(known == 999)) >= 3 and 999 not in found:
        others = np.unique(known[known != 999], return_counts=True)[1]
        found += [999] if len(others) >= 10 and nines > 2 * others.max() else []
    if not found:
        return None
    codes = list(map(spell, found))
    rest = known[~np.isin(known, found)]
    return (
        f'Caution: column "{feature.name}" holds {" and ".join(codes)}, which may be a code for not measured. '
        f"Its other values run from {rest[0]:g} to {rest[-1]:g}. If it is a code, write "
        f"data.missing: {{{as_yaml(feature.origin)}: [{', '.join(codes)}]}}"
    )


def _stands_apart(code: float, rest: np.ndarray) -> bool:
    if code < 0 <= rest[0]:
        return code < -1 or len(np.unique(rest)) > 3  # But -1, 0 and 1 are a scale
    gap = max(code - rest[-1], rest[0] - code)
    span = rest[-1] - rest[0]
    return gap > max(1, span / 2 if abs(code) > 100 else span)


def _is_never_near_zero(values: np.ndarray) -> bool:
    """Whether these sorted amounts keep well clear of zero, as a glucose does and a count does not."""
    if len(steps := np.diff(np.unique(values))) < 10:
        return False
    spread = values[len(values) * 3 // 4] - values[len(values) // 4]
    return values[0] > 3 * steps.min() and values[0] >= spread / 2 and values[0] > values[-1] / 100


def _slip(feature: Feature, known: np.ndarray) -> str | None:
    """A few cells hundreds of times the usual value, with nothing between: another unit, or a lost decimal mark."""
    usual = known[len(known) // 2]
    top = known[len(known) * 4 // 5 :]
    if usual <= 0 or top[-1] < 100 * usual or not (jumps := np.flatnonzero(top[1:] > 30 * top[:-1])).size:
        return None
    wild = top[jumps[0] + 1 :]
    if _CODE.fullmatch(spell(wild[0])):
        return None
    return (
        f'Caution: column "{feature.name}" has {counted(len(wild), "cell")} of {wild[0]:g} or more, where {usual:g} is '
        f"usual. If that is a slip of unit, mend the file or write data.recode: {{{as_yaml(feature.origin)}: "
        f"{{{spell(wild[0])}: {wild[0] / 1000:g}}}}}; or list it in data.missing."
    )
