from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from wdbc_cli.errors import InputError
from wdbc_cli.model import Model, load_model
from wdbc_cli.params import DataParams
from wdbc_cli.study.evaluation.folds import assign_folds, outer_splits
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.learners.catalogue import learner_named
from wdbc_cli.study.learners.learner import Job
from wdbc_cli.study.panels import panel_model
from wdbc_cli.study.panels.protocol import Protocol, Step
from wdbc_cli.study.panels.scoring import cross_validate
from wdbc_cli.tables.load import load_dataset

MARKER = "<script>alert(1)</script>"
STEPS = [MARKER, "age + smoker", "=1+1 + imaging"]


@pytest.fixture(scope="module")
def patients(clinic_rows):
    """New ones, with no gap and no new level."""
    table = clinic_rows(300, seed=1).drop(index=3, columns="outcome").dropna()
    return table.reset_index(drop=True)


@pytest.fixture(scope="module")
def undecided(reflex, patients):
    """A patient who needs every step."""
    calls = reflex.predict(patients.drop(columns="scan"))
    return patients[calls.call == "refer"].head(1)


def test_given_only_what_it_asks_for_the_protocol_makes_the_same_calls(reflex, patients):
    columns_of = {each.name: [reflex.columns[index].name for index in each.columns] for each in reflex.measurements}
    known, waiting = patients[["id"]], []
    while ((calls := reflex.predict(known)).call == "refer").any():
        waiting.append((calls.call == "refer").sum())
        assert ((calls.next != "") == (calls.call == "refer")).all()
        (asked,) = set(calls.next) - {""}
        assert set(asked.split(" + ")) == set(STEPS[len(waiting) - 1].split(" + "))
        for measurement in asked.split(" + "):
            known = known.join(patients[columns_of[measurement]].where(calls.call == "refer"))
    assert len(patients) == waiting[0] > waiting[1] > waiting[2] > 0
    pd.testing.assert_frame_equal(calls, reflex.predict(patients))


def test_a_test_that_was_not_asked_for_is_never_read(reflex, patients):
    decided = patients[reflex.predict(patients[["id", MARKER]]).call != "refer"]
    odd = decided.assign(age=1e9, smoker="pipe", scan=None, **{"=1+1": "haemolysed, 12 mg?"})
    pd.testing.assert_frame_equal(reflex.predict(odd), reflex.predict(decided))


def test_a_bad_cell_in_a_test_that_is_asked_for_is_an_error(reflex, undecided):
    with pytest.raises(InputError, match="haemolysed"):
        reflex.predict(undecided.assign(**{"=1+1": "haemolysed, 12 mg?"}))


def test_a_blank_waits_and_not_done_goes_on(reflex, undecided):
    blank = reflex.predict(undecided.assign(scan=None)).iloc[0]
    assert (blank.call, blank.next, blank["flags"]) == ("refer", "imaging", "")
    final = reflex.predict(undecided.assign(scan=None), final=True)
    assert final.call[0] in ("positive", "negative")
    assert (final.next[0], final["flags"][0]) == ("", "imputed: scan")
    for cell in ("not done", "Not Done", "a level that the study never saw"):
        pd.testing.assert_frame_equal(reflex.predict(undecided.assign(scan=cell)), final)


def test_not_done_in_one_column_stands_for_its_whole_measurement(reflex, undecided):
    age, smoker, *others = reflex.measurements
    joined = replace(reflex, measurements=(replace(age, columns=age.columns + smoker.columns), *others))
    patient = undecided.assign(age="not done", smoker=None)
    assert reflex.predict(patient).next[0] == "smoker"
    pd.testing.assert_frame_equal(joined.predict(patient), reflex.predict(patient, final=True))


def test_a_row_with_nothing_is_referred_until_nothing_can_be_had(reflex):
    empty = pd.DataFrame({"id": ["Max", "Min", "Total"], "age": np.nan})
    assert reflex.predict(empty)[["id", "call", "next"]].values.tolist() == [[id, "refer", MARKER] for id in empty.id]
    assert reflex.predict(empty, final=True)[["call", "flags"]].values.tolist() == [["", "nothing measured"]] * 3


def test_a_panel_needs_only_its_own_columns_in_any_order(clinic_found, patients):
    model = clinic_found.models["cheap"]
    calls = model.predict(patients)
    pd.testing.assert_frame_equal(model.predict(patients[["smoker", "age", "id"]]), calls)
    assert ((calls.call == "positive") == (calls.probability >= clinic_found.cheap.threshold)).all()
    with pytest.raises(InputError, match='lacks the column "age"'):
        model.predict(patients.drop(columns="age"))


