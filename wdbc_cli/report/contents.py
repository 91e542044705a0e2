"""The report's sections, in order: each one's words and tables, with its figures among them."""

from collections.abc import Iterator

from wdbc_cli.report import papers, words
from wdbc_cli.report.blocks import Block, Caution, Folded, Heading, Section
from wdbc_cli.report.cautions import READERS_CAUTION
from wdbc_cli.report.figures import choices, curves, features, groups, trade_off
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.results import Results
from wdbc_cli.report.sections import comparisons, data, panels, protocol, subgroups, validation_tables, value
from wdbc_cli.report.sections.checklist import checklist
from wdbc_cli.report.sections.cut_offs import cut_offs
from wdbc_cli.report.sections.methods import methods
from wdbc_cli.report.sections.on_paper import on_paper
from wdbc_cli.report.sections.provenance import provenance
from wdbc_cli.report.sections.sample_size import sample_size
from wdbc_cli.report.sections.validation import cohorts_of, shift_in_words
from wdbc_cli.report.sentences import gap_warning


def sections(results: Results) -> list[Section]:
    """All but the answer."""
    findings = results.findings
    grouped = [
        name for name, found in (("subgroups", findings.panel.subgroups), ("sites", findings.panel.sites)) if found
    ]
    every = [
        Section("protocol", "The protocol", [*of_protocol(findings)]),
        Section("panels", "The panels", [*of_panels(findings)]),
        Section("value", "Calibration and clinical value", [*of_value(findings)]),
        Section("subgroups", words.capitalised(words.names(grouped)), [*of_groups(findings)]),
        Section("validation", "Validation", [*of_validation(findings)]),
        Section("sample-size", "Sample size", [*sample_size(findings)]),
        Section("data", "The data", [*of_data(results)]),
        Section("methods", "Methods", [*methods(results)]),
    ]
    main = [section for section in every if section.blocks]
    last = Section("provenance", "Provenance", [*provenance(results)])
    titles = {"answer": "The answer"} | {section.id: section.title for section in (*main, last)}
    return [
        *main,
        Section("tripod", "TRIPOD+AI checklist", [*checklist(findings, titles)]),
        *papers.sections(results),
        last,
    ]


def of_protocol(findings: Findings) -> Iterator[Block]:
    if not findings.is_informative:
        yield Caution("The measurements tell too little for any protocol to be of use. It is shown for completeness.")
    yield protocol.overview(findings)
    yield protocol.flow_chart(findings)
    yield protocol.outcome(findings)
    yield protocol.scores_table(findings)
    yield trade_off.picture(findings)
    yield Folded("The steps as a table", [protocol.steps_table(findings)])


def of_panels(findings: Findings) -> Iterator[Block]:
    yield panels.rule(findings)
    yield from panels.recommendation(findings)
    yield panels.frontier_table(findings)
    if own := panels.own_panels(findings):
        yield from (panels.own_standing(findings, name, point) for name, point in own.items())
        yield panels.own_table(findings)
    yield panels.operating_table(findings)
    if unstable := panels.instability(findings):
        yield Caution(unstable)
    yield from choices.pictures(findings)
    yield from comparisons.comparisons(findings)
    yield from comparisons.tests_not_done(findings)
    yield from cut_offs(findings)
    yield from on_paper(findings)


def of_value(findings: Findings) -> Iterator[Block]:
    yield curves.roc(findings)
    yield value.calibration_sentence(findings)
    yield value.calibration_table(findings)
    yield curves.calibration(findings)
    yield value.benefit_sentence(findings)
    yield curves.decision(findings)


def of_groups(findings: Findings) -> Iterator[Block]:
    if findings.panel.subgroups:
        yield from subgroups.subgroups(findings)
        yield groups.picture(findings, subgroups.all_subgroups(findings), "subgroups")
    if sites := findings.panel.sites:
        yield from subgroups.sites(findings, sites)
        if sites.by_site:
            yield groups.picture(findings, subgroups.labelled(findings, sites.column, sites.by_site), "sites")


def of_validation(findings: Findings) -> Iterator[Block]:
    names = findings.names
    for cohort in cohorts_of(findings):
        models, key = cohort.models, cohort.key
        yield Heading(f"In {cohort.name}")
        yield from cohort.in_words()
        yield cohort.scores_table()
        yield validation_tables.against_full(models, key)
        yield validation_tables.in_use(models, key)
        yield from cohort.benefit()
        yield from curves.of_cohort(cohort)
        yield validation_tables.steps(models["reflex"], names, key)
        yield validation_tables.unmeasured(models, names, key)
        if shift := cohort.result.shift:
            yield shift_in_words(shift, names)
            yield validation_tables.differences(shift, names, key)
        if cohort.result.notes:
            yield Folded("Notes from reading the file", cohort.result.notes)


def of_data(results: Results) -> Iterator[Block]:
    notes = [*results.data.reading.notes, *gap_warning(results.description), *data.mixed_patients(results.data)]
    cautions = [note for note in notes if note.startswith(READERS_CAUTION)]
    yield from (Caution(words.capitalised(note.removeprefix(READERS_CAUTION))) for note in cautions)
    yield data.patient_flow(results)
    yield from (note for note in notes if note not in cautions)
    yield data.by_class(results)
    yield data.missing(results)
    yield data.prices(results.findings)
    yield Folded("The features, drawn", list(features.pictures(results)))
    yield Folded("How the file was read", [data.flow(results), data.roles(results.data)])
