"""How numbers are written, wherever they are shown."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import isinf, isnan

from wdbc_cli.study.evaluation.intervals import Estimate, Standing
from wdbc_cli.tables.names import listing

NOTHING = "–"
DISCLAIMER = "wdbc is a research tool, not a medical device."
MOST_LETTERS = 120
STANDINGS = {"met": "met", "near": "short, within chance", "missed": "missed"}  # For a table; `meets` is for a sentence


@dataclass(frozen=True)
class Style:
    """Call it with a number to get its text."""

    spec: str  # For `format`
    sheet: str  # The same, as a spreadsheet's number format

    def __call__(self, value: float | None) -> str:
        if value is None or isnan(value):
            return NOTHING
        text = format(value, self.spec)
        if "e+" in text and abs(value) < 1e15:
            text = format(value, ",.0f")
        if isinf(value):
            text = text.replace("inf", "∞")
        return text.replace("-", "−")


class RiskStyle(Style):
    """A percentage with as many decimals as keep it from looking like 0 or 100."""

    def __call__(self, value: float | None) -> str:
        if value is None or not 0 < min(value, 1 - value) < 0.001:
            is_small = value is not None and 0 < value < 0.01  # One digit would be too rough for a cut-off
            return f"{value:.2%}" if is_small else super().__call__(value)
        return f"{min(max(value, 1e-5), 1 - 1e-5):.3%}"


class CountStyle(Style):
    """A count that is a mean over repeats keeps its decimal, if it has one."""

    def __call__(self, value: float | None) -> str:
        return super().__call__(value).removesuffix(".0")


whole = Style("z,.0f", "#,##0")
tenths = Style("z,.1f", "#,##0.0")
patients = CountStyle("z,.1f", "#,##0.0")
hundredths = Style("z,.2f", "0.00")
decimal = Style("z.3f", "0.000")
fine = Style("z.4f", "0.0000")
signed = Style("+z.3f", "+0.000;-0.000")
percent = Style("z.1%", "0.0%")
whole_percent = Style("z.0%", "0%")
signed_percent = Style("+z.1%", "+0.0%;-0.0%")
risk = RiskStyle("z.1%", "0.0##%")
amount = Style("z,.4g", "General")
rough = Style("z,.3g", "General")
price = Style(",.10g", "General")


def aim(share: float) -> str:
    """A share that the user set, with no idle decimal: 95%, 97.5%."""
    return f"{100 * share:.4g}%"


def about(share: float) -> str:
    """A whole percentage that never rounds some patients to none, or nearly all to all."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 - 1e-9 else whole_percent(share)


def points(share: float) -> str:
    """A difference between two percentages."""
    number = f"{100 * abs(share):.1f}".removesuffix(".0")
    return f"{number} point{'' if number == '1' else 's'}"


def span(estimate: Estimate, style: Style = decimal) -> str:
    """The interval alone. A dash would be misread beside a sign."""
    low, high = style(estimate.low), style(estimate.high)
    return f"{low.removesuffix('%')}{' to ' if low[0] in '+−' else '–'}{high}"


def interval(estimate: Estimate, style: Style = decimal) -> str:
    if isnan(estimate.value) or isnan(estimate.low):
        return style(estimate.value)
    return f"{style(estimate.value)} ({span(estimate, style)})"


def capitalised(text: str) -> str:
    """Unless it starts with a parameter's key."""
    if re.match(r"\w+\.\w", text):
        return text
    return text[:1].upper() + text[1:]


def uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]


def short(name: str, most: int = MOST_LETTERS) -> str:
    """Cut from the middle, since long names tend to differ at an end."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-(most // 2 - 1) :]}"


def names(items: Iterable[str], most: int = 12) -> str:
    return listing(items, most=most, quote="")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def numeral(count: int) -> str:
    small = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
    return small[count] if count < len(small) else f"{count:,}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{numeral(count)} times")


def agreeing(count: int, one: str, several: str) -> str:
    return one if count == 1 else several


def direction(difference: Estimate, above: str, below: str, unclear: str) -> str:
    """Which side of zero an interval lies on."""
    if difference.low > 0:
        return above
    return below if difference.high < 0 else unclear


def meets(standing: Standing, target: str) -> str:
    """What a result does to its aim."""
    return {
        "met": f"meets the aim of {target}",
        "near": f"falls short of the aim of {target}, though by no more than chance",
        "missed": f"clearly misses the aim of {target}",
    }[standing]
