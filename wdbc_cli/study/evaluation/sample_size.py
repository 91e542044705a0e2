"""Whether the table is large enough for its models, and how large a study must be to confirm them."""

from dataclasses import dataclass
from math import ceil, exp, log, sqrt

import numpy as np
from scipy.special import entr, expit, logit, ndtri

from wdbc_cli.params import EvaluationParams
from wdbc_cli.study.evaluation.intervals import Z
from wdbc_cli.study.evaluation.scores import Evaluator

POWER = 0.8
SHRINKAGE = 0.9  # Riley's first criterion: overfitting inflates the coefficients by at most a tenth
OPTIMISM = 0.05  # The second: it inflates Nagelkerke's R² by at most this
RISK_PRECISION = 0.05  # The third: the overall risk is known to within this
SENSITIVITY_PRECISION = 0.05


@dataclass(frozen=True)
class Development:
    """The patients that a logistic model of this size and strength needs, by each of Riley's criteria.

    The first two are None for a model that does no better than chance: no number of patients would do.
    """

    parameters: int
    r_squared: float  # Cox and Snell's, from the cross-validated AUC
    for_shrinkage: int | None
    for_optimism: int | None
    for_overall_risk: int
    needed: int | None  # The largest of the three
    enough: bool


@dataclass(frozen=True)
class Confirmation:
    """The patients that a new study of the saved recommended model needs, at the table's prevalence."""

    for_non_inferiority: int | None  # As `patients_needed` gives it
    for_sensitivity: int  # To know it to within `precision`
    needed: int  # The larger of the two
    cases: int  # Among those
    power: float
    precision: float


@dataclass(frozen=True)
class SampleSize:
    patients: int
    cases: int
    recommended: Development
    full: Development
    confirmation: Confirmation


@dataclass(frozen=True, eq=False)
class ScoredPanel:
    parameters: int
    logits: np.ndarray


def sample_size_of(
    evaluator: Evaluator, recommended: ScoredPanel, full: ScoredPanel, *, params: EvaluationParams
) -> SampleSize:
    for_non_inferiority = patients_needed(evaluator, recommended.logits, full.logits, params.margin)
    for_sensitivity = ceil(cases_for_sensitivity(params.sensitivity, SENSITIVITY_PRECISION) / evaluator.prevalence)
    needed = max(for_non_inferiority or 0, for_sensitivity)
    return SampleSize(
        patients=evaluator.patient_count,
        cases=round(evaluator.class_sizes[1]),
        recommended=development(evaluator, recommended),
        full=development(evaluator, full),
        confirmation=Confirmation(
            for_non_inferiority=for_non_inferiority,
            for_sensitivity=for_sensitivity,
            needed=needed,
            cases=round(needed * evaluator.prevalence),
            power=POWER,
            precision=SENSITIVITY_PRECISION,
        ),
    )


def patients_needed(
    evaluator: Evaluator, logits: np.ndarray, reference_logits: np.ndarray, margin: float
) -> int | None:
    """For a new study of the two fixed models to show non-inferiority, if the true difference is the estimate.

    None if the estimate is past the margin, and 0 for the reference itself, which has nothing to show.
    """
    common = min(len(logits), len(reference_logits))
    if np.array_equal(logits[:common], reference_logits[:common]):
        return 0
    paired = evaluator.ranking(logits[:common]) - evaluator.ranking(reference_logits[:common])
    room = paired.value + margin
    if room <= 0:
        return None
    spread = sqrt(evaluator.patient_variance(paired.influence) * evaluator.patient_count)  # Of a study of one patient
    for_luck = ndtri(POWER) * spread
    by_variance = ((Z * spread + for_luck) / room) ** 2
    # The interval always allows for one more patient of the smaller class: room × n = for_luck × √n + 1 / its share.
    smaller_share = evaluator.class_sizes.min() / evaluator.patient_count
    by_one_more = ((for_luck + sqrt(for_luck**2 + 4 * room / smaller_share)) / (2 * room)) ** 2
    return ceil(max(by_variance, by_one_more))


def cases_for_sensitivity(sensitivity: float, precision: float) -> int:
    """Buderer's formula."""
    return ceil(Z**2 * sensitivity * (1 - sensitivity) / precision**2)


def development(evaluator: Evaluator, panel: ScoredPanel) -> Development:
    r_squared = r_squared_of(evaluator.ranking(panel.logits).value, evaluator.prevalence)
    return riley(panel.parameters, r_squared, prevalence=evaluator.prevalence, patients=evaluator.patient_count)


def riley(parameters: int, r_squared: float, *, prevalence: float, patients: int) -> Development:
    for_overall_risk = ceil((Z / RISK_PRECISION) ** 2 * prevalence * (1 - prevalence))
    if r_squared <= 0:
        return Development(parameters, 0.0, None, None, for_overall_risk, needed=None, enough=False)

    def patients_for(shrinkage: float) -> int:
        return ceil(parameters / ((shrinkage - 1) * log(1 - r_squared / shrinkage)))

    highest_r_squared = 1 - exp(-2 * entropy(prevalence))
    for_shrinkage = patients_for(SHRINKAGE)
    for_optimism = patients_for(r_squared / (r_squared + OPTIMISM * highest_r_squared))
    needed = max(for_shrinkage, for_optimism, for_overall_risk)
    return Development(parameters, r_squared, for_shrinkage, for_optimism, for_overall_risk, needed, patients >= needed)


def r_squared_of(auc: float, prevalence: float) -> float:
    """Cox and Snell's R² of a score with this AUC that is normal in each class, with the same variance."""
    if auc <= 0.5:
        return 0.0
    gap = sqrt(2) * ndtri(min(auc, 1 - 1e-9))
    nodes, weights = np.polynomial.hermite_e.hermegauss(64)
    left = 0.0  # The uncertainty about a patient's class once the score is known
    for share, mean in ((prevalence, gap / 2), (1 - prevalence, -gap / 2)):
        risks = expit(logit(prevalence) + gap * (mean + nodes))
        left += share * np.average(entropy(risks), weights=weights)
    return 1 - exp(-2 * (entropy(prevalence) - left))


def entropy(risk: np.ndarray | float) -> np.ndarray:
    return entr(risk) + entr(1 - risk)
