"""What the panel study finds. The attributes are the keys of the stage's `metrics.json`."""

from dataclasses import dataclass

from wdbc_cli.study.evaluation.disparities import Gap
from wdbc_cli.study.evaluation.intervals import Estimate, Standing, Verdict
from wdbc_cli.study.evaluation.predictions import (
    Differences,
    LikelihoodRatios,
    Predictions,
    Scores,
    ThresholdScores,
)
from wdbc_cli.study.evaluation.sample_size import SampleSize
from wdbc_cli.study.evaluation.scores import Counts, FoldEvaluator
from wdbc_cli.study.evaluation.subgroups import Sites, Subgroup
from wdbc_cli.study.panels.points import PointsResult
from wdbc_cli.study.panels.protocol import Protocol
from wdbc_cli.study.serial import Detail


@dataclass(frozen=True)
class AmongMeasured:
    """A comparison among the patients who had a measurement that one side omits, and that many patients lack."""

    measurement: str
    patients: int
    difference: Estimate  # In AUC
    verdict: Verdict


@dataclass(frozen=True)
class RuleIn:
    """The second threshold, aimed at `evaluation.specificity`."""

    threshold: float  # A probability
    scores: ThresholdScores
    likelihood_ratios: LikelihoodRatios
    specificity_is: Standing


@dataclass(frozen=True, eq=False)
class Point:
    """A panel and its cross-validated scores.

    On the frontier, each fold is scored on its own best panel within `cost`, and the one named is that of all rows.
    """

    measurements: tuple[str, ...]
    cost: float
    scores: Scores
    vs_full: Estimate  # In AUC
    verdict: Verdict  # Of `vs_full`, but at best inconclusive unless all `among_measured` are non-inferior too
    agreement: float  # The share of folds that chose these very measurements
    vs_full_at_threshold: Differences
    loses_specificity: bool  # By more than evaluation.specificity_margin, and clearly
    among_measured: tuple[AmongMeasured, ...]
    patients_needed: int | None  # For a new study to show it non-inferior; None if its estimate is past the margin
    threshold: float  # The saved model's, as a probability
    sensitivity_is: Standing
    confusion: Counts  # At the threshold
    no_call: float  # The share of patients who had none of its measurements
    likelihood_ratios: LikelihoodRatios
    rule_in: RuleIn | None
    beaten: bool  # Whether a cheaper point of the frontier has at least this AUC
    vs_best_at_cost: Estimate | None  # A fixed panel's AUC, less that of the frontier at the same cost
    choices: Detail[dict[str, float]]  # The share of folds that chose each measurement, if any did
    predictions: Detail[Predictions]


@dataclass(frozen=True)
class Comparison:
    """One of `panel.compare`: the first panel less the second."""

    first: str
    second: str
    auc: Estimate
    at_threshold: Differences
    verdict: Verdict  # Whether the first can replace the second
    superior: bool  # Whether the first is clearly the better: the interval of `auc` lies above zero
    among_measured: tuple[AmongMeasured, ...]


@dataclass(frozen=True)
class StepResult:
    """A step of the saved protocol. The shares are of all the study's patients, by scores that did not see them."""

    measurements: tuple[str, ...]  # Those that it adds
    cost: float  # Of adding them
    low: float  # A probability below this rules out; 0 if none does
    high: float  # One from this rules in; 1 if none does
    reached: float
    ruled_out: float
    ruled_in: float
    # The same three shares among those without the disease, and among those with it, for another prevalence.
    by_class: Detail[tuple[tuple[float, float, float], tuple[float, float, float]]]


@dataclass(frozen=True)
class CutOffs:
    """Probabilities: the first step's zone, and the last step's threshold."""

    low: float
    high: float
    threshold: float


@dataclass(frozen=True)
class ProtocolIntervals:
    referred: Estimate
    mean_cost: Estimate


@dataclass(frozen=True)
class ProtocolAims:
    sensitivity: float
    tolerance: float
    sensitivity_is: Standing
    specificity_is: Standing


@dataclass(frozen=True, eq=False)
class TradeOff:
    """The protocol that each fold would have learned with another `panel.tolerance`."""

    tolerance: float
    mean_cost: Estimate
    referred: float
    sensitivity: Estimate
    specificity: Estimate
    predictions: Predictions


@dataclass(frozen=True, eq=False)
class ProtocolResult:
    """`first`, `steps`, `referred` and `cut_offs` are the saved protocol's. Every other figure is of each fold's own
    protocol, on its test rows."""

    first: tuple[str, ...]
    chosen: bool  # Whether the first step was learned, not given
    steps: tuple[StepResult, ...]
    referred: float  # The share that goes past the first step
    no_call: float
    mean_cost: float
    intervals: ProtocolIntervals
    scores: ThresholdScores
    confusion: Counts
    likelihood_ratios: LikelihoodRatios
    missed_without_referral: float  # Cases that the first step rules out
    cut_offs: CutOffs
    sensitivity_vs_full: Estimate
    specificity_vs_full: Estimate
    aims: ProtocolAims
    curve: Detail[tuple[TradeOff, ...]]
    predictions: Detail[Predictions]


@dataclass(frozen=True)
class Availability:
    """Who had a measurement, that is, any of its columns. It is listed only if some patients did not."""

    measurement: str
    patients: int
    share_of_cases: float
    share_of_others: float


@dataclass(frozen=True)
class Term:
    name: str
    coefficient: float  # In the column's own units
    odds_ratio_per_sd: float
    if_missing: float


@dataclass(frozen=True)
class Formula:
    """Plain ridge logistic regression on a panel, with that model's own cross-validated AUC."""

    name: str
    intercept: float
    terms: tuple[Term, ...]
    auc: Estimate


@dataclass(frozen=True, eq=False)
class SavedPanel:
    """What a saved model is made of, learned from all rows. Its predictors read the dataset's columns."""

    protocol: Protocol
    rule_in: float | None = None  # Log odds


@dataclass(frozen=True, eq=False)
class PanelResult:
    frontier: tuple[Point, ...]
    recommended: Point  # `full` itself if nothing smaller can be shown to be as good
    promising: Point | None  # Only if it is cheaper than `recommended`
    cheapest_non_inferior: Point | None
    cheap: Point | None
    full: Point
    named: dict[str, Point]
    comparisons: tuple[Comparison, ...]
    reflex: ProtocolResult
    measured: tuple[Availability, ...]
    informative_gaps: tuple[str, ...]  # Columns whose gaps predict the outcome
    panels_tried: int
    learner: str
    margin: float
    specificity_margin: float
    budget: float | None
    points: PointsResult | None  # The recommended panel, to be added up on paper; None if no column earns a point
    subgroups: dict[str, dict[str, Subgroup]]  # By column and level
    subgroup_gaps: tuple[Gap, ...]  # Widest first
    sites: Sites | None
    sample_size: SampleSize
    formulas: Detail[tuple[Formula, ...]]
    evaluator: Detail[FoldEvaluator]  # Scores any `predictions` above
    # By name: recommended, full, cheap, each named panel, and reflex. The stage writes them as files of their own.
    saved: Detail[dict[str, SavedPanel]]

    @property
    def panels(self) -> dict[str, Point]:
        """Those that have a saved model, by its name."""
        cheap = {"cheap": self.cheap} if self.cheap else {}
        return {"recommended": self.recommended, **cheap, **self.named, "full": self.full}
