"""What is known of the Wisconsin Diagnostic Breast Cancer data: its columns, their other names, and their geometry."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from wdbc_cli.tables.names import key
from wdbc_cli.tables.notation import spell

# Each measurement, with the range of its mean in the 569 patients, rounded outwards.
_RANGES = {
    "radius": (6, 29),
    "texture": (9, 40),
    "perimeter": (43, 190),
    "area": (140, 2510),
    "smoothness": (0.05, 0.17),
    "compactness": (0.01, 0.35),
    "concavity": (0, 0.43),
    "concave_points": (0, 0.21),
    "symmetry": (0.1, 0.31),
    "fractal_dimension": (0.04, 0.1),
}
MEASUREMENTS = tuple(_RANGES)
STATISTICS = ("mean", "se", "worst")
COLUMNS = tuple(f"{measurement}_{statistic}" for statistic in STATISTICS for measurement in MEASUREMENTS)
CHEAP = ("radius", "area")

_MEASUREMENT_NAMES = {
    **{key(name): name for name in MEASUREMENTS},
    **dict.fromkeys(("concavepts", "concavepoint", "points", "nconcave"), "concave_points"),
    **dict.fromkeys(("fractaldim", "fractal", "dimension"), "fractal_dimension"),
}
_STATISTIC_NAMES = {
    **dict.fromkeys(("mean", "avg", "1"), "mean"),
    **dict.fromkeys(("se", "error", "stderr", "standarderror", "sd", "std", "2"), "se"),
    **dict.fromkeys(("worst", "extreme", "largest", "max", "3"), "worst"),
}
_SPELLINGS = {
    spelling: f"{measurement}_{statistic}"
    for what, measurement in _MEASUREMENT_NAMES.items()
    for which, statistic in _STATISTIC_NAMES.items()
    for spelling in (what + which, which + what)
}


def canonical(name: str) -> str | None:
    """Our name for a column as UCI, Kaggle, scikit-learn or R spell it."""
    return _SPELLINGS.get(re.sub("^x", "", key(name)))  # R writes the matrix `x` as x.radius_mean, ...


def is_rescaled(columns: Mapping[str, np.ndarray]) -> bool:
    """Whether the values were standardised or put between 0 and 1, as no size of a nucleus is."""
    sizes = [
        columns[name]
        for name in COLUMNS
        if name in columns and re.fullmatch("(radius|area|perimeter)_(mean|worst)", name)
    ]
    return bool(sizes) and all(np.fmin.reduce(column) < 0 or np.fmax.reduce(column) <= 1 for column in sizes)


def contradiction(columns: Mapping[str, np.ndarray]) -> str | None:
    """Why these values cannot be what their names say, if most rows show it."""
    with np.errstate(all="ignore"):
        for claim, ratios, low, high in _rules(columns):
            ratios = ratios[~np.isnan(ratios)]
            if len(ratios) and np.mean((ratios >= low) & (ratios <= high)) < 0.5:
                return claim
    return None


def _rules(columns: Mapping[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray, float, float]]:
    """Nuclei are nearly round, and the largest of them are no smaller than their mean."""
    for statistic in ("mean", "worst"):
        radius, perimeter, area = (f"{name}_{statistic}" for name in ("radius", "perimeter", "area"))
        if radius in columns and perimeter in columns:
            yield f"{perimeter} is not near 2π × {radius}", columns[perimeter] / (2 * np.pi * columns[radius]), 0.9, 1.3
        if radius in columns and area in columns:
            yield f"{area} is not near π × {radius}²", columns[area] / (np.pi * columns[radius] ** 2), 0.8, 1.2
    for name in MEASUREMENTS:
        for small, large in ((f"{name}_mean", f"{name}_worst"), (f"{name}_se", f"{name}_worst")):
            if small in columns and large in columns:
                yield f"{large} is below {small}", columns[large] / columns[small], 0.999, np.inf


def bears_out(values: Sequence[np.ndarray]) -> bool:
    """Whether thirty columns without names hold WDBC's measurements, in its order."""
    for column, (low, high) in zip(values, _RANGES.values(), strict=False):
        if np.mean((column >= low) & (column <= high)) <= 0.5:
            return False
    return contradiction(dict(zip(COLUMNS, values, strict=True))) is None


def bundled() -> dict[str, np.ndarray]:
    """The whole table, from the copy that comes with scikit-learn."""
    from sklearn.datasets import load_breast_cancer

    features, benign = load_breast_cancer(return_X_y=True)
    first = {"id": np.arange(1, len(benign) + 1), "diagnosis": np.where(benign, "benign", "malignant")}
    return first | dict(zip(COLUMNS, features.T, strict=True))


def export_csv() -> str:
    columns = bundled()
    cells = (values if name == "diagnosis" else map(spell, values) for name, values in columns.items())
    return "".join(",".join(row) + "\n" for row in [columns, *zip(*cells, strict=True)])
