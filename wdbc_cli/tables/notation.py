"""How a laboratory spells an amount, a missing value or a category in one cell."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from wdbc_cli.tables.names import tidy

_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
MISSING = ("", "?", ".", "NA", "N/A", "n/a", "n.a.", "NaN", "nan", "NULL", "<NA>", "\\N", *_SPREADSHEET_ERRORS)
NOT_DONE = frozenset(
    {f"not {what}" for what in ("done", "available", "performed", "tested", "measured", "possible")}
    | {"not_done", "not-done", "unavailable", "cancelled", "canceled", "qns"}
)
# Among words these may be a category, as in "+" and "-". Among numbers they can only be a gap.
NO_NUMBER = frozenset({"-", "--", "–", "—", "unknown", "missing", "pending", "not applicable", *NOT_DONE})
PLAIN_NUMBER = r"-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?"

_POWER = re.compile(r" ?[x×*] ?10\^(-?\d+)(?= [a-zA-Z]{2}|$)")  # As in 1.2x10^5; in x10^9/L, it is part of the unit
_UNIT = re.compile(
    r"\S{0,12}/\S{1,16}|[%‰]|°[cf]?|[x×*] ?10.+|[pnuμmck]?(g|m|mol)|[fuμmd]l|[mc]m[23²³]|mmhg|k?pa|i?u|bpm|lbs?"
    r"|m?s|sec|min|h|(hour|hr|day|week|month|year|yr|unit)s?"
)


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9][0-9]{{0,2}}(?:[{grouping} '’][0-9]{{3}})+|[0-9]+"
    number = rf"(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]{{1,3}})?"
    return re.compile(
        r"(?:(?P<limit>[<>≤≥])=? ?)?[$€£]?"
        r"(?P<titre>1 ?: ?(?=[1-9])|1/(?=[1-9][0-9]))?"
        rf"(?P<number>[+-]?{number})"
        rf"(?: ?(?:[-–~]|to) ?(?!0[0-9])(?P<upper>{number}))?"
        r"(?P<plus>\+)? ?"
        r"(?P<unit>[x×*] ?10\S+(?: ?/\S+)?|(?<= )10[*^eE³⁶⁹¹]\S+|(?:[%‰°]|/(?![0-9])|[^\W\d_¹²³⁰-⁹])[^\s*↑↓]*)??"
        r"(?P<flag> ?(?:HH?|LL?|[(\[](?:HH?|LL?)[)\]]|[*↑↓]+| A| \(?(?i:high|low)\)?))?"
    )


_WRITTEN_WITH = {".": _pattern(".", ","), ",": _pattern(",", ".")}


@dataclass(frozen=True)
class Amount:
    value: float
    unit: str = ""  # In lower case; "titre" for 1:40
    censored: bool = False  # Past a detection limit
    is_loose: bool = False  # 0-2, 2+ or 4L, which beside words may be a category


def _plain(text: str) -> str:
    """Full-width digits, no-break spaces and the typographic minus as a keyboard has them, and no quotes."""
    # Superscripts are left alone, or 10³ would become 103.
    folded = text if re.search("[²³¹⁰-⁹]", text) else unicodedata.normalize("NFKC", text)
    return _unquoted(tidy(folded.replace("−", "-")))


def _unquoted(text: str) -> str:
    return re.sub(r"""\A(?:b?'(.*)'|"(.*)")\Z""", r"\1\2", text)


@lru_cache(maxsize=1 << 14)
def readings(text: str) -> dict[str, Amount]:
    """The amount that a cell holds under each decimal mark that can read it: "1,5" has one, "1,500" two."""
    plain = _POWER.sub(r"e\1", _plain(text)) if len(text) < 100 else ""
    plain = re.sub(r"\A[(\[](\d+-\d+)[)\]]\Z", r"\1", plain)  # A band, such as [20-30)
    parts = {mark: pattern.fullmatch(plain) for mark, pattern in _WRITTEN_WITH.items()}
    return {mark: amount for mark, found in parts.items() if found and (amount := _amount(found, mark))}


def _amount(parts: re.Match[str], mark: str) -> Amount | None:
    """A range is its middle. A value below a detection limit is half the limit, and one above is the limit."""

    def number(digits: str) -> float:
        return float(re.sub(rf"[^0-9{mark}eE+-]", "", digits).replace(mark, "."))

    value = number(parts["number"])
    if parts["upper"]:
        if number(parts["upper"]) <= value:
            return None
        value = (value + number(parts["upper"])) / 2
    if parts["limit"] in ("<", "≤") and value > 0:
        value /= 2
    unit = "titre" if parts["titre"] else (parts["unit"] or "").casefold().replace(" ", "").replace("×", "x")
    is_loose = bool(parts["upper"] or parts["plus"] or parts["titre"] == "1/" or re.fullmatch(r"\d+[HL]+", parts[0]))
    return Amount(value, re.sub("^u(?=[glm])", "μ", unit), bool(parts["limit"]), is_loose)


def unit_of(text: str) -> str | None:
    """The unit after a cell's amount, which may be empty; None if it holds no amount."""
    return next((amount.unit for amount in readings(text).values()), None)


def is_unit(text: str) -> bool:
    return text == "titre" or bool(_UNIT.fullmatch(text.casefold()))


def is_amount(text: str) -> bool:
    """An unknown unit does not count, since 2a is a stage and 5HT a name."""
    return (unit := unit_of(text)) is not None and (not unit or is_unit(unit))


def is_number(text: str) -> bool:
    return any(not amount.unit and not amount.is_loose for amount in readings(text).values())


def plain_number(text: str) -> float:
    """A number as a program writes it, or else NaN."""
    number = float(text) if re.fullmatch(PLAIN_NUMBER, text) else math.nan
    return number if math.isfinite(number) else math.nan


def two_readings(text: str) -> str:
    low, high = sorted((amount.value for amount in readings(text).values()), key=abs)
    return f'"{text}" could be {low:g} or {high:g}. Say which mark is decimal: --set data.decimal=. or data.decimal=,'


def spell(number: float) -> str:
    """The shortest spelling of a number, so that the codes 1 and 1.0 are one."""
    return repr(float(number) + 0.0).removesuffix(".0")


def as_text(value: object, mark: str | None = None) -> str:
    """A workbook's or a frame's cell as a text file would hold it, with this decimal mark."""
    if isinstance(value, float):
        return spell(value).replace(".", mark or ".")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def level_name(text: str) -> str:
    """A category as it is shown."""
    if re.fullmatch(r"[+-]?\d{1,15}([.,]\d+)?", plain := _plain(text), re.ASCII):
        return spell(float(plain.replace(",", ".")))
    return _unquoted(tidy(text))


@lru_cache(maxsize=1 << 14)
def level_key(text: str) -> str:
    """What two spellings of one category share. Case is all that tells genotypes apart, so AA, Aa and aa keep it."""
    name = unicodedata.normalize("NFKC", level_name(text))
    return name if re.fullmatch(r"([a-z])\1", name, re.IGNORECASE) else name.casefold().removesuffix(".")


MISSING_KEYS = frozenset(map(level_key, MISSING))
GAP_KEYS = MISSING_KEYS | NO_NUMBER


def is_word(text: str) -> bool:
    """Whether a cell holds something other than an amount or a gap."""
    return not is_amount(text) and level_key(text) not in GAP_KEYS
