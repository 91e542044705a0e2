"""The saved models on patients from elsewhere. `predict` shows its labelled rows with the same table."""

from collections.abc import Iterator, Mapping
from math import isnan

from wdbc_cli.report import words
from wdbc_cli.report.findings import Findings, label_of, phrase_for, what_it_found
from wdbc_cli.report.names import Names
from wdbc_cli.report.sections.value import IDEAL, calibration_in_words
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import about, amount, counted, hundredths, interval, percent, rough, signed, whole
from wdbc_cli.study.evaluation.intervals import Estimate, standing
from wdbc_cli.study.validation.results import CohortValidation, ModelValidation, Shift, Spread

MOST_ROWS = 30
SAVED_CUT_OFFS = "At the saved cut-offs, with nothing refitted."


def shown_models(cohort: CohortValidation, findings: Findings) -> dict[str, ModelValidation]:
    return {name: cohort.models[name] for name in findings.options if name in cohort.models}


def failures(cohort: CohortValidation, findings: Findings) -> list[str]:
    """What went wrong for the recommended panel and the protocol, as clauses that can follow "In this cohort,"."""
    found = []
    if cohort.shift and cohort.shift.rows_from_study:
        found.append(f"{cohort.shift.rows_from_study:,} of the rows are the study's own, which flatters every score")
    for option in (findings.recommended, findings.protocol):
        model, subject = cohort.models.get(option.name), phrase_for(option.name)
        if model is None:
            continue
        if model.scores is None:
            found.append(
                f"{subject} could not be validated: most patients lack "
                f"{findings.names.listed(model.mostly_unmeasured, 3)}"
            )
            continue
        scores = model.scores.at_threshold
        aim = findings.panel.reflex.aims.sensitivity
        if not isnan(scores.sensitivity.value) and standing(scores.sensitivity, aim) == "missed":
            found.append(f"{subject} found only {about(scores.sensitivity.value)} of cases")
        if scores.auc.high < option.scores.auc.low:
            found.append(f"the AUC of {subject} fell to {words.decimal(scores.auc.value)}")
        if scores.specificity.high < option.scores.specificity.low:
            found.append(f"the specificity of {subject} fell to {about(scores.specificity.value)}")
        if option.point and model.verdict == "inferior":
            found.append(f"{subject} did worse than the full panel")
    return found


def size_of(cohort: CohortValidation) -> str:
    said = f"{cohort.source} has {counted(cohort.patients, 'labelled patient')}, {cohort.cases:,} with the disease"
    if cohort.shift:
        said += f" ({about(cohort.prevalence)}, against {about(cohort.shift.study_prevalence)} in the study)"
    if cohort.unlabelled_rows:
        said += f". Another {counted(cohort.unlabelled_rows, 'row')} had no label, and could not be scored"
    return f"{said}."


def why_not_validated(model: ModelValidation, names: Names) -> str:
    lacking = (
        f"{names(each)} in {model.unmeasured[each]:,} of {model.needed[each]:,} rows"
        for each in model.mostly_unmeasured
    )
    return words.names(lacking, 5)


def model_in_words(subject: str, model: ModelValidation, names: Names) -> str:
    subject = words.capitalised(subject)
    if model.scores is None or model.confusion is None:
        return f"{subject} is not validated, because it lacks {why_not_validated(model, names)} that need it."
    said = f"{subject} {what_it_found(model.confusion)}."
    if model.no_call:
        said += f" That counts as errors the {counted(model.no_call, 'row')} with none of its tests."
    if model.steps and model.mean_cost:
        said += f" Its mean cost was {interval(model.mean_cost, rough)}."
    if model.calibration and not model.steps:
        said += f" Its risks {calibration_in_words(model.calibration)}."
    return said


def in_words(cohort: CohortValidation, findings: Findings) -> list[str]:
    """The recommended panel and the protocol. The tables have the others."""
    models = shown_models(cohort, findings)
    main = [name for name in (findings.recommended.name, "reflex") if name in models]
    return [size_of(cohort), *(model_in_words(phrase_for(name), models[name], findings.names) for name in main)]


