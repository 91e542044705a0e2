"""The first screen stays true, and short, whatever the results are."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdbc_cli.params import NameParams
from wdbc_cli.report.answer import answer_of
from wdbc_cli.report.cautions import doubts, gap_in_words
from wdbc_cli.report.summary import summary
from wdbc_cli.study.evaluation.disparities import Gap
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.panels.results import AmongMeasured, Availability

LOW, HIGH = Estimate(0.7, 0.6, 0.8), Estimate(0.97, 0.9, 0.99)
UNPROVEN = AmongMeasured("=1+1", 60, Estimate(0, -0.1, 0.1), "inconclusive")
MODELS = "validation.cohorts.later.models"
IN_COHORT = f"{MODELS}.recommended"
CALM = {
    "validation": None,
    "panel.subgroup_gaps": (),
    "panel.sites": None,
    "panel.recommended.agreement": 1.0,
}
CAUTIONS = {
    "Column 7 looks like a leak.": {"data.reading.notes": ("Caution: column 7 looks like a leak. Drop it.",)},
    "Whether C-reactive protein was measured at all predicts": {"panel.informative_gaps": ("crp",)},
    "pattern of missing values alone predicts": {"description.gaps_auc": LOW},
    "Sensitivity is 70% in women, but 97% in men.": {
        "panel.subgroup_gaps": (Gap("sex", "0", ("1",), "recommended", "sensitivity", LOW, HIGH, LOW),)
    },
    "Only 15% of patients had C-reactive protein.": {"panel.measured": (Availability("crp", 60, 0.2, 0.1),)},
    "no cut-off can be set for 99.9% sensitivity": {"panel.reflex.aims.sensitivity": 0.999},
    "The protocol clearly misses the aim of 90% sensitivity.": {"panel.reflex.aims.sensitivity_is": "missed"},
    "The 10% of patients with none of these tests count as errors.": {"panel.recommended.no_call": 0.1},
    "the saved one costs": {"panel.reflex.steps": lambda steps: tuple(replace(each, cost=90) for each in steps)},
    "fitting the recommended panel reliably takes 900 patients": {
        "panel.sample_size.recommended": lambda size: replace(size, for_shrinkage=900, needed=900, enough=False)
    },
    "only 20% of folds picked exactly this panel": {"panel.recommended.agreement": 0.2},
}


def text_of(findings):
    return " ".join(answer_of(findings).texts)


def test_the_headline_names_the_two_real_tests_and_their_share_of_the_cost(ward):
    headline = answer_of(ward.findings).headline
    assert headline.startswith("Two of six measurements diagnose")
    assert headline.endswith("at 67% of the cost: C-reactive protein and <script>alert(1)</script>.")  # 8 of 12


@pytest.mark.parametrize(("prevalence", "patients"), [(None, 1000), (0.05, 1000), (0.001, 100_000)])
def test_the_table_counts_the_calls_that_were_made(ward, changed, prevalence, patients):
    answer = answer_of(changed(CALM | {"params.report.prevalence": prevalence}))
    ill = ward.data.labels == 1
    cases = patients * (prevalence or ill.mean())
    panel = ward.panel
    made = [panel.recommended.predictions, panel.reflex.predictions, panel.cheap.predictions, panel.full.predictions]
    errors = [[cases * (~m.calls[:, ill]).mean(), (patients - cases) * m.calls[:, ~ill].mean()] for m in made]
    frame = answer.table.frame()
    assert list(frame["Option"]) == ["Recommended", "Protocol", "Cheap panel", "Full panel"]
    shown = frame[["Missed cases", "False alarms"]].to_numpy(float)
    assert (shown == shown.round()).all()
    assert shown == pytest.approx(np.array(errors), abs=0.501)
    costs = panel.reflex.predictions.costs
    protocol_cost = (cases * costs[:, ill].mean() + (patients - cases) * costs[:, ~ill].mean()) / patients
    assert list(frame["Cost each"]) == pytest.approx([8, protocol_cost, 3, 12])
    extra = int(shown[0, 1] - shown[3, 1])
    said = f"{abs(extra):,} {'more' if extra > 0 else 'fewer'} false alarm" if extra else "no extra false alarms"
    assert said in answer.texts[1]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (
            {"panel.promising.patients_needed": 843},
            "A promising panel is C-reactive protein. Settling it would take a new study of about 840",
        ),
        ({"panel.promising.patients_needed": 10**6}, "No practical study could settle it"),
        ({"panel.promising.patients_needed": 1004}, "about 1,000 patients"),
        ({"panel.promising.loses_specificity": True}, "But it clearly raises more false alarms. Settling its AUC"),
        ({"panel.promising.among_measured": (UNPROVEN,)}, "It must also hold among those who have =1+1."),
        ({"panel.margin": 0.005}, "cases, even an equally good panel could not pass."),
        ({"panel.promising.vs_full": Estimate(0, -0.01, 0.01)}, "more patients must have the tests that it omits"),
        ({"panel.promising": None}, "The next best is C-reactive protein. It loses 0.0"),
        ({"panel.promising": None, "panel.frontier": ()}, "no cheaper panel to try"),
        ({"panel.budget": 4}, "No panel within the budget of 4 was shown"),
    ],
)
def test_with_nothing_smaller_to_recommend_it_says_so(ward, changed, changes, said):
    cheap = ward.panel.cheap
    hopeful = replace(cheap, verdict="inconclusive", vs_full=Estimate(-0.03, -0.06, 0), patients_needed=500)
    hopeful = replace(hopeful, loses_specificity=False)
    base = {
        "panel.recommended": ward.panel.full,
        "panel.frontier": (cheap,),
        "panel.promising": hopeful,
        "panel.named": {},
    }
    text = text_of(changed(CALM | base | changes))
    assert text.startswith("No ")
    assert "was shown to diagnose as well as all six measurements." in text
    assert said in text


@pytest.mark.parametrize(("cost", "less_specific", "is_shown"), [(4, False, True), (5, False, False), (4, True, False)])
def test_a_promising_panel_at_half_the_recommended_cost_is_shown(ward, changed, cost, less_specific, is_shown):
    promising = replace(ward.panel.cheap, cost=cost, loses_specificity=less_specific)
    answer = answer_of(changed(CALM | {"panel.promising": promising}))
    assert (list(answer.table.frame()["Option"])[:2] == ["Recommended", "Promising"]) == is_shown
    assert ("promising, but unproven, is C-reactive protein." in answer.texts[1]) == is_shown
    assert answer.table.marked == [0]


@pytest.mark.parametrize(("auc", "is_explained"), [(LOW, True), (HIGH, False)])
def test_a_protocol_with_a_low_auc_is_explained(changed, auc, is_explained):
    answer = answer_of(changed(CALM | {"panel.reflex.scores.auc": auc, "panel.full.scores.auc": HIGH}))
    assert ("Stopping early lowers the protocol's AUC" in answer.table.note) == is_explained
    assert "cuts the mean cost from 8 to" in answer.texts[1]


@pytest.mark.parametrize(
    ("column", "levels", "said"),
    [
        ("sex", ("0", "1"), "By sex, sensitivity is 70% in group 0, but 97% in group 1."),
        ("sex", ("not stated", "0", "1"), 'By sex, sensitivity is 70% in the group "not stated", but 97% in the rest.'),
        ("ward", ("east", "2"), "Sensitivity is 70% at east, but 97% at site 2."),
    ],
)
def test_a_gap_between_levels_with_no_names_can_be_read_aloud(changed, column, levels, said):
    gap = Gap(column, levels[0], levels[1:], "recommended", "sensitivity", LOW, HIGH, LOW)
    assert gap_in_words(gap, {}, changed({"params.data.names": {}})) == said


@pytest.mark.parametrize("standing", ["near", "missed"])
def test_a_saving_that_clearly_costs_specificity_says_so(changed, standing):
    text = text_of(changed(CALM | {"panel.reflex.aims.specificity_is": standing}))
    assert ("but adds false alarms" in text) == (standing == "missed")


def test_a_named_panel_that_passes_is_not_denied(ward, changed):
    text = text_of(changed(CALM | {"panel.recommended": ward.panel.full}))
    assert text.startswith("The search found no smaller panel that is surely as good")
    assert 'At a cost of 8, the panel "both" is shown to be within the margin.' in text


@pytest.mark.parametrize(
    ("auc", "said"), [(Estimate(0.62, 0.49, 0.7), "cannot be told from"), (Estimate(0.56, 0.52, 0.6), "barely beat")]
)
def test_matching_a_useless_reference_is_no_answer(changed, auc, said):
    lucky = answer_of(changed({"panel.full.scores.auc": auc, "panel.recommended.scores.auc": LOW}))
    assert lucky.headline.startswith("All six")
    assert "A smaller one does beat chance" in lucky.texts[1]
    answer = answer_of(changed({"panel.full.scores.auc": auc, "panel.recommended.scores.auc": auc}))
    assert answer.headline == f"Even all six measurements together {said} chance."
    assert "Recommended" not in list(answer.table.frame()["Option"])
    assert not answer.table.marked


@pytest.mark.parametrize("said", CAUTIONS)
def test_each_caution_reaches_the_first_screen_only_with_its_cause(changed, said):
    assert "Caution" not in text_of(changed(CALM))
    assert said in answer_of(changed(CALM | CAUTIONS[said])).texts[2]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({f"{IN_COHORT}.scores.at_threshold.sensitivity": LOW}, "the recommended panel found only 70% of cases"),
        ({f"{IN_COHORT}.scores.at_threshold.auc": LOW}, "the AUC of the recommended panel fell to 0.700"),
        ({f"{IN_COHORT}.verdict": "inferior"}, "the recommended panel did worse than the full panel"),
        (
            {f"{IN_COHORT}.scores": None, f"{IN_COHORT}.mostly_unmeasured": ("crp",)},
            "the recommended panel could not be validated, for lack of C-reactive protein",
        ),
        (
            {f"{MODELS}.{name}.mostly_unmeasured": ("crp",) for name in ("recommended", "reflex")},
            "the recommended panel and the protocol could not be validated, for lack of C-reactive protein.",
        ),
        ({"validation.cohorts.later.shift.rows_from_study": 90}, "90 of the rows are the study's own"),
    ],
)
def test_a_failed_validation_is_a_caution(ward, changed, changes, said):
    assert "In later" not in text_of(ward.findings)
    assert f"In later, {said}" in text_of(changed(changes))


@given(
    st.sets(st.sampled_from(list(CAUTIONS))),
    st.integers(1, 60),
    st.sampled_from(["smaller", "promising", "chance"]),
)
def test_it_never_passes_150_words_and_never_hides_that_there_are_cautions(ward, changed, causes, length, kind):
    name = NameParams(name=" ".join(["x"] * length))
    changes = {
        "params.data.names": dict.fromkeys(ward.panel.full.measurements, name),
        "data.reading.source": " ".join(["y"] * length),
        **{
            "smaller": {},
            "promising": {"panel.recommended": ward.panel.full, "panel.promising": ward.panel.cheap},
            "chance": {"panel.full.scores.auc": Estimate(0.5, 0.4, 0.6)},
        }[kind],
    }
    for cause in sorted(causes):
        changes = changes | CAUTIONS[cause]
    findings = changed(changes)
    answer = answer_of(findings)
    table = answer.table
    cells = np.array([[str(cell) for cell in row] for row in table.rows]).ravel()
    assert len(" ".join([answer.source, *answer.texts, table.title, *table.header, *cells, table.note]).split()) <= 150
    assert bool(answer.cautions) == bool(doubts(findings))


def test_the_terminal_shows_the_same_answer_once(ward):
    answer = answer_of(ward.findings)
    assert summary("answer", ward) == [*answer.texts, answer.table]
    frontier, *_, table = summary("panel", ward)
    assert (list(frontier.frame()["Cost"]), table) == ([point.cost for point in ward.panel.frontier], answer.table)
    assert answer.headline not in summary("report", ward)
    assert summary("report", ward)[1].startswith('The panel "noise" cannot replace the cheap panel')
    assert ward.metrics("report")["answer"] == answer.texts


def test_a_notebook_gets_the_first_screen(clinic_found):
    html = clinic_found._repr_html_()
    assert '<section id="answer">' in html
    assert "data:image/png;base64," in html
    assert "<script" not in html
    assert f"{clinic_found.full.scores.auc.value:.3f}" in repr(clinic_found).splitlines()[-1]
