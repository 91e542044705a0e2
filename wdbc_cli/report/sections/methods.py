"""Methods that a paper can quote. Each sentence stands only if its analysis was run."""

from collections.abc import Iterable, Iterator, Sequence

from wdbc_cli.report import papers, words
from wdbc_cli.report.blocks import Block, Heading
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.results import Results
from wdbc_cli.report.sections import model_methods
from wdbc_cli.report.words import counted
from wdbc_cli.study.evaluation.disparities import FALSE_GAPS, SMALLEST_GAP
from wdbc_cli.study.evaluation.intervals import METHODS
from wdbc_cli.study.panels.gaps import COMMONLY_HAD
from wdbc_cli.study.validation.scoring import FEW_ROWS, MOSTLY


def methods(results: Results) -> Iterator[Block]:
    findings = results.findings
    parts: dict[str, Sequence[Iterable[str]]] = {
        "Design": [design(results), missing_values(results)],
        "Models": [model_methods.learner(findings), model_methods.search(findings)],
        "Cut-offs and the protocol": [
            model_methods.thresholds(findings),
            model_methods.protocol(findings),
            model_methods.points(findings),
        ],
        "Statistics": [comparison(findings), intervals(findings), measures(findings), groups(findings)],
        "Validation": [validation(findings)],
        "The papers' models": [[paragraph] for paragraph in papers.methods(results)],
        "Notes from the run": [run_notes(results)],
    }
    for title, sentences in parts.items():
        if paragraphs := [text for each in sentences if (text := " ".join(each))]:
            yield Heading(title)
            yield from paragraphs


def design(results: Results) -> Iterator[str]:
    data, described, findings = results.data, results.description, results.findings
    rows = f"{counted(described.rows, 'row')} from " if described.rows > described.patients else ""
    yield (
        f"We analysed {rows}{counted(described.patients, 'patient')}, of whom {findings.cases:,} had the disease "
        f"({results.classes[1]}), with {counted(described.features, 'feature')} in "
        f"{counted(len(data.measurements), 'measurement')}."
    )
    for why, count in data.reading.left_out.items():
        yield f"We left out {counted(count, 'row')} with {why}."
    if data.setups:
        yield (
            "A panel's cost counted once each set-up that it needed "
            f"({findings.names.listed(each.name for each in data.setups)})."
        )
    elif {each.cost for each in data.measurements} == {1}:
        yield "Every measurement was given a cost of 1."
    repeats = f", drawn {words.times(described.repeats)}" if described.repeats > 1 else ""
    yield f"All models were scored on the same stratified {described.folds}-fold cross-validation{repeats}."
    if rows:
        yield "A patient's rows stayed in one fold, and together counted as one patient."
    yield (
        "Transformations, models, panels, steps and cut-offs were all learned from each fold's training rows, with "
        f"{results.params.panel.folds} inner folds. The saved models came from the same procedure on all patients."
    )
    yield "The classes were neither resampled nor reweighted for fitting."


def missing_values(results: Results) -> Iterator[str]:
    described, panel = results.description, results.panel
    if described.censored_cells:
        yield (
            f"Of the {counted(described.censored_cells, 'result')} past a detection limit, those written as <x were "
            "taken as x/2, and those written as >x as x."
        )
    if not described.missing_cells:
        yield "No value was missing."
        return
    yield f"The table had {counted(described.missing_cells, 'missing value')}."
    yield model_methods.GAPS[panel.learner]
    yield "We tested whether each column's gaps differed between the classes (χ², with Bonferroni's correction)."
    if any(option.no_call for option in results.findings.options.values()):
        yield "A patient with none of a model's measurements got no call, and was counted as called wrongly."


def comparison(findings: Findings) -> Iterator[str]:
    panel = findings.panel
    yield (
        "A panel was non-inferior to the full panel if the lower 95% bound of the paired difference in AUC was above "
        f"−{panel.margin:g}, inferior if the upper bound was below that, and otherwise inconclusive."
    )
    if any(point.among_measured for point in (*panel.frontier, *panel.panels.values())):
        yield (
            f"One that omitted a measurement which under {words.aim(COMMONLY_HAD)} of patients had was also required "
            "to be non-inferior among those who had it."
        )
    yield (
        "We recommended the cheapest non-inferior panel on the frontier, unless it lost over "
        f"{words.points(panel.specificity_margin)} of specificity with an interval that left out zero."
    )
    yield "These comparisons were not adjusted for their number."


def intervals(findings: Findings) -> Iterator[str]:
    kinds = {
        "an AUC": "auc",
        "a difference in AUC": "auc_difference",
        "sensitivity, specificity and other shares": "share",
        "a difference in shares": "share_difference",
        "a Brier score": "mean",
        "the protocol's mean cost": "protocol_cost",
        "a likelihood ratio": "combined",
        "calibration": "calibration",
    }
    yield "All intervals are 95%."
    yield from (f"For {what}, they are {METHODS[kind]}." for what, kind in kinds.items())
    yield (
        f"A difference in AUC was given an interval of at least ±1/{findings.smaller_class:,}, the weight of one "
        "patient in the smaller class."
    )


def measures(findings: Findings) -> Iterator[str]:
    yield (
        "Calibration was judged by its slope, its intercept and a restricted cubic spline of the log odds, and "
        "clinical value by net benefit. Sample size followed Riley's criteria, with R² derived from the "
        "cross-validated AUC."
    )
    if findings.stated_prevalence is not None:
        yield (
            "Mean costs, the protocol's shares, the first table's errors, predictive values, risks and net benefit "
            f"were moved to a prevalence of {words.aim(findings.stated_prevalence)} by Bayes' rule, taking each class "
            "to look as it does here."
        )


def groups(findings: Findings) -> Iterator[str]:
    panel = findings.panel
    if panel.subgroups:
        yield f"We broke the scores down by {findings.names.listed(panel.subgroups)}, at cut-offs common to all."
    if panel.sites:
        yield (
            f"We repeated the whole procedure {words.times(panel.sites.rounds)}, leaving out whole sites "
            f"({findings.names(panel.sites.column)}) in turn and scoring it on them."
        )
    if panel.subgroups or panel.sites:
        yield (
            f"A gap between one group and the rest counted as clear if it was at least {words.points(SMALLEST_GAP)}, "
            f"and significant at {words.aim(FALSE_GAPS)} by Fisher's one-sided mid-p with Bonferroni's correction."
        )


def validation(findings: Findings) -> Iterator[str]:
    if not findings.validation:
        return
    yield (
        f"The saved models were applied to {words.names(findings.validation.cohorts)} at their saved cut-offs, with no "
        "refitting or recalibration. A test that was not made was passed over."
    )
    yield (
        f"A model was not validated if over {words.aim(MOSTLY)} of the patients who needed one of its measurements "
        f"lacked it, unless those who lacked it were at most {words.aim(FEW_ROWS)} of the cohort."
    )
    yield (
        f"There, the intervals of an AUC are {METHODS['cohort_auc']}, those of a difference in AUC are "
        f"{METHODS['cohort_auc_difference']}, and those of a share are {METHODS['cohort_share']}."
    )


def run_notes(results: Results) -> Iterator[str]:
    yield from dict.fromkeys(note for stage in results.stages for note in results.record(stage).notes)
