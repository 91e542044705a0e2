"""Whether the table is large enough, and how large the next study must be."""

from collections.abc import Iterator

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Block
from wdbc_cli.report.findings import Findings, phrase_for
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import counted, hundredths, whole
from wdbc_cli.study.evaluation.sample_size import OPTIMISM, RISK_PRECISION, SHRINKAGE, Development


def sample_size(findings: Findings) -> Iterator[Block]:
    size = findings.panel.sample_size
    models = {
        name: each for name, each in (("recommended", size.recommended), ("full", size.full)) if findings.is_shown(name)
    }
    verdicts = [enough_for(name, each, size.patients) for name, each in models.items()]
    if len(models) > 1 and all(each.enough for each in models.values()):
        needs = (f"{phrase_for(name)}, which needs {each.needed:,}" for name, each in models.items())
        verdicts = [f"That is enough for {', and for '.join(needs)}."]
    yield " ".join([f"The study has {counted(size.patients, 'patient')}, {size.cases:,} with the disease.", *verdicts])
    yield development_table(findings, models)
    if findings.is_informative:
        yield confirmation(findings)


def risks_overfitting(development: Development, patients: int) -> bool:
    return patients < max(development.for_shrinkage or 0, development.for_optimism or 0)


def enough_for(name: str, development: Development, patients: int) -> str:
    subject = words.capitalised(phrase_for(name))
    if development.needed is None:
        return f"{subject} does no better than chance, so no number would be enough for it."
    if development.enough:
        return f"{subject} needs {development.needed:,}, so there are enough."
    if risks_overfitting(development, patients):
        return f"{subject} needs {development.needed:,} to be fitted reliably, so its model may be overfitted."
    return f"{subject} has enough to limit overfitting, but needs {development.needed:,} to pin down the overall risk."


def development_table(findings: Findings, models: dict[str, Development]) -> Table:
    rows: list[list[Cell]] = [
        [
            findings.label(name),
            Number(each.parameters, whole),
            Number(each.r_squared, hundredths),
            *(
                Number(count, whole)
                for count in (each.for_shrinkage, each.for_optimism, each.for_overall_risk, each.needed)
            ),
        ]
        for name, each in models.items()
    ]
    note = (
        f"The criteria are a shrinkage factor of at least {SHRINKAGE:g}, an optimism in R² of at most {OPTIMISM:g}, "
        f"and an overall risk known to within {words.points(RISK_PRECISION)}. They are for a plain logistic model of "
        "the panel. A search among measurements, bends and trees all need more, so take them as the least that would "
        "do."
    )
    header = ["Panel", "Parameters", "Cox–Snell R²", "For shrinkage", "For optimism", "For overall risk", "Needed"]
    return Table("sample_size", "Patients needed to develop each model, by Riley's criteria", header, rows, note)


def confirmation(findings: Findings) -> str:
    plan = findings.panel.sample_size.confirmation
    precision = f"to know the sensitivity to within {words.points(plan.precision)}"
    why = f"That is what it takes {precision}."
    if plan.for_non_inferiority:
        why = (
            f"It takes {plan.for_sensitivity:,} {precision}, and {plan.for_non_inferiority:,} to show non-inferiority "
            f"with {words.aim(plan.power)} power."
        )
    return (
        f"A new study to confirm {phrase_for(findings.recommended.name)} needs {counted(plan.needed, 'patient')} like "
        f"these, {plan.cases:,} of them with the disease. {why}"
    )
