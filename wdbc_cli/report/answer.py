"""The first screen. Every sentence is made from the results, and stays true when they disappoint."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wdbc_cli.report import words
from wdbc_cli.report.cautions import Doubt, doubts
from wdbc_cli.report.findings import Findings, beats_chance, phrase_for
from wdbc_cli.report.sections.panels import own_panels, to_settle
from wdbc_cli.report.sections.protocol import is_dearer_than_scored
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import counted, decimal, interval, price, whole
from wdbc_cli.study.panels.results import Point
from wdbc_cli.study.panels.verdict import is_good_enough

MOST_WORDS = 150
MOST_NAME_WORDS = 14
MOST_NAME_LETTERS = 100
RARE = 0.01
FAR_CHEAPER = 0.5  # Beside a recommended panel, a promising one is shown if it costs at most this share of it
LOWER_AUC = 0.01  # A protocol whose AUC is this far below the full panel's gets a word of explanation
SAVING = 0.9  # The protocol is worth a sentence if it costs less than this share of the recommended panel


@dataclass(frozen=True)
class Answer:
    source: str
    headline: str
    sentences: Sequence[str]
    cautions: Sequence[str]
    table: Table

    @property
    def texts(self) -> list[str]:
        """The headline, the lead and the cautions, each as one paragraph."""
        cautions = [f"Caution: {' '.join(self.cautions)}"] if self.cautions else []
        return [self.headline, " ".join(self.sentences), *cautions]

    @property
    def word_count(self) -> int:
        table = self.table
        cells = [str(cell) for row in table.rows for cell in row]
        return len(" ".join([self.source, *self.texts, table.title, *table.header, *cells, table.note]).split())


def answer_of(findings: Findings) -> Answer:
    """The fullest wording that fits. The table repeats the lead's later sentences, so they give way to cautions."""
    headline, *sentences = verdict(findings)
    source, table, found = source_line(findings), options_table(findings), doubts(findings)
    wordings = [(sentences[:count], [each.sentence for each in found]) for count in range(len(sentences), 0, -1)]
    wordings += [(sentences[:1], cautions) for cautions in shortened(found)]
    answers = [Answer(source, headline, lead, cautions, table) for lead, cautions in wordings]
    return next((each for each in answers if each.word_count <= MOST_WORDS), answers[-1])


def shortened(found: Sequence[Doubt]) -> Iterator[list[str]]:
    """With ever more of the lesser cautions cut down to their topics, and at last to a pointer."""
    for kept in reversed(range(len(found))):
        topics = words.names(dict.fromkeys(each.topic for each in found[kept:]))
        yield [
            *(each.sentence for each in found[:kept]),
            f"{'Also read' if kept else 'Read'} the report's warnings on {topics}.",
        ]
    if found:
        yield ["Read the report's warnings."]


def source_line(findings: Findings) -> str:
    source = few_words(findings.data.reading.source)
    return f"{source}: {counted(findings.patients, 'patient')}, {counted(findings.cases, 'case')}"


def few_words(text: str, most: int = 4) -> str:
    parts = words.short(text).split()
    return " ".join(parts) if len(parts) <= most else " ".join(parts[:most]) + "…"


def listed(findings: Findings, point: Point) -> str:
    """As much of the panel as a first screen has room for; nothing if even two names are too long."""
    taken = set(point.measurements)
    omitted = [name for name in findings.panel.full.measurements if name not in taken]
    wordings = [findings.names.listed(point.measurements, most) for most in (6, 5, 4, 3)]
    if len(omitted) <= 3 and len(taken) > 5:
        wordings.insert(0, f"all but {findings.names.listed(omitted)}")
    fitting = (text for text in wordings if len(text.split()) <= MOST_NAME_WORDS and len(text) <= MOST_NAME_LETTERS)
    return next(fitting, "")


def verdict(findings: Findings) -> list[str]:
    """The headline, then the lead's sentences, the most needed first."""
    if not findings.is_informative:
        return uninformative(findings)
    if findings.has_smaller_panel:
        return [*smaller_panel(findings), *protocol_saving(findings), *far_cheaper_panel(findings)]
    return [*no_smaller_panel(findings), *protocol_saving(findings)]


def uninformative(findings: Findings) -> list[str]:
    auc = findings.panel.full.scores.auc
    finding = f"{findings.everything} together {'barely beat' if auc.low > 0.5 else 'cannot be told from'} chance."
    why = f"The AUC is {interval(auc)}, where guessing scores 0.5. Matching that means little, so no panel is advised."
    if beats_chance(findings.panel.recommended.scores.auc):
        return [words.capitalised(finding), why, "A smaller one does beat chance, but it is one of several tried."]
    return [f"Even {finding}", why]


def smaller_panel(findings: Findings) -> list[str]:
    point, full = findings.panel.recommended, findings.panel.full
    count = len(point.measurements)
    subject = f"{words.numeral(count).capitalize()} of {words.numeral(len(full.measurements))} measurements"
    nearly = "nearly " if point.vs_full.value < 0 else ""
    cost = f", at {words.about(point.cost / full.cost)} of the cost" if full.cost else ""
    names = listed(findings, point)
    headline = f"{subject} {words.agreeing(count, 'diagnoses', 'diagnose')} {nearly}as well as all{cost}"
    if point.vs_full.low < 0:
        loss = f"loses at worst {decimal(-point.vs_full.low)} of AUC, within {findings.margin}"
    else:
        loss = "loses no AUC"
    return [
        f"{headline}: {names}." if names else f"{headline}.",
        f"This panel {loss}.",
        given_up(findings),
        *own_success(findings, "also "),
    ]