def table_name(kind: str, number: int) -> str:
    """Cohorts go by number, since their names need not be fit for a file."""
    return f"validation_{number}_{kind}" if kind else f"validation_{number}"


def scores_table(models: Mapping[str, ModelValidation], *, name: str, title: str) -> Table:
    rows: list[list[Cell]] = []
    for key, model in models.items():
        if model.scores:
            scores = model.scores.at_threshold
            shares = [
                Number(each, percent) for each in (scores.sensitivity, scores.specificity, scores.ppv, scores.npv)
            ]
            rows.append([label_of(key), Number(scores.auc), *shares])
            if model.rule_in:
                rule_in = model.rule_in
                shares = [
                    Number(each, percent)
                    for each in (rule_in.sensitivity, rule_in.specificity, rule_in.ppv, rule_in.npv)
                ]
                rows.append([f"{label_of(key)}, ruling in", "", *shares])
    header = ["Option", "AUC", "Sensitivity", "Specificity", "PPV", "NPV"]
    return Table(name, title, header, rows, f"{SAVED_CUT_OFFS} PPV and NPV are at the cohort's own prevalence.")


def details_table(models: Mapping[str, ModelValidation], name: str) -> Table:
    rows: list[list[Cell]] = [
        [
            label_of(key),
            "reference" if key == "full" else model.verdict or words.NOTHING,
            "" if key == "full" else Number(model.vs_full, signed),
            Number(model.calibration.slope if model.calibration else None, hundredths),
            Number(model.calibration.intercept if model.calibration else None, hundredths),
            Number(
                model.mean_cost if model.steps or not model.mean_cost else model.mean_cost.value,
                rough if model.steps else words.price,
            ),
        ]
        for key, model in models.items()
        if model.scores
    ]
    header = ["Option", "Verdict", "AUC less the full panel's", "Slope", "Intercept", "Mean cost"]
    note = IDEAL
    if "full" not in models or not models["full"].scores:
        note += " The full panel is not validated here, so nothing can be compared with it."
        rows, header = [[row[0], *row[3:]] for row in rows], [header[0], *header[3:]]
    return Table(name, "Calibration and cost", header, rows, note, text_columns=len(header) - 4 or 1)


def unmeasured_table(models: Mapping[str, ModelValidation], names: Names, name: str) -> Table:
    rows: list[list[Cell]] = [
        [
            label_of(key),
            names(measurement),
            "is not validated" if measurement in model.mostly_unmeasured else "went on without it",
            Number(model.needed[measurement], whole),
            Number(count, whole, count / max(1, model.needed[measurement])),
        ]
        for key, model in models.items()
        for measurement, count in sorted(model.unmeasured.items(), key=lambda item: -item[1])
        if model.scores or measurement in model.mostly_unmeasured
    ]
    header = ["Option", "Measurement", "So the model", "Rows that need it", "Rows that lack it"]
    return Table(
        name, "Measurements that were not made", header, rows, text_columns=3, most_shown=MOST_ROWS, grouped=True
    )


def steps_table(cohort: CohortValidation, names: Names, name: str) -> Table:
    protocol = cohort.models.get("reflex")
    rows: list[list[Cell]] = [
        [
            str(number),
            names.listed(step.measurements, 8),
            *(Number(each, percent) for each in (step.reached, step.ruled_out, step.ruled_in)),
        ]
        for number, step in enumerate(protocol.steps if protocol and protocol.scores else (), start=1)
    ]
    header = ["Step", "Adds", "Reach it", "Ruled out", "Ruled in"]
    return Table(name, "The protocol in this cohort", header, rows, "Shares are of all its patients.", text_columns=2)


def shift_in_words(shift: Shift, names: Names) -> str:
    said = f"The cohort differs markedly from the study in {names.listed(shift.shifted, 8)}."
    if not shift.shifted:
        said = "No column's values differ markedly from the study's."
    if shift.more_often_missing:
        said += f" It has many more gaps in {names.listed(shift.more_often_missing, 8)}."
    return said


