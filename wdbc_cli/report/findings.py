"""The answer's side of a study, whether it comes from a folder or from `find_panels`."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import floor

import numpy as np
from scipy.special import expit, logit

from wdbc_cli.params import EvaluationParams, Params
from wdbc_cli.report import words
from wdbc_cli.report.names import Names
from wdbc_cli.report.table import Number
from wdbc_cli.study.description import Description
from wdbc_cli.study.evaluation.curves import Curves, curves_of
from wdbc_cli.study.evaluation.intervals import Estimate, Standing, exact_binomial
from wdbc_cli.study.evaluation.predictions import LikelihoodRatios, Predictions, ThresholdScores
from wdbc_cli.study.evaluation.prevalence import AtPrevalence, at_prevalence, shift_to
from wdbc_cli.study.evaluation.scores import Counts
from wdbc_cli.study.panels.reflex import protocol_cost
from wdbc_cli.study.panels.results import PanelResult, Point
from wdbc_cli.study.validation.results import ValidationResult
from wdbc_cli.tables.dataset import Dataset

LABELS = {"recommended": "Recommended", "reflex": "Protocol", "cheap": "Cheap panel", "full": "Full panel"}
WEAK_AUC = 0.6


def label_of(model: str) -> str:
    """What tables and legends call a saved model."""
    return LABELS.get(model, words.short(model, 40))


def phrase_for(model: str) -> str:
    """What a sentence calls it."""
    if model == "reflex":
        return "the protocol"
    return f"the {model} panel" if model in LABELS else f'the panel "{label_of(model)}"'


def beats_chance(auc: Estimate) -> bool:
    """Clearly, and by enough to be of use."""
    return auc.low > 0.5 and auc.value >= WEAK_AUC


@dataclass(frozen=True)
class Shares:
    """Of all patients, at one step of the protocol."""

    reached: float
    ruled_out: float
    ruled_in: float

    @property
    def going_on(self) -> float:
        return max(0.0, round(self.reached - self.ruled_out - self.ruled_in, 9))


@dataclass(frozen=True, eq=False)
class Option:
    """A panel or the protocol, as a clinic could use it."""

    name: str
    label: str
    scores: ThresholdScores
    confusion: Counts
    likelihood_ratios: LikelihoodRatios
    sensitivity_is: Standing
    no_call: float
    predictions: Predictions
    at_prevalence: AtPrevalence
    point: Point | None  # None for the protocol

    @property
    def cost(self) -> float:
        """For each patient; the protocol's is a mean."""
        return self.point.cost if self.point else self.at_prevalence.mean_cost.value

    @property
    def shown_cost(self) -> Number:
        return Number(self.cost, words.price if self.point else words.rough)

    def errors_among(self, patients: int) -> tuple[int, int]:
        """Whole missed cases and false alarms."""
        per_1000 = self.at_prevalence.missed_per_1000, self.at_prevalence.false_alarms_per_1000
        missed, alarms = (round(each.value * patients / 1000) for each in per_1000)
        return missed, alarms


