"""How one cell spells a number, a missing value or a category."""

import re
import unicodedata

from wdbc_cli.tables.names import tidy

_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
MISSING = ("", "?", ".", "NA", "N/A", "n/a", "n.a.", "NaN", "nan", "NULL", "<NA>", "\\N", *_SPREADSHEET_ERRORS)
# Among words these may be a category, as in "+" and "-". Among numbers they can only be a gap.
NOT_DONE = frozenset({"not done", "not available", "not performed", "not tested", "not measured", "cancelled"})
NO_NUMBER = frozenset({"-", "--", "–", "—", "unknown", "missing", "pending", *NOT_DONE})

_LIMIT = re.compile(r"([<>≤≥])=? ?")
_WRITTEN_WITH = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{grouping} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d{{1,3}})?",
        re.ASCII,
    )
    for mark, grouping in (".,", ",.")
}


def _plain(text: str) -> str:
    """Full-width digits, no-break spaces and the typographic minus as a keyboard has them."""
    if text.isascii():
        return text.strip()
    # Superscripts are left alone, or 10³ would become 103.
    folded = text if re.search("[²³¹⁰-⁹]", text) else unicodedata.normalize("NFKC", text)
    return folded.replace("−", "-").strip()


def limit_of(text: str) -> str:
    """The sign before a value past a detection limit, or nothing."""
    found = _LIMIT.match(_plain(text))
    return found[1] if found else ""


def readings(text: str) -> dict[str, float]:
    """The number that a cell holds under each decimal mark that can read it: "1,5" has one, "1,500" two.

    A value below a detection limit is half the limit, and one above is the limit.
    """
    digits = _LIMIT.sub("", _plain(text), count=1) if limit_of(text) else _plain(text)
    found = {}
    for mark, pattern in _WRITTEN_WITH.items():
        if pattern.fullmatch(digits):
            value = float(re.sub(rf"[^\d{mark}eE+-]", "", digits).replace(mark, "."))
            found[mark] = value / 2 if value > 0 and limit_of(text) in ("<", "≤") else value
    return found


def is_number(text: str) -> bool:
    return bool(readings(text))


def spell(number: float) -> str:
    """The shortest spelling of a number, so that the codes 1 and 1.0 are one."""
    return repr(float(number) + 0.0).removesuffix(".0")


def level_name(text: str) -> str:
    """A category as it is shown."""
    if re.fullmatch(r"[+-]?\d{1,15}([.,]\d+)?", _plain(text), re.ASCII):
        return spell(float(_plain(text).replace(",", ".")))
    return tidy(text)


def level_key(text: str) -> str:
    """What two spellings of one category share. Case is all that tells genotypes apart, so AA, Aa and aa keep it."""
    name = unicodedata.normalize("NFKC", level_name(text))
    return name if re.fullmatch(r"([a-z])\1", name, re.IGNORECASE) else name.casefold().removesuffix(".")


MISSING_KEYS = frozenset(map(level_key, MISSING))


def is_word(text: str) -> bool:
    """Whether a cell holds something other than a number or a gap."""
    return not is_number(text) and level_key(text) not in MISSING_KEYS | NO_NUMBER
