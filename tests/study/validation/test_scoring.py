import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, confusion_matrix, precision_score, recall_score, roc_auc_score

from wdbc_cli.study.validation.scoring import applied_to, validate_cohort
from wdbc_cli.study.validation.shift import rows_from_study
from wdbc_cli.tables.cohort import read_cohort

MARKER = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def saved(clinic_found, reflex):
    return clinic_found.models | {"reflex": reflex}


@pytest.fixture(scope="module")
def validate(clinic_found, saved):
    def on(table):
        data = clinic_found.data
        cohort = read_cohort(table, data.layout, data.columns, required=[])
        models = {name: applied_to(cohort, data.columns, model) for name, model in saved.items()}
        return validate_cohort(cohort, models, source="new", columns=data.columns, study=data, margin=0.02)

    return on


@pytest.fixture(scope="module")
def table(clinic_rows):
    return clinic_rows(400, seed=1)


@pytest.mark.parametrize("name", ["full", "cheap", "reflex"])
def test_the_figures_are_those_of_scikit_learn(validate, table, saved, name):
    result, ill = validate(table).models[name], table.outcome == "case"
    calls = saved[name].predict(table, final=True)
    positive, logits = calls.call == "positive", logit(calls.probability.to_numpy())
    scores, counts = result.scores.at_threshold, result.confusion
    assert scores.auc.value == pytest.approx(roc_auc_score(ill, logits))
    assert scores.sensitivity.value == pytest.approx(recall_score(ill, positive))
    assert scores.ppv.value == pytest.approx(precision_score(ill, positive))
    assert [[counts.cleared, counts.false_alarms], [counts.missed, counts.found]] == confusion_matrix(
        ill, positive
    ).tolist()

    line = LogisticRegression(C=1e12, tol=1e-10).fit(logits[:, None], ill)
    assert result.calibration.slope.value == pytest.approx(line.coef_.item(), abs=1e-3)
    assert expit(logits + result.calibration.intercept.value).mean() == pytest.approx(ill.mean())
    assert result.calibration.brier.value == pytest.approx(brier_score_loss(ill, calls.probability))
    reference = roc_auc_score(ill, saved["full"].predict(table).probability)
    assert result.vs_full.value == pytest.approx(scores.auc.value - reference)
    if name != "reflex":
        assert result.rule_in.specificity.value == pytest.approx((calls.band != "rule in")[~ill].mean())


def test_the_protocols_cost_is_that_of_the_steps_reached(validate, table, reflex):
    complete = table.dropna()
    second = (reflex.predict(complete[["id", MARKER]]).call == "refer").mean()
    third = (reflex.predict(complete[["id", MARKER, "age", "smoker"]]).call == "refer").mean()
    result = validate(complete).models["reflex"]
    assert [step.reached for step in result.steps] == pytest.approx([1, second, third])
    assert sum(step.ruled_out + step.ruled_in for step in result.steps) == pytest.approx(1)
    # The blood draw, 2, is paid with the first marker and not again with the second.
    assert result.mean_cost.value == pytest.approx((1 + 2) + second * (1 + 1) + third * (40 + 1))


def test_a_model_whose_measurement_was_mostly_not_made_is_not_validated(validate, table):
    for without, lacking in (table.drop(columns="scan"), 400), (table.assign(scan=table.scan[4:104]), 300):
        models = validate(without).models
        assert models["full"].scores is models["reflex"].scores is None
        assert models["full"].mostly_unmeasured == models["reflex"].mostly_unmeasured == ("imaging",)
        assert (models["full"].unmeasured["imaging"], models["full"].needed["imaging"]) == (lacking, 400)
        assert models["cheap"].scores.auc.value > 0.6
        assert models["cheap"].vs_full is None


def test_a_protocol_counts_only_those_who_reach_the_step(validate, table, reflex):
    complete = table.dropna().reset_index(drop=True)
    asked = reflex.predict(complete.drop(columns="scan")).call == "refer"
    assert asked.mean() < 0.5
    models = validate(complete.assign(scan=complete.scan.where(asked))).models
    assert models["full"].scores is None
    assert models["reflex"].needed["imaging"] == asked.sum()
    assert models["reflex"].scores == validate(complete).models["reflex"].scores


def test_a_few_patients_who_lack_a_late_step_are_counted_and_do_not_stop_validation(validate, table, reflex):
    lacking = table.dropna().drop(columns="scan")
    asked = (reflex.predict(lacking).call == "refer").to_numpy()
    result = validate(pd.concat([lacking[~asked], lacking[asked].head(3)])).models["reflex"]
    assert (result.needed["imaging"], result.unmeasured, result.mostly_unmeasured) == (3, {"imaging": 3}, ())
    assert sum(vars(result.confusion).values()) == (~asked).sum() + 3


def test_nobody_leaves_the_denominator_in_silence(validate, table):
    gappy = table.copy()
    gappy.loc[:19, ["age", "smoker"]] = None
    gappy.loc[390:, "outcome"] = None
    cohort = validate(gappy)
    cheap, rest = cohort.models["cheap"], validate(gappy[20:]).models["cheap"]
    assert (cohort.rows, cohort.unlabelled_rows, cheap.rows, cheap.no_call) == (390, 10, 390, 20)
    assert (cheap.confusion.found, cheap.confusion.cleared) == (rest.confusion.found, rest.confusion.cleared)
    assert sum(vars(cheap.confusion).values()) == 390


def test_a_patient_with_several_rows_counts_once(validate, table):
    once, repeated = validate(table), validate(pd.concat([table, table[:50], table[:20]]))
    assert (repeated.rows, repeated.patients) == (470, 400)
    assert vars(repeated.models["full"].scores.auc) == pytest.approx(vars(once.models["full"].scores.auc))


def test_a_cohort_of_cases_alone_has_a_sensitivity_and_no_auc(validate, table):
    scores = validate(table[table.outcome == "case"]).models["full"].scores
    assert np.isnan(scores.auc.value)
    assert scores.at_threshold.sensitivity == validate(table).models["full"].scores.at_threshold.sensitivity


def test_how_the_cohort_differs(validate, table, clinic_rows):
    study, older = clinic_rows(), table.assign(age=table.age + 10, smoker=table.smoker[:200])
    shift = validate(older).shift
    assert (shift.shifted, shift.more_often_missing, shift.rows_from_study) == (("age",), ("smoker",), 0)
    assert shift.study_prevalence == pytest.approx((study.outcome == "case").mean())
    age, smoker = shift.columns[:2]
    spread = np.sqrt((study.age.var(ddof=0) + older.age.var(ddof=0)) / 2)
    assert age.standardised_difference == pytest.approx((older.age.mean() - study.age.mean()) / spread)
    assert age.cohort.median == older.age.quantile(0.5, interpolation="lower")
    assert smoker.cohort.levels == pytest.approx(older.smoker.value_counts(normalize=True).to_dict())
    assert smoker.cohort.missing == 0.5


def test_the_studys_own_rows_are_told_from_chance_matches():
    rng = np.random.default_rng(0)
    fine = rng.normal(size=(500, 3))
    assert rows_from_study(fine[:300], fine[270:]) == 30
    assert rows_from_study(fine[:300], fine[270:] * [1, 1, np.nan]) == 30
    for _ in range(20):
        coarse = rng.integers(3, size=(500, 5)).astype(float)
        assert rows_from_study(coarse[:300], coarse[300:]) == 0
    assert rows_from_study(coarse[:300], coarse[:300]) == 300
