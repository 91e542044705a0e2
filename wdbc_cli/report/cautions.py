"""Whatever should change how the answer is read, the gravest first. The sections say more of each."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from wdbc_cli.report import words
from wdbc_cli.report.findings import Findings, phrase_for
from wdbc_cli.report.sections.protocol import is_dearer_than_scored, saved_cost
from wdbc_cli.report.sections.sample_size import risks_overfitting
from wdbc_cli.report.sections.validation import cohorts_of
from wdbc_cli.report.words import about, agreeing, counted
from wdbc_cli.study.description import Description
from wdbc_cli.study.evaluation.disparities import SMALLEST_GAP, Gap
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.evaluation.subgroups import Subgroup
from wdbc_cli.study.panels.gaps import COMMONLY_HAD

READERS_CAUTION = "Caution: "  # Starts a note from reading the table that may change the answer
STABLE = 0.5  # The share of folds that should agree on the recommended panel
MANY_WITHOUT_CALL = 0.02


@dataclass(frozen=True)
class Doubt:
    topic: str  # Two or three words, for when there is no room for the sentence
    sentence: str


def doubts(findings: Findings) -> list[Doubt]:
    of_the_table = [*from_reading(findings), *informative_gaps(findings)]
    if not findings.is_informative:
        return of_the_table
    kinds = (
        failed_validation,
        unreachable_margin,
        unequal_groups,
        rare_tests,
        unmet_aim,
        no_calls,
        dear_protocol,
        small_table,
        unstable_choice,
    )
    return [*of_the_table, *(doubt for kind in kinds for doubt in kind(findings))]


def gaps_predict_outcome(description: Description) -> bool:
    return description.gaps_auc is not None and description.gaps_auc.low > 0.5


def from_reading(findings: Findings) -> Iterator[Doubt]:
    for note in findings.data.reading.notes:
        if note.startswith(READERS_CAUTION):
            first_sentence = re.split(r"(?<=\.) (?=[A-Z])", note.removeprefix(READERS_CAUTION))[0]
            yield Doubt("the data", words.capitalised(first_sentence))


def informative_gaps(findings: Findings) -> Iterator[Doubt]:
    if columns := findings.panel.informative_gaps:
        tested = f"{findings.names.listed(columns, 3)} {agreeing(len(columns), 'was', 'were')}"
        yield Doubt("informative gaps", f"Whether {tested} measured at all predicts the diagnosis.")
    elif findings.description and gaps_predict_outcome(findings.description):
        yield Doubt("informative gaps", "The pattern of missing values alone predicts the diagnosis.")


def failed_validation(findings: Findings) -> Iterator[Doubt]:
    for cohort in cohorts_of(findings):
        if failure := cohort.gravest_failure():
            yield Doubt("validation", f"In {cohort.name}, {failure}.")


def unreachable_margin(findings: Findings) -> Iterator[Doubt]:
    if findings.is_too_small_for_margin:
        few = counted(findings.smaller_class, "case" if findings.smaller_class == findings.cases else "control")
        yield Doubt("sample size", f"With only {few}, even an equally good panel could not pass.")


def unequal_groups(findings: Findings) -> Iterator[Doubt]:
    panel = findings.panel
    if panel.subgroup_gaps:
        gap = gravest(panel.subgroup_gaps)
        yield Doubt("subgroups", gap_in_words(gap, panel.subgroups[gap.column], findings))
    if panel.sites and panel.sites.gaps:
        yield Doubt("sites", gap_in_words(gravest(panel.sites.gaps), panel.sites.by_site, findings))


def gravest(gaps: Sequence[Gap]) -> Gap:
    """A missed case matters more than a false alarm, and the answer is about the recommended panel."""
    return min(gaps, key=lambda gap: (gap.score != "sensitivity", gap.model == "reflex"))


def gap_in_words(gap: Gap, levels: Mapping[str, Subgroup], findings: Findings) -> str:
    whose = "the protocol's " if gap.model == "reflex" else ""
    said = contrast(findings, gap, f"{whose}{gap.score}", lambda share: about(share.value))
    if gap.score == "specificity" and len(gap.others) == 1:
        # One cut-off for two groups trades false alarms in one for missed cases in the other.
        here, there = (levels[level].at_threshold[gap.model].sensitivity.value for level in (gap.level, *gap.others))
        if abs(here - there) >= SMALLEST_GAP:
            said += f"; sensitivity is {about(here)} and {about(there)}"
    return f"{said}."


def contrast(findings: Findings, gap: Gap, subject: str, shown: Callable[[Estimate], str]) -> str:
    """As in "Sensitivity is 70% in women, but 97% in men". Levels with no given name need their column beside them."""
    names, site = findings.names, findings.data.site
    is_site = site is not None and gap.column == site.name
    is_named = all(names.given_level(gap.column, level) for level in (gap.level, *gap.others))

    def where(level: str) -> str:
        name = names.level(gap.column, level)
        if is_site:
            return f"at site {name}" if name.isdigit() else f"at {name}"
        if is_named:
            return f"in {name}"
        return f"in group {name}" if name.isdigit() or len(name) == 1 else f'in the group "{name}"'

    elsewhere = where(gap.others[0]) if len(gap.others) == 1 else "in the rest"
    said = f"{subject} is {shown(gap.in_level)} {where(gap.level)}, but {shown(gap.in_others)} {elsewhere}"
    return words.capitalised(said) if is_named or is_site else f"By {names(gap.column)}, {said}"


def rare_tests(findings: Findings) -> Iterator[Doubt]:
    rare = [each for each in findings.panel.measured if each.patients < COMMONLY_HAD * findings.patients]
    if len(rare) == 1:
        share = about(rare[0].patients / findings.patients)
        yield Doubt("missing tests", f"Only {share} of patients had {findings.names(rare[0].measurement)}.")
    elif rare:
        names = findings.names.listed((each.measurement for each in rare), 3)
        yield Doubt("missing tests", f"Under {words.aim(COMMONLY_HAD)} of patients had each of {names}.")


def too_few_cases(findings: Findings) -> bool:
    """Even a threshold at the lowest of n cases misses one new case in n + 1."""
    folds = findings.panel.evaluator.fold_count
    cases = findings.cases * (folds - 1) // folds
    return cases / (cases + 1) < findings.sensitivity_aim


def unmet_aim(findings: Findings) -> Iterator[Doubt]:
    aim = f"{words.aim(findings.sensitivity_aim)} sensitivity"
    missing = [each.name for each in (findings.recommended, findings.protocol) if each.sensitivity_is == "missed"]
    if too_few_cases(findings):
        yield Doubt("sample size", f"With {counted(findings.cases, 'case')}, no cut-off can be set for {aim}.")
    elif missing:
        subject = words.capitalised(words.names(map(phrase_for, missing)))
        yield Doubt("sensitivity", f"{subject} clearly {agreeing(len(missing), 'misses', 'miss')} the aim of {aim}.")


def no_calls(findings: Findings) -> Iterator[Doubt]:
    if findings.recommended.no_call >= MANY_WITHOUT_CALL:
        share = about(findings.recommended.no_call)
        yield Doubt("missing tests", f"The {share} of patients with none of these tests count as errors.")


def dear_protocol(findings: Findings) -> Iterator[Doubt]:
    if is_dearer_than_scored(findings):
        cost, scored = words.rough(saved_cost(findings)), findings.protocol.shown_cost
        yield Doubt("the protocol", f"The protocol is unstable: the saved one costs {cost}, not {scored}.")


def small_table(findings: Findings) -> Iterator[Doubt]:
    """Riley's third criterion, on the overall risk, has no bearing on which panel is enough."""
    size = findings.panel.sample_size.recommended
    if size.needed and risks_overfitting(size, findings.patients):
        panel, advised = phrase_for(findings.recommended.name), counted(size.needed, "patient")
        yield Doubt("sample size", f"The study is small: fitting {panel} reliably takes {advised}.")


def unstable_choice(findings: Findings) -> Iterator[Doubt]:
    agreement = findings.panel.recommended.agreement
    if findings.has_smaller_panel and agreement < STABLE:
        share = f"only {about(agreement)} of folds" if agreement else "no fold"
        yield Doubt("the unstable choice", f"The choice is unstable: {share} picked exactly this panel.")
