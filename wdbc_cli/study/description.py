"""What `preprocess` says of a table."""

from dataclasses import dataclass

from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.serial import Detail


@dataclass(frozen=True)
class ClassSummary:
    """One feature in one class: the quartiles of an amount or the count of a level, and NaN for the other."""

    feature: str
    column: str
    label: int
    rows: int
    missing: int
    count: float
    q1: float
    median: float
    q3: float


@dataclass(frozen=True)
class Description:
    rows: int
    positives: int
    features: int
    cheap_features: int
    missing_cells: int
    censored_cells: int
    rows_left_out: int
    patients: int
    prevalence: float
    majority_share: float
    folds: int
    repeats: int
    gaps_auc: Estimate | None
    by_class: Detail[tuple[ClassSummary, ...]]
