"""The saved models on patients from elsewhere, in words. `predict` reports its labelled rows in the same way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Caution
from wdbc_cli.report.findings import Findings, phrase_for, what_it_found
from wdbc_cli.report.names import Names
from wdbc_cli.report.sections import validation_tables
from wdbc_cli.report.sections.value import benefit_in_words, calibration_in_words
from wdbc_cli.report.table import Table
from wdbc_cli.report.words import about, counted, interval, rough
from wdbc_cli.study.evaluation.curves import Curves, curves_of
from wdbc_cli.study.evaluation.intervals import standing
from wdbc_cli.study.validation.results import CohortValidation, ModelValidation, Shift


@dataclass(frozen=True, eq=False)
class ShownCohort:
    """One cohort of a study."""

    findings: Findings
    name: str
    key: str  # Starts the names of its files. It goes by number, since the user's name need not be fit for a file
    result: CohortValidation

    @property
    def models(self) -> dict[str, ModelValidation]:
        return {name: self.result.models[name] for name in self.findings.options}

    @property
    def main_models(self) -> dict[str, ModelValidation]:
        """Those that the answer is about."""
        return {name: self.models[name] for name in (self.findings.recommended.name, "reflex")}

    @cached_property
    def curves(self) -> dict[str, Curves]:
        """Of those that could be validated."""
        if not self.result.evaluator.class_sizes.all():
            return {}
        made = {name: model.predictions for name, model in self.models.items() if model.predictions}
        return {name: curves_of(self.result.evaluator, predictions) for name, predictions in made.items()}

    def shortfalls(self) -> Iterator[str]:
        """Where the main models did clearly worse than was aimed at, or than in the study. Each is a clause."""
        if self.result.shift and self.result.shift.rows_from_study:
            yield own_rows(self.result.shift)
        for name, model in self.main_models.items():
            if model.scores is None:
                continue
            subject, scores = phrase_for(name), model.scores.at_threshold
            in_study = self.findings.options[name].scores
            if self.result.cases and standing(scores.sensitivity, self.findings.sensitivity_aim) == "missed":
                yield f"{subject} found only {about(scores.sensitivity.value)} of cases"
            if scores.auc.high < in_study.auc.low:
                yield f"the AUC of {subject} fell to {words.decimal(scores.auc.value)}"
            if scores.specificity.high < in_study.specificity.low:
                yield f"the specificity of {subject} fell to {about(scores.specificity.value)}"
            if name == "recommended" and model.verdict == "inferior":
                yield f"{subject} did worse than the full panel"

    def gravest_failure(self) -> str | None:
        """As a clause for the first screen."""
        if shortfall := next(self.shortfalls(), None):
            return shortfall
        unscored = {name: model for name, model in self.main_models.items() if model.mostly_unmeasured}
        if not unscored:
            return None
        lacking = dict.fromkeys(each for model in unscored.values() for each in model.mostly_unmeasured)
        subject = words.names(map(phrase_for, unscored))
        return f"{subject} could not be validated, for lack of {self.findings.names.listed(lacking, 3)}"

    def in_words(self) -> Iterator[str | Caution]:
        """The main models, each that could not be validated, and, if those are the same, the first that could."""
        yield size_of(self.result)
        if shortfalls := [f"{words.capitalised(each)}." for each in self.shortfalls()]:
            yield Caution(" ".join(shortfalls))
        names = self.findings.names
        scored = [name for name, model in self.models.items() if model.scores]
        for name in [each for each in self.main_models if each in scored] or scored[:1]:
            yield model_in_words(phrase_for(name), self.models[name], names)
        by_reason: dict[str, list[str]] = {}
        for name, model in self.models.items():
            if name not in scored:
                by_reason.setdefault(what_it_lacks(model, names), []).append(phrase_for(name))
        if by_reason:
            yield Caution(" ".join(not_validated(subjects, reason) for reason, subjects in by_reason.items()))

    def benefit(self) -> Iterator[str]:
        if panel := next((name for name in self.curves if name != "reflex"), None):
            said = benefit_in_words(self.curves[panel].net_benefit, self.result.prevalence)
            yield f"Here, acting on the risks of {phrase_for(panel)} {said}."

    def scores_table(self) -> Table:
        return validation_tables.scores(self.models, key=self.key, title=f"Scores in {self.name}")


def cohorts_of(findings: Findings) -> list[ShownCohort]:
    cohorts = findings.validation.cohorts if findings.validation else {}
    return [
        ShownCohort(findings, words.short(name, 40), f"validation_{number}", result)
        for number, (name, result) in enumerate(cohorts.items(), start=1)
    ]


def own_rows(shift: Shift) -> str:
    return f"{shift.rows_from_study:,} of the rows are the study's own, which flatters every score"


def size_of(cohort: CohortValidation) -> str:
    patients = counted(cohort.patients, "labelled patient")
    said = f"The file {cohort.source} has {patients}, {cohort.cases:,} with the disease"
    if cohort.shift:
        said += f" ({about(cohort.prevalence)}, against {about(cohort.shift.study_prevalence)} in the study)"
    if cohort.unlabelled_rows:
        said += (
            f". Another {counted(cohort.unlabelled_rows, 'row')} had no label in either class, and could not be scored"
        )
    return f"{said}."


def what_it_lacks(model: ModelValidation, names: Names) -> str:
    def count(measurement: str) -> str:
        return f"{model.unmeasured[measurement]:,} of {model.needed[measurement]:,}"

    first, *others = model.mostly_unmeasured
    clauses = [
        f"{names(first)} is missing in {count(first)} rows",
        *(f"{names(each)} in {count(each)}" for each in others),
    ]
    said = words.names(clauses, 5)
    if any(model.needed[each] < model.rows for each in model.mostly_unmeasured):
        said += ", counting only those who reach the test"
    return said


def not_validated(subjects: Sequence[str], reason: str) -> str:
    subject = words.capitalised(words.names(subjects))
    return f"{subject} {words.agreeing(len(subjects), 'is', 'are')} not validated: {reason}."


def model_in_words(subject: str, model: ModelValidation, names: Names) -> str:
    if model.confusion is None:
        return not_validated([subject], what_it_lacks(model, names))
    said = f"{words.capitalised(subject)} {what_it_found(model.confusion)}."
    if model.no_call:
        said += f" That counts as errors the {counted(model.no_call, 'row')} with none of its tests."
    if model.steps and model.mean_cost:
        said += f" Its mean cost was {interval(model.mean_cost, rough)}."
    if model.calibration:
        said += f" Its risks {calibration_in_words(model.calibration)}."
    return said


def shift_in_words(shift: Shift, names: Names) -> str:
    said = "No column's values differ markedly from the study's."
    if shift.shifted:
        said = f"The cohort differs markedly from the study in {names.listed(shift.shifted, 8)}."
    if shift.more_often_missing:
        said += f" It has many more gaps in {names.listed(shift.more_often_missing, 8)}."
    return said


def summary(findings: Findings) -> Iterator[str | Table]:
    for cohort in cohorts_of(findings):
        size, *rest = cohort.in_words()
        yield f"Validation in {cohort.name}. {size}"
        yield from (f"Caution: {each.text}" if isinstance(each, Caution) else each for each in rest)
        yield cohort.scores_table()


def cohort_blocks(cohort: CohortValidation) -> Iterator[str | Table]:
    """For `predict`, which has one model, and may not have its study."""
    (model,) = cohort.models.values()
    yield f"{size_of(cohort)} {model_in_words('the model', model, Names())}"
    yield validation_tables.of_one_model(cohort, model)
    if cohort.shift and cohort.shift.rows_from_study:
        yield f"Caution: {own_rows(cohort.shift)}."
    elif model.scores and not cohort.shift:
        yield "Any patient whom the model learned from would flatter these figures."