def own_success(findings: Findings, also: str = "") -> list[str]:
    """The recommendation is the search's. But a panel that the user named may pass where none of the search's did."""
    panel = findings.panel
    passing = {name: point for name, point in own_panels(findings).items() if is_good_enough(point)}
    name = min(passing, key=lambda name: passing[name].cost, default=None)
    if name is None or passing[name].cost >= panel.recommended.cost:
        return []
    if panel.budget is not None and passing[name].cost > panel.budget:
        return []
    return [f"At a cost of {price(passing[name].cost)}, {phrase_for(name)} is {also}shown to be within the margin."]


def crowd(findings: Findings) -> int:
    """How many patients errors are counted among: 1,000, unless that would hold too few cases to miss a whole one."""
    return 1000 if findings.prevalence >= RARE else 100_000


def given_up(findings: Findings) -> str:
    """From the table's whole numbers, so that the reader can check it there."""

    def more(count: int, noun: str) -> str:
        if count == 0:
            return f"no extra {noun}s"
        return f"{abs(count):,} {'more' if count > 0 else 'fewer'} {noun}{'' if abs(count) == 1 else 's'}"

    patients = crowd(findings)
    missed, alarms = findings.recommended.errors_among(patients)
    missed_by_full, alarms_by_full = findings.options["full"].errors_among(patients)
    return (
        f"Per {patients:,} patients, it misses {more(missed - missed_by_full, 'case')} and raises "
        f"{more(alarms - alarms_by_full, 'false alarm')}."
    )


def runner_up(findings: Findings) -> tuple[str, Point] | None:
    """A panel that is not recommended, but that a reader will ask about, and its label."""
    panel = findings.panel
    if not findings.is_informative:
        return None
    if findings.has_smaller_panel:
        point = panel.promising
        if point and point.cost <= FAR_CHEAPER * panel.recommended.cost and not point.loses_specificity:
            return "Promising", point
        return None
    if panel.promising:
        return "Promising", panel.promising
    smaller = [point for point in panel.frontier if not findings.is_full(point)]
    return ("Next best", max(smaller, key=lambda point: point.scores.auc.value)) if smaller else None


def far_cheaper_panel(findings: Findings) -> Iterator[str]:
    if second := runner_up(findings):
        yield f"Far cheaper and promising, but unproven, is {named_or_counted(findings, second[1])}."


def named_or_counted(findings: Findings, point: Point) -> str:
    return listed(findings, point) or f"a panel of {counted(len(point.measurements), 'measurement')}"


def no_smaller_panel(findings: Findings) -> list[str]:
    panel = findings.panel
    which = f"panel within the budget of {price(panel.budget)}" if findings.is_over_budget else "smaller panel"
    if success := own_success(findings):
        return [f"The search found no {which} that is surely as good as {findings.everything}.", *success]
    headline = f"No {which} was shown to diagnose as well as {findings.everything}."
    second = runner_up(findings)
    if second is None:
        return [headline, "The costs and the settings left no cheaper panel to try."]
    point = second[1]
    names = named_or_counted(findings, point)
    if panel.promising and point.patients_needed:
        return [headline, f"A promising panel is {names}.", *to_settle(findings, point)]
    return [headline, f"The next best is {names}. It {shortcoming(findings, point)}."]


def shortcoming(findings: Findings, point: Point) -> str:
    loss, margin = -point.vs_full.value, findings.panel.margin
    if point.verdict == "non-inferior":
        return "keeps the AUC, but clearly raises more false alarms"
    if loss < margin:
        return f"may lose more AUC than {findings.margin}"
    beyond = "just beyond" if decimal(loss) == decimal(margin) else "beyond"
    return f"loses {decimal(loss)} of AUC, {beyond} {findings.margin}"


def protocol_saving(findings: Findings) -> list[str]:
    saves = findings.protocol.cost < SAVING * findings.recommended.cost
    if not saves or len(findings.panel.reflex.steps) == 1 or is_dearer_than_scored(findings):
        return []
    before, after = findings.recommended.shown_cost, findings.protocol.shown_cost
    catch = ", but adds false alarms" if findings.panel.reflex.aims.specificity_is == "missed" else ""
    return [f"Testing step by step cuts the mean cost from {before} to {after}{catch}."]


def table_note(findings: Findings) -> str:
    """Those who stop early are ranked by a rough risk, which lowers the AUC even where their calls are right."""
    note = "Cross-validated, with 95% intervals."
    shortfall = findings.panel.full.scores.auc.value - findings.protocol.scores.auc.value
    if len(findings.panel.reflex.steps) > 1 and shortfall >= LOWER_AUC:
        note += " Stopping early lowers the protocol's AUC; compare its errors."
    return note


def options_table(findings: Findings) -> Table:
    options = [
        findings.options[name] for name in ("recommended", "reflex", "cheap", "full") if name in findings.options
    ]
    if second := runner_up(findings):
        place = 1 if findings.has_smaller_panel else 0
        options.insert(place, findings.panel_option("runner_up", second[1], second[0]))
    patients = crowd(findings)
    rows: list[list[Cell]] = [
        [
            each.label,
            each.shown_cost,
            Number(each.scores.auc),
            *(Number(count, whole) for count in each.errors_among(patients)),
        ]
        for each in options
    ]
    return Table(
        "answer",
        f"In {patients:,} patients, {whole(patients * findings.prevalence)} with the disease",
        ["Option", "Cost each", "AUC", "Missed cases", "False alarms"],
        rows,
        note=table_note(findings),
        marked=[options.index(findings.recommended)] if findings.is_advisable else [],
    )