def shift_table(shift: Shift, names: Names, name: str) -> Table:
    def typical(spread: Spread, level: str | None) -> Number:
        if level is not None:
            return Number(spread.levels.get(level), percent)
        return Number(Estimate(spread.median, spread.q1, spread.q3), amount)

    rows: list[list[Cell]] = []
    for each in sorted(
        shift.columns, key=lambda each: 0 if isnan(each.standardised_difference) else -abs(each.standardised_difference)
    ):
        study, cohort = each.study.levels, each.cohort.levels
        level = max(reversed(study), key=lambda level: round(abs(cohort.get(level, 0) - study[level]), 9), default=None)
        rows.append(
            [
                names.with_unit(each.column)
                if level is None
                else f"{names(each.column)}: {names.level(each.column, level)}",
                typical(each.study, level),
                typical(each.cohort, level),
                Number(each.standardised_difference, hundredths),
                Number(each.study.missing, percent),
                Number(each.cohort.missing, percent),
            ]
        )
    return Table(
        name,
        "How the cohort differs from the study",
        ["Column", "Study", "Cohort", "Standardised difference", "Missing in the study", "Missing in the cohort"],
        rows,
        "Median (quartiles), or the share at the level that differs most. The largest differences come first.",
        bounds=("lower quartile", "upper quartile"),
        most_shown=MOST_ROWS,
    )


def warning(cohort: CohortValidation, findings: Findings) -> str | None:
    found = failures(cohort, findings)
    return " ".join(f"{words.capitalised(each)}." for each in found) if found else None


def summary(findings: Findings) -> Iterator[str | Table]:
    cohorts = findings.validation.cohorts if findings.validation else {}
    for number, (name, cohort) in enumerate(cohorts.items(), start=1):
        models = shown_models(cohort, findings)
        yield f"Validation in {name}: {' '.join(in_words(cohort, findings))}"
        others = [
            key
            for key, model in models.items()
            if not model.scores and key not in (findings.recommended.name, "reflex")
        ]
        if others:
            yield " ".join(model_in_words(phrase_for(key), models[key], findings.names) for key in others)
        yield scores_table(models, name=table_name("", number), title=f"Scores in {name}")
        if said := warning(cohort, findings):
            yield f"Caution: {said}"


def cohort_blocks(cohort: CohortValidation) -> list[str | Table]:
    """For `predict`, which has one model, and may not have its study."""
    (model,) = cohort.models.values()
    blocks: list[str | Table] = [f"{size_of(cohort)} {model_in_words('the model', model, Names())}"]
    if model.scores:
        scores = model.scores.at_threshold
        shares = {
            "Sensitivity": scores.sensitivity,
            "Specificity": scores.specificity,
            "Accuracy": scores.accuracy,
            "Positive predictive value": scores.ppv,
            "Negative predictive value": scores.npv,
        }
        rows: list[list[Cell]] = [
            ["AUC", Number(scores.auc)],
            *([label, Number(each, percent)] for label, each in shares.items()),
        ]
        if model.calibration:
            rows.append(["Calibration slope", Number(model.calibration.slope, hundredths)])
            rows.append(["Calibration intercept", Number(model.calibration.intercept, hundredths)])
        note = f"{SAVED_CUT_OFFS} Calling everyone the commoner class is {percent(cohort.majority_share)} accurate."
        title = f"Scores on {counted(cohort.patients, 'labelled patient')}"
        blocks.append(Table("cohort", title, ["Measure", "Estimate (95% interval)"], rows, note))
    if cohort.shift and cohort.shift.rows_from_study:
        blocks.append(
            f"Caution: {cohort.shift.rows_from_study:,} of the rows are the study's own, which flatters every score."
        )
    elif model.scores and not cohort.shift:
        blocks.append("Any patient whom the model learned from would flatter these figures.")
    return blocks