def test_a_panel_flags_odd_rows_and_gives_an_empty_one_no_call(clinic_found):
    rows = {"id": ["007", "b", "c", "d", "e", "f"], "age": [50, None, 1e9, -5e9, None, 50]}
    table = pd.DataFrame(rows | {"smoker": ["never", "never", "never", "never", None, "pipe"]})
    calls = clinic_found.models["cheap"].predict(table)
    far = "far outside the training range: age"
    assert list(calls.id) == rows["id"]
    assert list(calls["flags"]) == ["", "imputed: age", far, far, "nothing measured", "imputed: smoker"]
    assert list(calls.probability.between(0, 1)) == list(calls.call != "") == [True, True, True, True, False, True]
    assert set(calls.next) == {""}
    assert '"pipe"' in calls.attrs["notes"][0]


def test_the_band_follows_both_thresholds(clinic_found, patients):
    calls, point = clinic_found.models["full"].predict(patients), clinic_found.full
    edges = [0, point.threshold, point.rule_in.threshold, 1]
    wanted = pd.cut(calls.probability, edges, right=False, labels=["rule out", "between", "rule in"])
    assert list(calls.band) == list(wanted)
    assert wanted.nunique() == 3


def test_another_prevalence_moves_the_risks_by_bayes_rule_and_no_call(clinic_found, patients):
    model, study = clinic_found.models["full"], clinic_found.data.labels.mean()
    plain, rare = model.predict(patients), model.predict(patients, prevalence=0.05)
    ill, well = plain.probability * 0.05 / study, (1 - plain.probability) * 0.95 / (1 - study)
    np.testing.assert_allclose(rare.probability, ill / (ill + well))
    pd.testing.assert_frame_equal(rare.drop(columns="probability"), plain.drop(columns="probability"))
    for wrong in (0, 5, float("nan")):
        with pytest.raises(InputError, match="between 0 and 1"):
            model.predict(patients, prevalence=wrong)


def test_blocks_of_rows_change_nothing(reflex, clinic_rows, monkeypatch):
    table = clinic_rows(100, seed=2)
    whole = reflex.predict(table)
    monkeypatch.setattr(panel_model, "BLOCK_CELLS", 35)
    pd.testing.assert_frame_equal(reflex.predict(table), whole)


@settings(max_examples=15)
@given(
    seed=st.integers(0, 1000),
    gaps=st.lists(st.sampled_from([0, 0.1, 0.2, 0.6]), min_size=5, max_size=5),
    order=st.permutations(range(5)),
    sizes=st.sets(st.integers(1, 4), min_size=1, max_size=3),
    learner=st.sampled_from(["auto", "additive", "logistic"]),
)
def test_the_saved_model_makes_exactly_the_calls_that_were_scored(tmp_path_factory, seed, gaps, order, sizes, learner):
    rng = np.random.default_rng(seed)
    ill = np.arange(90) % 2
    table = pd.DataFrame(np.exp(rng.normal(size=(90, 4)) + ill[:, None]), columns=list("abcd"))
    table["kind"] = np.where(rng.random(90) < 0.3 + 0.4 * ill, "rough", rng.choice(["smooth", "flat"], 90))
    table = table.mask(rng.random(table.shape) < gaps).assign(id=[f"P{row}" for row in range(90)])
    data = load_dataset(DataParams(id="id", target="ill", positive=["1"]), table.assign(ill=ill))
    data = replace(data, patients=np.arange(len(data.ids)))
    folds = assign_folds(data, 2, 1, seed)
    splits = outer_splits(data, folds, 3, seed)

    protocols = []
    for split in splits:
        jobs = [Job(split, tuple(sorted(order[:size]))) for size in sorted(sizes)]
        *early, last = learner_named(learner, seed).fit(data, jobs)
        steps = [Step(each.predictor, *np.quantile(each.inner, [0.2, 0.8])) for each in early]
        protocols.append(Protocol((*steps, Step(last.predictor, 0.123, 0.123))))
    scored = cross_validate(data, FoldEvaluator(data.labels, data.patients, folds), splits, protocols)

    folder = tmp_path_factory.mktemp("saved")
    for split, protocol in zip(splits, protocols, strict=True):
        Model.of("fold", data, protocol, stepwise=len(sizes) > 1).save(folder / "model.npz")
        table[table.id.isin(data.ids[split.test])].to_csv(folder / "new.csv", index=False)
        calls = load_model(folder / "model.npz").predict(folder / "new.csv", final=True)
        called = (calls.call != "").to_numpy()
        assert list(called) == list(~scored.no_call[0, split.test])
        assert list(calls.call[called] == "positive") == list(scored.calls[0, split.test[called]])
        np.testing.assert_allclose(calls.probability[called], expit(scored.logits[0, split.test[called]]), atol=1e-9)
