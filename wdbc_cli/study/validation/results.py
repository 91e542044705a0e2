"""What validation finds. The attributes are the keys of the stage's `metrics.json`."""

from dataclasses import dataclass

from wdbc_cli.study.evaluation.calibration import Calibration
from wdbc_cli.study.evaluation.intervals import Estimate, Verdict
from wdbc_cli.study.evaluation.predictions import (
    Differences,
    LikelihoodRatios,
    Predictions,
    Scores,
    ThresholdScores,
)
from wdbc_cli.study.evaluation.scores import Counts, Evaluator
from wdbc_cli.study.serial import Detail


@dataclass(frozen=True)
class StepShares:
    """A step of the protocol, with shares of all the cohort's patients."""

    measurements: tuple[str, ...]
    reached: float
    ruled_out: float
    ruled_in: float


@dataclass(frozen=True, eq=False)
class ModelValidation:
    """One saved model on one cohort. If `mostly_unmeasured` names anything, all from `scores` on is left empty."""

    rows: int  # Every labelled row of the cohort. None is dropped: one with no call counts as called wrongly
    no_call: int  # Rows that had none of its measurements
    needed: dict[str, int]  # For each of its measurements, the rows that it was asked for
    unmeasured: dict[str, int]  # For each that some of those rows lack, how many do
    mostly_unmeasured: tuple[str, ...]  # The measurements that keep it from being validated
    scores: Scores | None = None  # `at_threshold` is at the saved cut-offs
    confusion: Counts | None = None
    likelihood_ratios: LikelihoodRatios | None = None
    rule_in: ThresholdScores | None = None  # At the second threshold, if it has one
    calibration: Calibration | None = None
    vs_full: Estimate | None = None  # In AUC. This and the next two are also None if the reference is not validated
    verdict: Verdict | None = None
    vs_full_at_threshold: Differences | None = None
    mean_cost: Estimate | None = None  # Of the steps that each patient reached; None if the model knows no prices
    steps: tuple[StepShares, ...] = ()  # Only for a protocol
    predictions: Detail[Predictions | None] = None


@dataclass(frozen=True)
class Spread:
    """One column in one table, by patients."""

    missing: float  # A share
    q1: float  # The quartiles are NaN for a category, and for a column of gaps
    median: float
    q3: float
    levels: dict[str, float]  # A category's shares among those who have a value; also a two-valued number's


@dataclass(frozen=True)
class ColumnShift:
    column: str
    study: Spread
    cohort: Spread
    # The cohort less the study; for a category, of the level that differs most. NaN with under ten values on a side.
    standardised_difference: float


@dataclass(frozen=True)
class Shift:
    """How a cohort differs from the study."""

    study_prevalence: float
    shifted: tuple[str, ...]  # Columns with a standardised difference of 0.5 or more either way, the largest first
    more_often_missing: tuple[str, ...]  # By 20 points or more, the largest first
    rows_from_study: int  # Rows identical to one of the study's; 0 if chance would explain them
    columns: Detail[tuple[ColumnShift, ...]]


@dataclass(frozen=True, eq=False)
class CohortValidation:
    source: str  # The file's name, without its folder
    rows: int  # Labelled
    unlabelled_rows: int  # Not scored
    patients: int
    cases: int  # Patients
    prevalence: float
    majority_share: float
    models: dict[str, ModelValidation]  # By the name that `predict --model` takes
    shift: Shift | None  # None under `predict` with a model that is away from its study
    notes: tuple[str, ...]  # From reading the file
    evaluator: Detail[Evaluator]  # Scores any `predictions` above


@dataclass(frozen=True, eq=False)
class ValidationResult:
    cohorts: dict[str, CohortValidation]
