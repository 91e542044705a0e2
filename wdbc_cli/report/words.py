"""How numbers and methods are named, wherever they are shown."""

from collections.abc import Callable, Iterable, Mapping
from math import isnan

from wdbc_cli.tables.names import listing

Interval = Mapping[str, float | None]
Style = Callable[[float | None], str]
NOTHING = "–"
DISCLAIMER = "wdbc is a research tool, not a medical device."
FOLD_INTERVALS = "Intervals are 95%, by the corrected resampled t of Nadeau and Bengio"

ROUTES = {
    "cheap": "Logistic regression on the cheap columns",
    "joint": "A network on the cheap columns, trained on the costly columns and the label together",
    "label_only": "A network on the cheap columns, trained on the label alone",
    "expanded": "A softmax layer on the cheap columns and the predicted costly ones",
    "weighted": "A softmax layer after an expander that favours the columns that matter to the diagnosis",
    "expanded_ffnn": "A network classifier on the cheap columns and the predicted costly ones",
    "selected": "Whichever of the routes above each fold chose from its own training rows",
    "full": "Logistic regression on all the columns, or a network in a fold that clearly preferred one",
}
MODELS = {
    "gru_svm": "GRU-SVM",
    "linear_regression": "Linear regression",
    "mlp": "MLP",
    "nn_l1": "Nearest neighbour, L1",
    "nn_l2": "Nearest neighbour, L2",
    "softmax": "Softmax regression",
    "svm": "SVM",
    "logistic": "Logistic (baseline)",
    "gradient_boosting": "Boosting (baseline)",
    "rbf_svm": "RBF SVM (baseline)",
    "expander": "Expander",
    "ffnn": "Network classifier",
}
MEASURES = {"auc": "AUC", "mse": "MSE (variances)", "mse_raw": "MSE (raw units)"}


def _style(spec: str) -> Style:
    return lambda value: NOTHING if value is None or isnan(value) else format(value, spec).replace("-", "−")


decimal, percent, signed, signed_percent = _style("z.3f"), _style(".1%"), _style("+.3f"), _style("+.1%")
hundredths, fine, price = _style("z.2f"), _style("z.4f"), _style(",.10g")


def amount(value: float | None) -> str:
    """Four significant digits, and no exponent on a large number."""
    return _style(",.0f" if abs(value or 0) >= 1000 else ".4g")(value)


def patients(count: float) -> str:
    """A count that is a mean over repeats keeps one decimal."""
    return f"{count:,.1f}".removesuffix(".0")


def interval(estimate: Interval, style: Style = decimal) -> str:
    if estimate["value"] is None:
        return NOTHING
    value, low, high = (style(estimate[part]) for part in ("value", "low", "high"))
    return f"{value} ({low}{' to ' if low[0] in '+−' else '–'}{high})"


def uncapitalised(text: str) -> str:
    return text[0].lower() + text[1:]


def names(items: Iterable[str]) -> str:
    return listing(items, quote="")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def direction(difference: Interval, above: str, below: str, unclear: str) -> str:
    """Which side of zero an interval lies on."""
    return above if (difference["low"] or 0) > 0 else below if (difference["high"] or 0) < 0 else unclear
