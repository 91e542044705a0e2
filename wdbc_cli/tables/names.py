"""Column names: when two spellings are one name, and what a name says of its column."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from wdbc_cli.errors import InputError, suggestion

_PERSON = "patient|subject|subj|usubj|participant|person|donor|individual"
_RECORD = "sample|specimen|record|case|study|accession|encounter|chart|serial|hospital|lab|row"
_NUMBER = "id|identifier|no|nr|num|number|code|codenumber|name|#"
# "PT" alone is a clotting time.
_PERSON_ID = re.compile(rf"({_PERSON})({_NUMBER})?|(pat|pt)({_NUMBER})|mrn|pid|seqn|(full)?name")
_RECORD_ID = re.compile(rf"({_RECORD})({_NUMBER})|id(no|nr|num|number|code)?|sample|specimen|accession")
_PLACEHOLDER = re.compile(r"(column|col|v|x|a|f|var|att|attr|attribute|feat|feature)?\d+")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff]")
_SITES = {"site", "centre", "center", "hospital", "clinic", "cohort", "batch", "plate", "run", "visit", "doctor"}
_OUTCOMES = {"diagnosis", "dx", "target", "label", "class", "classification", "outcome", "disease", "y"}


def tidy(text: str) -> str:
    """Text as it looks: accents joined to their letters, single spaces, nothing invisible."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


@lru_cache(maxsize=1 << 17)
def key(name: str) -> str:
    """What is left of a name without its case and spacing. Signs stay, since NEUT% is not NEUT#."""
    return re.sub(r"[\s_.\-()\[\]]", "", unicodedata.normalize("NFKC", tidy(name)).casefold())


@lru_cache(maxsize=1 << 17)
def words(name: str) -> tuple[str, ...]:
    """The words of a name, so that "PatientID" holds "id" and "lipid" does not."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def matcher(known: Collection[str]) -> Callable[[str], str | None]:
    """A function that gives the known name which another spells, if any."""
    by_key: dict[str, list[str]] = {}
    for name in known:
        by_key.setdefault(key(name), []).append(name)

    def spelled(name: str) -> str | None:
        found = by_key.get(key(name), [])
        if len(found) > 1 and name not in found:
            raise InputError(f'"{name}" could be {listing(found, "or")}. Spell it exactly, or rename one of them.')
        return name if name in found else next(iter(found), None)

    return spelled


def match(name: str, known: Collection[str]) -> str | None:
    return matcher(known)(name)


def not_found(name: str, known: Collection[str], setting: str, source: str) -> InputError:
    hint = suggestion(name, known) or f" It has {listing(known)}."
    return InputError(f'data.{setting} names "{name}", but {source} has no such column.{hint}')


def listing(names: Iterable[str], joint: str = "and", most: int = 12, quote: str = '"') -> str:
    """Names for a sentence: "a", "b" and "c"."""
    shown = [f"{quote}{name}{quote}" for name in names]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1} more"]
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"


def unnamed(position: int) -> str:
    """The name of a column that the file does not name."""
    return f"column {position + 1}"


def is_placeholder(name: str) -> bool:
    """Whether a name, such as V7, says only where its column stands."""
    return bool(_PLACEHOLDER.fullmatch(key(name)))


def names_a_person(name: str) -> bool:
    return bool(_PERSON_ID.fullmatch(key(name)))


def names_a_record(name: str) -> bool:
    """Whether a name can only be an id's. "LV ID" may be the width of a ventricle."""
    return names_a_person(name) or bool(_RECORD_ID.fullmatch(key(name)))


def names_an_id(name: str) -> bool:
    ends = {*words(name)[:1], *words(name)[-1:]}
    return names_a_record(name) or bool(ends & {"id", "identifier", "uuid"})


def names_a_site(name: str) -> bool:
    """Whether a name is that of something which many patients share."""
    return bool(_SITES.intersection(words(name)))


def names_an_outcome(name: str) -> bool:
    parts = set(words(name))
    return key(name) in _OUTCOMES or bool(parts & {"diagnosis", "outcome"} and not parts & {"age", "year", "date"})


def free_name(name: str) -> str:
    """A feature's name in our own tables, whose first columns are `id` and `label`."""
    return f"{name} (feature)" if name in ("id", "label") else name
