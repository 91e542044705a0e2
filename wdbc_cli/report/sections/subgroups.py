"""Subgroups, and sites left out in turn."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Block, Caution, Heading
from wdbc_cli.report.cautions import contrast
from wdbc_cli.report.findings import Findings, phrase_for
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import counted, interval, percent, whole
from wdbc_cli.study.evaluation.disparities import Gap
from wdbc_cli.study.evaluation.subgroups import Sites, Subgroup

MOST_GAPS = 4
MOST_ROWS = 48
NO_GAP = "No difference in sensitivity or specificity between {} is both large and beyond chance."
NOTE = "The cut-offs are the same for everyone. A dash is a score that the patients cannot give."


def shown_models(findings: Findings) -> list[str]:
    return [name for name in ("recommended", "reflex", "full") if findings.is_shown(name)]


def labelled(findings: Findings, column: str, levels: Mapping[str, Subgroup]) -> dict[str, Subgroup]:
    names = findings.names
    labels = [names.at_level(column, level) for level in levels]
    if len(set(labels)) < len(labels):  # Two levels were given one name
        labels = [f"{names(column)}: {level}" for level in levels]
    return dict(zip(labels, levels.values(), strict=True))


def all_subgroups(findings: Findings) -> dict[str, Subgroup]:
    columns = findings.panel.subgroups.items()
    return {label: each for column, levels in columns for label, each in labelled(findings, column, levels).items()}


def gaps_in_words(findings: Findings, gaps: Sequence[Gap], between: str) -> Block:
    if not gaps:
        return NO_GAP.format(between) + " Small groups have wide intervals, so this does not show that they are alike."
    sentences = []
    for gap in gaps[:MOST_GAPS]:
        model = gap.model if findings.is_shown(gap.model) else "full"
        subject = f"the {gap.score} of {phrase_for(model)}"
        sentences.append(f"{contrast(findings, gap, subject, partial(interval, style=percent))}.")
    if len(gaps) > MOST_GAPS:
        sentences.append(f"These are the widest of {len(gaps)} clear gaps.")
    return Caution(" ".join(sentences))


def groups_table(findings: Findings, groups: Mapping[str, Subgroup], *, name: str, title: str) -> Table:
    rows: list[list[Cell]] = []
    for label, group in groups.items():
        for model in shown_models(findings):
            scores = group.at_threshold[model]
            rows.append(
                [
                    label,
                    findings.label(model),
                    Number(group.patients, whole),
                    Number(group.cases, whole),
                    Number(scores.auc),
                    Number(scores.sensitivity, percent),
                    Number(scores.specificity, percent),
                ]
            )
    header = ["Group", "Option", "Patients", "Cases", "AUC", "Sensitivity", "Specificity"]
    return Table(name, title, header, rows, NOTE, text_columns=2, most_shown=MOST_ROWS, groups="rows")


def subgroups(findings: Findings) -> Iterator[Block]:
    yield gaps_in_words(findings, findings.panel.subgroup_gaps, "subgroups")
    yield groups_table(findings, all_subgroups(findings), name="subgroups", title="Scores in each subgroup")
    for grouping in findings.data.subgroups:
        if unknown := int((grouping.codes < 0).sum()):
            yield f"The table leaves out {counted(unknown, 'row')} with no value of {findings.names(grouping.name)}."


def sites(findings: Findings, found: Sites) -> Iterator[Block]:
    yield Heading("At a site that the models have not seen")
    if found.pooled:
        name = findings.recommended.name
        how = "each site" if found.rounds >= len(found.by_site) else f"each of {found.rounds} sets of sites"
        yield (
            f"The whole study was repeated without {how}, and scored on the patients left out. The AUC of "
            f"{phrase_for(name)} is then {interval(found.pooled.at_threshold[name].auc)}, against "
            f"{interval(findings.recommended.scores.auc)} when the sites are mixed."
        )
        yield gaps_in_words(findings, found.gaps, "sites")
        groups = {"All sites": found.pooled, **labelled(findings, found.column, found.by_site)}
        yield groups_table(findings, groups, name="sites", title="Scores at each site, learned without it")
    if found.not_scored:
        unscored = words.names(findings.names.level(found.column, site) for site in found.not_scored)
        yield f"Not scored, because too few other patients were left to learn from: {unscored}."
