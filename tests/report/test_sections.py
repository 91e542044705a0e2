"""Each section's sentences and tables follow the results."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Caution
from wdbc_cli.report.findings import what_it_found
from wdbc_cli.report.sections import comparisons, cut_offs, model_methods, on_paper, panels, protocol, value
from wdbc_cli.report.sections.checklist import ITEMS, checklist
from wdbc_cli.report.sections.data import prices
from wdbc_cli.report.sections.methods import methods
from wdbc_cli.report.sections.validation import cohort_blocks, cohorts_of
from wdbc_cli.study.evaluation.calibration import Calibration
from wdbc_cli.study.evaluation.curves import NetBenefit
from wdbc_cli.study.evaluation.intervals import UNKNOWN, Estimate
from wdbc_cli.study.evaluation.scores import Counts
from wdbc_cli.study.panels.results import AmongMeasured
from wdbc_cli.tables.dataset import Column

RARE = {"params.report.prevalence": 0.05}


@pytest.mark.parametrize(
    ("counts", "said"),
    [
        (Counts(203, 9, 8, 349), "found 203 of the 212 cases, and raised 8 false alarms among the 357 patients"),
        (Counts(42.6, 0.4, 0.2, 79.8), "found nearly all of the 43 cases, and raised about 1 false alarm among"),
        (Counts(41.5, 1.5, 2.5, 77.5), "found about 41 of the 43 cases, and raised about 3 false alarms among"),
        (Counts(43, 0, 0, 80), "found all of the 43 cases, and raised no false alarm among"),
        (Counts(0, 0, 5, 5), "raised 5 false alarms among the 10"),
    ],
)
def test_a_mean_count_is_never_rounded_into_a_false_claim(counts, said):
    assert what_it_found(counts).startswith(said)


def test_a_sensitivity_that_falls_short_is_not_shown_as_its_aim(ward, changed):
    short = {
        "panel.recommended.scores.at_threshold.sensitivity.value": 0.8997,
        "panel.recommended.sensitivity_is": "near",
    }
    assert cut_offs.rule_out_table(changed(short)).rows[0][3].main == "89.97%"
    said = protocol.against_aim(ward.findings, Estimate(0.8997, 0.85, 0.95), "near")
    assert said.startswith("Its sensitivity, 89.97% (85.00–95.00%), falls short of the aim of 90%")


@given(st.floats(0.001, 0.999))
def test_everyone_leaves_the_flow_chart_at_any_prevalence(changed, prevalence):
    first, second = changed({"params.report.prevalence": prevalence}).step_shares
    assert first.reached == pytest.approx(1)
    assert second.reached == pytest.approx(first.going_on)
    assert second.going_on == pytest.approx(0, abs=1e-6)


def test_shares_risks_and_predictive_values_follow_the_prevalence(ward, changed):
    findings, point = changed(RARE), ward.panel.recommended
    own = ward.data.labels.mean()
    assert findings.step_shares[0].ruled_out > ward.findings.step_shares[0].ruled_out + 0.1
    odds = point.threshold / (1 - point.threshold) * (0.05 / 0.95) / (own / (1 - own))
    assert cut_offs.rule_out_table(findings).frame()["Cut-off"][0] == pytest.approx(odds / (1 + odds))
    scores = point.scores.at_threshold
    found, alarms = 0.05 * scores.sensitivity.value, 0.95 * (1 - scores.specificity.value)
    assert cut_offs.counts_table(findings).frame()["PPV"][0] == pytest.approx(found / (found + alarms))
    assert value.calibration_table(findings).frame()["Mean risk"][0] == pytest.approx(0.05, abs=0.015)


def test_a_protocol_of_one_step_has_no_way_on(ward, changed):
    last = replace(ward.panel.reflex.steps[-1], reached=1.0)
    findings = changed({"panel.reflex.steps": (last,)})
    assert protocol.overview(findings).startswith("The protocol has one step: every patient has <script>")
    assert [stop.onward for stop in protocol.flow_chart(findings).stops] == [""]


def test_the_frontier_marks_the_recommended_row_and_those_that_are_beaten(ward, changed):
    table = panels.frontier_table(ward.findings)
    assert [table.rows[row][2].value for row in table.marked] == [8]
    beaten = changed({"panel.frontier": lambda points: (replace(points[0], beaten=True), *points[1:])})
    assert panels.frontier_table(beaten).rows[0][0].endswith("†")


def test_a_verdict_that_its_auc_does_not_explain_gives_its_reason(ward):
    point = ward.panel.recommended
    assert panels.verdict_of(ward.findings, point) == "non-inferior"
    assert "less specific" in panels.verdict_of(ward.findings, replace(point, loses_specificity=True))
    assert "who had a test" in panels.verdict_of(ward.findings, replace(point, verdict="inconclusive"))


def test_a_cheaper_panel_that_keeps_the_auc_is_not_passed_over_in_silence(ward, changed):
    def said(**faults):
        cheaper = replace(ward.panel.recommended, cost=3, **faults)
        return " ".join(panels.passed_over(changed({"panel.frontier": (cheaper, ward.panel.recommended)})))

    unproven = AmongMeasured("=1+1", 60, Estimate(0, -0.1, 0.1), "inconclusive")
    assert "not shown among those who had =1+1" in said(verdict="inconclusive", among_measured=(unproven,))
    assert "clearly raises more false alarms" in said(loses_specificity=True)
    assert not said(verdict="inferior", vs_full=Estimate(-0.2, -0.3, -0.1))


def test_ruled_in_is_not_taken_for_certain(changed):
    findings = changed(RARE)
    scores = findings.protocol.scores
    found, alarms = 0.05 * scores.sensitivity.value, 0.95 * (1 - scores.specificity.value)
    assert f"{found / (found + alarms):.0%} of those patients have the disease" in protocol.outcome(findings)


def test_a_rare_disease_keeps_the_digits_of_its_cut_offs_and_predictive_values(changed):
    assert [words.risk(each) for each in (0.0015, 0.00047, 0.023, 0)] == ["0.15%", "0.047%", "2.3%", "0.0%"]
    findings = changed({"params.report.prevalence": 0.001})
    assert cut_offs.counts_table(findings).rows[0][-1].main.startswith("99.9")
    assert protocol.scores_table(findings).rows[4][1].main.startswith("99.9")


def test_a_conservative_cut_off_states_its_confidence(changed):
    _, sentence, *_ = cut_offs.cut_offs(changed({"params.evaluation.threshold": "conservative"}))
    assert sentence.endswith("at least 90% of cases, with 95% confidence.")


def test_prices_have_a_column_of_set_ups_only_with_set_ups(ward, changed):
    assert "Set-up" in prices(ward.findings).header
    table = prices(changed({"data.setups": ()}))
    assert (table.header, table.text_columns) == (["Item", "Cost"], 1)


def test_a_protocol_that_is_miscalibrated_in_a_cohort_is_said_to_be(changed):
    too_high = {"validation.cohorts.later.models.reflex.calibration.intercept": Estimate(-1.4, -2, -0.8)}
    (cohort,) = cohorts_of(changed(too_high | {"validation.cohorts.later.unlabelled_rows": 22}))
    size, *_, of_protocol = cohort.in_words()
    assert "22 rows had no label in either class" in size
    assert of_protocol.startswith("The protocol")
    assert "too high on average" in of_protocol


def test_comparisons_say_whether_a_test_adds_or_replaces(ward):
    adds, replaces = ward.panel.comparisons

    def said(comparison):
        return comparisons.in_words(ward.findings, comparison)

    assert said(adds).startswith("Adding <script>alert(1)</script> to the cheap panel clearly helps")
    assert "no clear gain" in said(replace(adds, auc=Estimate(0.01, -0.01, 0.03)))
    assert said(replaces).startswith('The panel "noise" cannot replace the cheap panel')
    assert "can replace the cheap panel, within" in said(replace(replaces, verdict="non-inferior"))
    assert said(replace(replaces, verdict="inconclusive")).startswith("These data cannot tell")


def test_the_bands_of_totals_cover_every_total_and_split_at_the_cut_off(ward):
    points = ward.panel.points
    calls = {}
    for totals, call, lowest, highest in on_paper.bands_table(ward.findings, points).rows:
        ends = [int(end) for end in totals.split(" to ")]
        assert [lowest.value, highest.value] == pytest.approx([points.risks[ends[0]], points.risks[ends[-1]]])
        calls |= dict.fromkeys(range(ends[0], ends[-1] + 1), call)
    assert calls == {total: "positive" if total >= points.cut_off else "negative" for total in range(len(points.risks))}


@pytest.mark.parametrize(
    ("slope", "intercept", "said"),
    [
        (Estimate(1, 0.8, 1.2), Estimate(0, -0.2, 0.2), "show no clear miscalibration in slope or intercept"),
        (Estimate(0.6, 0.4, 0.8), Estimate(0.5, 0.3, 0.7), "are too low on average and too extreme"),
        (Estimate(1.5, 1.2, 1.8), Estimate(-0.5, -0.7, -0.3), "are too high on average and too cautious"),
        (UNKNOWN, UNKNOWN, "cannot be checked for calibration"),
    ],
)
def test_calibration_in_words(slope, intercept, said):
    assert value.calibration_in_words(Calibration(slope, intercept, UNKNOWN)) == said


def test_net_benefit_is_claimed_only_over_an_unbroken_range():
    thresholds = np.arange(1, 8) / 10
    model, everyone = np.array([0.3, 0.3, 0.2, 0.1, 0, 0.1, 0]), np.array([0.3, 0.2, 0.1, 0, -1, -2, -3])
    assert value.benefit_in_words(NetBenefit(thresholds, model, everyone, model), 0.4).endswith("between 20% and 40%")
    assert value.benefit_in_words(NetBenefit(thresholds, everyone, everyone, model), 0.4).startswith("does no better")


def test_a_model_that_is_not_validated_has_its_counts_and_no_scores(changed):
    lacking = {
        "scores": None,
        "rule_in": None,
        "confusion": None,
        "mostly_unmeasured": ("crp",),
        "unmeasured": {"crp": 198},
    }
    models = "validation.cohorts.later.models"
    changes = {f"{models}.{name}": lambda model: replace(model, **lacking) for name in ("reflex", "cheap", "full")}
    changes |= {f"{models}.reflex.needed": {"crp": 199}}
    (cohort,) = cohorts_of(changed(changes))
    said = (
        "The protocol is not validated: C-reactive protein is missing in 198 of 199 rows, counting only those who "
        "reach the test. "
        "The cheap panel and the full panel are not validated: C-reactive protein is missing in 198 of 200 rows."
    )
    assert Caution(said) in list(cohort.in_words())
    assert "Cheap panel" not in list(cohort.scores_table().frame()["Option"])
    sentence, table = cohort_blocks(replace(cohort.result, models={"cheap": cohort.models["cheap"]}))
    assert "crp is missing in 198 of 200 rows" in sentence
    assert not table.rows


def test_methods_describe_only_what_was_run(ward, changed):
    def text(results):
        return " ".join(block for block in methods(results) if isinstance(block, str))

    optional = ["saved cut-offs", "leaving out whole sites", "broke the scores down", "rule-in", "10 missing values"]
    plain = replace(ward)
    plain.description = replace(ward.description, missing_cells=0, censored_cells=3)
    plain.findings = changed(
        {"validation": None, "panel.sites": None, "panel.subgroups": {}, "params.evaluation.specificity": None}
    )
    assert all(said in text(ward) and said not in text(plain) for said in optional)
    assert "x/2" in text(plain)
    assert not any(said in text(ward) for said in ("x/2", "Bayes' rule", "Bogner"))
    assert "trees" in " ".join(model_methods.learner(ward.findings))
    for learner in ("additive", "logistic"):
        assert "trees" not in " ".join(model_methods.learner(changed({"panel.learner": learner})))


def test_methods_count_each_level_as_a_feature_as_the_learner_does(ward):
    def mentions_sparse_model(levels):
        data = replace(ward.data, columns=(Column("region", tuple(levels)),))
        return "sparse" in " ".join(model_methods.learner(replace(ward.findings, data=data)))

    assert mentions_sparse_model("abcdef")
    assert not mentions_sparse_model("abcde")


def test_the_checklist_has_every_item_and_points_only_at_what_is_there(changed):
    parts = {
        3: "abc",
        5: "ab",
        6: "abc",
        8: "abc",
        9: "abc",
        12: "abcdefg",
        18: "abcdef",
        20: "abc",
        23: "ab",
        27: "abc",
    }
    assert [item.number for item in ITEMS] == [f"{n}{part}" for n in range(1, 28) for part in parts.get(n, [""])]
    _, table = checklist(changed({"validation": None}), {"methods": "Methods"})
    rows = {row[0]: row[2:] for row in table.rows}
    assert rows["12c"] == ["Methods", ""]
    assert rows["12g"] == ["", "Not done here; validate.cohorts adds it"]
