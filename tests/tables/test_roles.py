"""What each column is taken for."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from wdbc_cli.errors import InputError, MissingSettingError

RANDOM = np.random.default_rng(1)


def names(dataset):
    return [column.name for column in dataset.columns]


def said(dataset):
    return " ".join(dataset.reading.notes)


def test_asks_for_target_then_positive(load, labs):
    labs = labs.drop(columns="outcome").assign(relapse=[2, 1] * 20)
    answers = {}
    for key, answer in {"target": "relapse", "positive": "2"}.items():
        with pytest.raises(MissingSettingError) as caught:
            load(labs, **answers)
        assert caught.value.key == key
        assert answer in caught.value.choices
        answers[key] = answer
    dataset = load(labs, **answers)
    assert dataset.layout.positive_name == "relapse = 2"
    json.dumps([asdict(dataset.layout), asdict(dataset.reading), dataset.cheap, [*map(asdict, dataset.measurements)]])


@pytest.mark.parametrize("pair", ["M B", "Malignant benign", "YES no", "positive negative", "True False", "+ -"])
def test_words_say_which_is_the_disease(load, labs, pair):
    assert list(load(labs.assign(outcome=pair.split() * 20), cheap="age").labels) == [1, 0] * 20


@pytest.mark.parametrize(("name", "pair"), [("outcome", "1 0"), ("outcome", "M F"), ("is_healthy", "yes no")])
def test_other_values_do_not(load, labs, name, pair):
    with pytest.raises(MissingSettingError, match=r"\(20 rows\).*data\.positive"):
        load(labs.assign(**{name: pair.split() * 20}), target=name, cheap="age")


def test_positive_may_be_a_list(load, labs):
    dataset = load(labs.assign(outcome=[0.0, 1.0, 2.0, 3.0] * 10), positive=[2, 3, 4], cheap="age")
    assert list(dataset.labels) == [0, 0, 1, 1] * 10
    assert (dataset.layout.positive, dataset.layout.negative) == (("2", "3"), ("0", "1"))


def test_positive_covers_its_synonyms(load, labs):
    labs["outcome"] = ["M", "B", "malignant", "benign"] * 10
    assert list(load(labs, positive="M", cheap="age").labels) == [1, 0] * 20


def test_rows_with_no_label_are_counted(load, labs):
    labs.loc[:2, "outcome"] = ["", "?", "pending"]
    dataset = load(labs.drop(columns="id"), cheap="age")
    assert (dataset.reading.rows_read, dataset.reading.left_out, dataset.ids[0]) == (40, {"no label": 3}, "4")


@pytest.mark.parametrize(
    ("column", "values", "reason"),
    [
        ("SampleID", RANDOM.permutation(900)[:40], "an id"),
        ("site_id", [1, 2, 3, 4, 5] * 8, "an id"),
        ("code", [f"S-{row}" for row in range(40)], "an id"),
        ("n", RANDOM.permutation(40), "a row number"),
        ("Unnamed: 0", np.arange(40) ** 2, "a row number"),
        ("sick", [7, 3] * 20, "a copy of the label"),
        ("grade", [1, 0, 2, 0, 3, 0, 1, 0] * 5, "gives the label away"),
        ("seen", pd.date_range("2024-01-01", periods=40).strftime("%d/%m/%Y"), "a date"),
        ("visit date", RANDOM.integers(45000, 46000, 40), "a date"),
        ("history", [f"seen {row} times in all" for row in range(40)], "free text"),
        ("ward", "A", "constant"),
        ("spare", "", "empty"),
    ],
)
def test_set_aside(load, labs, column, values, reason):
    dataset = load(labs.assign(**{column: values}), cheap="age")
    assert names(dataset) == ["age", "smoker", "crp"]
    assert reason in dataset.reading.set_aside[column]
    assert dataset.patients.max() == 39


def test_honest_features_stay(load, labs):
    honest = {name: RANDOM.normal(size=40) for name in ("lipid", "thyroid", "uric acid", "PT", "age at diagnosis")}
    honest |= {"platelets": np.sort(RANDOM.permutation(400)[:40]), "marker": RANDOM.random(40) + [5, 0] * 20}
    dataset = load(labs.assign(**honest), cheap="age")
    assert names(dataset)[3:] == list(honest)
    assert '"marker" alone tells the classes apart' in said(dataset)


def test_a_feature_called_label_is_renamed(load, labs):
    dataset = load(labs.rename(columns={"crp": "label"}), cheap="age")
    assert names(dataset)[-1] == "label (feature)"


def test_rows_of_one_patient_share_a_fold(load, labs):
    assert list(load(labs.assign(id=["b", "a", "B", "c"] * 10), cheap="age").patients[:8]) == [0, 1, 0, 2] * 2
    by_patient = load(labs.assign(patient_id=np.arange(40) // 4), cheap="age")
    assert (by_patient.layout.id, by_patient.layout.group) == ("id", "patient_id")
    assert list(by_patient.patients) == list(np.arange(40) // 4)


def test_id_and_group_chain(load, labs):
    labs = labs.assign(id=np.arange(40) // 2, family=(np.arange(40) + 1) // 2 + 100 * (np.arange(40) // 20))
    assert list(load(labs, group="Family", cheap="age").patients) == [0] * 20 + [1] * 20


def test_copied_rows_share_a_fold_unless_by_chance(load, tumours, labs):
    assert list(load(pd.concat([tumours, tumours]).drop(columns="id")).patients) == [*range(60)] * 2
    coarse = labs[["smoker", "outcome"]].assign(sex=RANDOM.integers(0, 2, 40))
    assert load(coarse, cheap="sex").patients.max() == 39


def test_missing_markers_and_complete_cases(load, labs):
    labs.loc[0, "crp"], labs.loc[1, "age"], labs.loc[2, "age"], labs.loc[3, "smoker"] = 0, -9, 0, "None"
    settings = {"missing": {"CRP": [0], "*": [-9]}, "cheap": "age"}
    dataset = load(labs, **settings)
    assert np.argwhere(np.isnan(dataset.values)).tolist() == [[0, 2], [1, 0]]
    assert "None" in dataset.columns[1].levels
    assert load(labs, complete_cases=True, **settings).reading.left_out == {"a missing cell": 2}


def test_detection_limits(load, labs):
    dataset = load(labs.assign(crp=["<0.01", "> 1000", "≤4", *labs.crp[3:]]), cheap="age")
    assert list(dataset.values[:3, 2]) == [0.005, 1000, 2]
    assert dataset.reading.censored == {"crp": 3}


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["never", "Never", "never.", "daily", "never"], ("daily", "never")),
        (["AA", "Aa", "aa", "AA", "AA"], ("AA", "Aa", "aa")),
        (["'never'", "never", "'daily'", "'daily'", "never"], ("daily", "never")),
        (["neg", "1+", "2+", "1+", "2+"], ("1+", "2+", "neg")),
        (["0/0", "0/1", "1/1", "0/1", "0/0"], ("0/0", "0/1", "1/1")),
        (["2a", "2b", "3a", "1", "2a"], ("1", "2a", "2b", "3a")),
    ],
)
def test_categories(load, labs, values, levels):
    assert load(labs.assign(smoker=values * 8), cheap="age").columns[1].levels == levels


def test_codes_are_categories_when_declared(load, labs):
    dataset = load(labs.assign(smoker=["10", "2.0", "2", "1", "?"] * 8), categorical="smoker", cheap="age")
    assert dataset.columns[1].levels == ("1", "2", "10")
    np.testing.assert_array_equal(dataset.values[:5, 1], [2, 1, 1, 0, np.nan])


@pytest.mark.parametrize("cheap", ["History", "AGE"])
def test_a_measurement_is_cheap_as_a_whole(load, labs, cheap):
    dataset = load(labs, measurements={"history": {"columns": ["age", "Smoker"], "cost": 3}}, cheap=cheap)
    assert [(each.name, each.columns, each.cost) for each in dataset.measurements] == [
        ("history", (0, 1), 3),
        ("crp", (2,), 1),
    ]
    assert dataset.cheap == (0, 1)
    assert ("part of the measurement" in said(dataset)) == (cheap == "AGE")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"cheap": "agee"}, 'Did you mean "age"'),
        ({"drop": "zzz"}, 'data.drop names "zzz"'),
        ({"cheap": ["age", "smoker", "crp"]}, "no costly"),
        ({"cheap": "age", "drop": "age"}, "no feature"),
        ({"drop": ["age", "crp"]}, "only the measurement"),
        ({"positive": "maybe"}, "no row has"),
        ({"positive": ["yes", "no"]}, "same class"),
        ({"target": "crp"}, "too many"),
        ({"missing": {"outcome": "no"}}, "with and without the disease"),
        ({"measurements": {"a": {"columns": "age"}, "b": {"columns": "age"}}}, "Keep it in one"),
    ],
)
def test_faulty_settings(load, labs, settings, cause):
    with pytest.raises(InputError, match=cause):
        load(labs, **settings)


@pytest.mark.parametrize("gap", ["", "N/A", "-", "not applicable"])
@pytest.mark.parametrize("values", [["I", "II", "III", "II"] * 5, RANDOM.normal(20, 5, 20).round(1)])
def test_a_column_filled_for_one_class_is_no_test(load, labs, gap, values):
    labs["stage"] = [cell for value in values for cell in (value, gap)]
    assert load(labs, measurements={"stage": 5}).reading.set_aside["stage"] == "filled for only one class"


def test_many_rows_with_no_label_get_a_caution(load, labs):
    labs.loc[10:, "outcome"] = ""
    assert "Caution: 30 of 40 rows have no diagnosis" in said(load(labs))


def test_a_test_ordered_mostly_for_cases_stays(load, labs):
    labs.loc[5::2, "crp"] = np.nan
    assert names(load(labs))[-1] == "crp"


def test_rows_in_neither_class_are_left_out(load, labs):
    labs["outcome"] = ["cancer", "benign", "healthy", "benign", ""] * 8
    dataset = load(labs, negative="Benign")
    assert list(dataset.labels) == [1, 0, 0] * 8
    assert dataset.reading.left_out == {"no label": 8, "a label in neither class": 8}


@pytest.mark.parametrize(
    "text",
    [
        "age:\t1.50\nCRP:\t6.50\nsmoker:\t2\n",
        "Test;Price\nage;1,50\ncrp;6,5 €\nsmoker;2\nMRI;400\n",
        "age: 1.5\ncrp: $6.5\nsmoker: 2",
    ],
)
def test_prices_from_a_file(load, save, labs, text):
    def costs(**settings):
        return {each.name: each.cost for each in load(labs, prices=str(save(text, "prices")), **settings).measurements}

    assert costs() == {"age": 1.5, "smoker": 2, "crp": 6.5}
    assert costs(measurements={"history": ["age", "smoker"], "crp": 9}) == {"history": 3.5, "crp": 9}


def test_faulty_prices(load, save, labs):
    for text, cause in {"age,1\ncrp,dear\n": "line 2", "age,1\nage,2\n": "second price", "mri,4\n": "no price"}.items():
        with pytest.raises(InputError, match=cause):
            load(labs, prices=str(save(text, "prices")))
    assert 'no price for "smoker"' in said(load(labs, prices=str(save("age,1\ncrp,2\n", "prices"))))


def test_short_prices_and_setups(load, labs):
    setups = {"draw": {"measurements": ["CRP", "smoker"], "cost": 2.1}}
    dataset = load(labs, measurements={"crp": 6.5, "age": {"cost": 0}}, setups=setups)
    assert ([each.cost for each in dataset.measurements], dataset.cheap) == ([0, 1, 6.5], ())
    assert [(each.name, each.measurements, each.cost) for each in dataset.setups] == [("draw", (1, 2), 2.1)]