@dataclass(frozen=True, eq=False)
class Findings:
    data: Dataset
    panel: PanelResult
    params: Params
    description: Description | None = None
    validation: ValidationResult | None = None

    @cached_property
    def names(self) -> Names:
        return Names.of(self.data, self.params.data.names)

    @property
    def stated_prevalence(self) -> float | None:
        return self.params.report.prevalence

    @property
    def prevalence(self) -> float:
        return self.stated_prevalence or self.panel.evaluator.prevalence

    @property
    def sensitivity_aim(self) -> float:
        return self.panel.reflex.aims.sensitivity

    @property
    def margin(self) -> str:
        """A reader should know if nobody chose it."""
        default = "default " if self.panel.margin == EvaluationParams().margin else ""
        return f"the {default}margin of {self.panel.margin:g}"

    @property
    def patients(self) -> int:
        return self.panel.evaluator.patient_count

    @property
    def cases(self) -> int:
        return round(self.panel.evaluator.class_sizes[1])

    @property
    def smaller_class(self) -> int:
        return min(self.cases, self.patients - self.cases)

    @property
    def is_too_small_for_margin(self) -> bool:
        """No interval is narrower than the weight of one patient in the smaller class."""
        return not self.has_smaller_panel and self.smaller_class * self.panel.margin <= 1

    @property
    def everything(self) -> str:
        count = len(self.data.measurements)
        return "both measurements" if count == 2 else f"all {words.numeral(count)} measurements"

    @property
    def is_informative(self) -> bool:
        """Whether the full panel does well enough for matching it to mean something."""
        return beats_chance(self.panel.full.scores.auc)

    @property
    def is_over_budget(self) -> bool:
        """Whether the recommended panel is, as only the full one can be."""
        return self.panel.budget is not None and self.panel.recommended.cost > self.panel.budget

    @property
    def is_advisable(self) -> bool:
        """Whether to set the recommended panel in bold."""
        return self.is_informative and not self.is_over_budget

    @property
    def has_smaller_panel(self) -> bool:
        return not self.is_full(self.panel.recommended)

    def is_full(self, point: Point) -> bool:
        return len(point.measurements) == len(self.data.measurements)

    def risk(self, probability: float) -> float:
        """A saved model's probability, at the stated prevalence."""
        return float(expit(logit(probability) + shift_to(self.panel.evaluator, self.stated_prevalence)))

    def panel_option(self, name: str, point: Point, label: str) -> Option:
        return Option(
            name=name,
            label=label,
            scores=point.scores.at_threshold,
            confusion=point.confusion,
            likelihood_ratios=point.likelihood_ratios,
            sensitivity_is=point.sensitivity_is,
            no_call=point.no_call,
            predictions=point.predictions,
            at_prevalence=at_prevalence(self.panel.evaluator, point.predictions, self.stated_prevalence),
            point=point,
        )

    @cached_property
    def step_shares(self) -> list[Shares]:
        """Of the saved protocol."""
        weights = [1 - self.prevalence, self.prevalence]
        return [
            Shares(*np.average(step.by_class, axis=0, weights=weights).tolist()) for step in self.panel.reflex.steps
        ]

    @cached_property
    def protocol(self) -> Option:
        reflex, evaluator, stated = self.panel.reflex, self.panel.evaluator, self.stated_prevalence
        referred = self.step_shares[1].reached if len(reflex.steps) > 1 else 0
        in_use = replace(
            at_prevalence(evaluator, reflex.predictions, stated),
            mean_cost=protocol_cost(evaluator, reflex.steps, reflex.predictions, stated),
            referred=exact_binomial(referred * self.patients, self.patients),  # By the saved protocol, as in `reflex`
        )
        return Option(
            name="reflex",
            label=label_of("reflex"),
            scores=reflex.scores,
            confusion=reflex.confusion,
            likelihood_ratios=reflex.likelihood_ratios,
            sensitivity_is=reflex.aims.sensitivity_is,
            no_call=reflex.no_call,
            predictions=reflex.predictions,
            at_prevalence=in_use,
            point=None,
        )

    def label(self, model: str) -> str:
        if model == "recommended" and not self.is_informative:
            return "Cheapest match"
        return label_of(model)

    def is_shown(self, model: str) -> bool:
        """A recommended panel that is the full one is shown once, as that."""
        return model != "recommended" or self.has_smaller_panel

    @cached_property
    def options(self) -> dict[str, Option]:
        """Every saved model, by its name."""
        panels = {name: point for name, point in self.panel.panels.items() if self.is_shown(name)}
        options = {name: self.panel_option(name, point, self.label(name)) for name, point in panels.items()}
        first = {"recommended": options.pop("recommended")} if self.has_smaller_panel else {}
        return {**first, "reflex": self.protocol, **options}

    @property
    def recommended(self) -> Option:
        return self.options["recommended" if self.has_smaller_panel else "full"]

    @cached_property
    def curves(self) -> dict[str, Curves]:
        """Of each of `options`."""
        return {
            name: curves_of(self.panel.evaluator, option.predictions, self.stated_prevalence)
            for name, option in self.options.items()
        }

    @cached_property
    def trade_offs(self) -> list[tuple[Estimate, Estimate, Estimate]]:
        """The mean cost, sensitivity and specificity of the protocol under each tolerance, cheapest first."""
        rows = []
        for each in self.panel.reflex.curve:
            cost = at_prevalence(self.panel.evaluator, each.predictions, self.stated_prevalence).mean_cost
            rows.append((cost, each.sensitivity, each.specificity))
        return sorted(rows, key=lambda row: row[0].value)


def what_it_found(counts: Counts) -> str:
    """Counts are means over the repeats, so they are "about" unless they are whole."""

    def some(count: float, shown: int) -> str:
        return f"{shown:,}" if abs(count - shown) < 0.05 else f"about {shown:,}"

    def errors(count: float) -> int:
        """Rounded against the model, and never down to none."""
        return max(floor(count + 0.5), int(count >= 0.05))

    cases = round(counts.found + counts.missed)
    others = round(counts.false_alarms + counts.cleared)
    found = some(counts.found, cases - errors(counts.missed))
    if counts.missed < 0.5:
        found = "nearly all" if errors(counts.missed) else "all"
    alarms = some(counts.false_alarms, errors(counts.false_alarms))
    noun = "false alarm" if errors(counts.false_alarms) <= 1 else "false alarms"
    clauses = []
    if cases:
        clauses.append(f"found {found} of the {words.counted(cases, 'case')}")
    if others:
        clauses.append(
            f"raised {'no' if alarms == '0' else alarms} {noun} among the {words.counted(others, 'patient')} without "
            "the disease"
        )
    return ", and ".join(clauses)
