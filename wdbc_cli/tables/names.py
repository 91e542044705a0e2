"""Column names: when two spellings are one name, and what a name says of its column."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from wdbc_cli.errors import InputError, suggestion

_PERSON = "patient|subject|subj|usubj|participant|person|donor|individual"
_RECORD = "sample|specimen|record|case|study|accession|encounter|chart|serial|hospital|lab|row"
_NUMBER = "id|identifier|no|nr|num|number|code|codenumber|name|#"
# "PT" alone is a clotting time.
_PERSON_ID = re.compile(rf"({_PERSON})({_NUMBER})?|(pat|pt)({_NUMBER})|mrn|pid|seqn|(full)?name")
_RECORD_ID = re.compile(rf"({_RECORD})({_NUMBER})|id(no|nr|num|number|code)?|sample|specimen|accession")
_ROW_NUMBER = re.compile(r"unnamed:\d+|index|idx|row|rownames?|obs|#|s/?n|s[lr]?no")
_PLACEHOLDER = re.compile(r"(column|col|v|x|a|f|var|att|attr|attribute|feat|feature)?\d+")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff]")
_OUTCOMES = {"diagnosis", "dx", "target", "label", "class", "classification", "outcome", "disease", "y"}


def tidy(text: str) -> str:
    """Text as it looks: accents joined to their letters, single spaces, nothing invisible."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


def key(name: str) -> str:
    """What is left of a name without its case and spacing. Signs stay, since NEUT% is not NEUT#."""
    return re.sub(r"[\s_.\-()\[\]]", "", unicodedata.normalize("NFKC", tidy(name)).casefold())


def words(name: str) -> list[str]:
    """The words of a name, so that "PatientID" holds "id" and "lipid" does not."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def match(name: str, known: Collection[str]) -> str | None:
    """The known name that this one spells, if any."""
    if name in known:
        return name
    wanted = key(name)
    found = [other for other in known if key(other) == wanted]
    if len(found) > 1:
        raise InputError(f'"{name}" could be {listing(found, "or")}. Spell it exactly, or rename one of them.')
    return found[0] if found else None


def find(name: str, known: Collection[str], setting: str, source: str) -> str:
    """The known name that a setting spells; it must be one."""
    found = match(name, known)
    if found is None:
        hint = suggestion(name, known) or f" It has {listing(known)}."
        raise InputError(f'data.{setting} names "{name}", but {source} has no such column.{hint}')
    return found


def listing(names: Iterable[str], joint: str = "and", most: int = 12, quote: str = '"') -> str:
    """Names for a sentence: "a", "b" and "c"."""
    shown = [f"{quote}{name}{quote}" for name in names]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1} more"]
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def unnamed(position: int) -> str:
    """The name of a column that the file does not name."""
    return f"column {position + 1}"


def is_placeholder(name: str) -> bool:
    """Whether a name, such as V7, says only where its column stands."""
    return bool(_PLACEHOLDER.fullmatch(key(name)))


def names_a_person(name: str) -> bool:
    return bool(_PERSON_ID.fullmatch(key(name)))


def names_an_id(name: str) -> bool:
    parts = words(name)
    ends = {*parts[:1], *parts[-1:]}
    return names_a_person(name) or bool(_RECORD_ID.fullmatch(key(name)) or ends & {"id", "identifier", "uuid"})


def names_a_row_number(name: str) -> bool:
    return bool(_ROW_NUMBER.fullmatch(key(name)))


def names_an_outcome(name: str) -> bool:
    parts = set(words(name))
    return key(name) in _OUTCOMES or bool(parts & {"diagnosis", "outcome"} and not parts & {"age", "year", "date"})


def free_name(name: str) -> str:
    """A feature's name in our own tables, whose first columns are `id` and `label`."""
    return f"{name} (feature)" if name in ("id", "label") else name
