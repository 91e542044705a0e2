"""Tables that are not one header over one row for each patient."""

import numpy as np
import pandas as pd
import pytest

from wdbc_cli.errors import InputError
from wdbc_cli.tables.cohort import read_cohort


def names(dataset):
    return [column.name for column in dataset.columns]


@pytest.fixture
def assert_labs(load, labs):
    clean = load(labs)

    def check(dataset):
        assert list(dataset.labels) == list(clean.labels)
        assert sorted(names(dataset)) == sorted(names(clean))
        np.testing.assert_array_equal(
            dataset.values[:, [names(dataset).index(name) for name in names(clean)]], clean.values
        )

    return check


@pytest.fixture
def body(labs):
    return labs.to_csv(index=False, header=False)


def test_two_rows_make_one_header(load, body, assert_labs):
    dataset = load("id,History,,crp,outcome\n,age,smoker,,\n" + body)
    assert_labs(dataset)
    assert dataset.reading.found["header"] == [1, 2]
    repeated = load(",Before,,After,\nid,level,smoker,level,outcome\n" + body)
    assert names(repeated) == ["Before level", "smoker", "After level"]


def test_a_row_of_labels_is_asked_about(load, save, body, assert_labs):
    header = "id,age,smoker,crp,outcome\n"
    text = f"{header}Study number,Age at entry,Tobacco,C-reactive protein,Final diagnosis\n{body}"
    with pytest.raises(InputError, match=r"data\.skip=2"):
        load(text)
    study = load(text + "Source,lab\n", skip=[2, 43])
    assert_labs(study)
    for new in (text, header + body):  # The second has a patient on the line that the study skipped
        assert len(read_cohort(save(new), study.layout, study.columns, ["age"]).ids) == 40
    assert len(read_cohort(save(text + body), study.layout, study.columns, ["age"]).ids) == 80


def test_a_header_of_numbers(load, labs):
    table = labs[["age", "crp"]].assign(a=labs.age % 7, outcome=[1, 0] * 20)
    assert names(load(table.set_axis([9, 4, 2, 1], axis=1), header=1, target=1, positive=1)) == ["9", "4", "2"]
    assert len(load(table.set_axis([1, 2, 3, 4], axis=1), target=4, positive=1).ids) == 40
    assert (
        len(load("1,2,3,0\n" + table.to_csv(index=False, header=False), header=0, target="column 4", positive=1).ids)
        == 41
    )


def test_the_first_line_of_scikit_learn(load, labs):
    table = labs[["age", "crp"]].assign(a=labs.age % 7, b=labs.age % 5, outcome=[1, 0] * 20)
    assert (
        len(load("40,4,ill,well\n" + table.to_csv(index=False, header=False), target="column 5", positive=1).ids) == 40
    )


def test_the_names_of_rows_from_r(load, labs, assert_labs):
    rows = labs.assign(id=[f"S{row * 7 % 41}" for row in range(40)]).to_csv(index=False, header=False, sep="\t")
    dataset = load("age\tsmoker\tcrp\toutcome\n" + rows)
    assert_labs(dataset)
    assert dataset.ids[1] == "S7"


def test_a_footer_is_no_control(load, labs, assert_labs):
    text = labs.drop(columns="id").to_csv(index=False) + "0,0,2,1\n0.0,0.0,0.05,0.025\n"
    with pytest.raises(InputError, match=r"data\.skip: \[42, 43\]"):
        load(text, positive="yes")
    assert_labs(load(text, skip="42-43"))


def test_summaries_are_told_by_their_values(load, labs):
    table = labs[["id", "age", "crp"]].assign(outcome=[1, 0] * 20)
    table.loc[38:, "id"] = ["Min", "Max"]
    foot = table.iloc[:, 1:].agg(["min", "max", "std", "sum"]).rename({"sum": "Summe"}).to_csv(header=False)
    assert list(load(table.to_csv(index=False) + foot, positive=1).ids) == list(table.id)


@pytest.mark.parametrize("statistics", [["min", "max"], ["median"], ["mean", "std", "count"]])
def test_summaries_need_no_name(load, labs, statistics):
    table = labs[["age", "crp"]].assign(urea=labs.crp[::-1].to_numpy() * 3, outcome=[1, 0] * 20).round(2)
    dataset = load(pd.concat([table, table.agg(statistics).round(2)]), positive=1)
    assert len(dataset.ids) == 40
    assert f"line 42: skipped {len(statistics)} row" in dataset.reading.notes[0]


def test_a_last_patient_with_no_symptom_is_no_minimum(load):
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (40, 20))).add_prefix("symptom ")
    table.loc[39] = 0
    assert len(load(table.assign(outcome=[1, 0] * 20), positive=1).ids) == 40


def test_a_patient_at_the_median_stays_if_others_follow(load, labs):
    table = labs[["age", "crp"]].assign(urea=labs.crp[::-1].to_numpy() * 3, outcome=[1, 0] * 20).round(2)
    table.loc[35] = table.head(35).median()
    assert len(load(table, positive=1).ids) == 40


def test_two_tests_under_any_names_look_long(load, labs):
    long = labs.melt(["id", "outcome"], ["age", "crp"], var_name="examen", value_name="valeur")
    with pytest.raises(InputError, match=r"data\.layout=long"):
        load(long)


def test_patients_in_columns(load, labs, assert_labs):
    text = labs.set_index("id").T.to_csv(index_label="Sample")
    with pytest.raises(InputError, match=r"data\.layout=transposed"):
        load(text)
    assert_labs(load(text, layout="transposed"))


@pytest.mark.parametrize(("test", "value"), [("test", "value"), ("Analyt", "Ergebnis")])
def test_a_row_for_each_result(load, save, labs, test, value):
    labs = labs.assign(alt=labs.crp[::-1].to_numpy() * 10, urea=labs.age % 11 + 0.5)
    labs.loc[7, "alt"] = np.nan
    long = labs.melt(["id", "age", "smoker", "outcome"], var_name=test, value_name=value).dropna().assign(unit="U/L")
    with pytest.raises(InputError, match=r"data\.layout=long"):
        load(long)
    study, wide = load(long, layout="long"), load(labs)
    assert names(study) == ["age", "smoker", "alt", "crp", "urea"]
    np.testing.assert_array_equal(study.values, wide.values[:, [0, 1, 3, 2, 4]])
    for new in (long, labs):
        np.testing.assert_array_equal(read_cohort(save(new), study.layout, study.columns, []).values, study.values)
    with pytest.raises(InputError, match="repeats a patient's"):
        load(pd.concat([long, long.head(1)]), layout="long")
    long.loc[0, "unit"] = "mg/L"
    with pytest.raises(InputError, match='"crp" in "mg/L" and "U/L"'):
        load(long, layout="long")


def test_visits_are_not_a_long_table(load, labs):
    visits = labs.assign(id=np.arange(40) // 4, visit=["first", "second", "third", "last"] * 10)
    assert names(load(visits))[:3] == ["age", "smoker", "crp"]


def test_redcap(load, labs, assert_labs):
    labs = labs.rename(columns={"id": "record_id"})
    assert_labs(load(labs.assign(redcap_data_access_group=list("aabbc") * 8, labs_complete=[1, 1, 0, 1, 0] * 8)))
    labelled = labs.assign(a=["Complete"] * 39 + ["Incomplete"], b=["Unverified"] + ["Complete"] * 39)
    assert_labs(load(labelled.rename(columns=dict.fromkeys("ab", "Complete?"))))

    forms = labs[["record_id", "crp"]].assign(redcap_repeat_instrument="labs", redcap_repeat_instance=1)
    export = pd.concat([labs.drop(columns="crp"), forms]).sort_values("record_id", kind="stable")
    assert_labs(load(export))
    with pytest.raises(InputError, match=r'repeating instrument.*"crp"'):
        load(pd.concat([export, forms.head(1).assign(crp=77, redcap_repeat_instance=2)]))


def test_a_wide_table(load):
    values = np.random.default_rng(0).lognormal(size=(12, 5_200)).round(3)
    dataset = load(pd.DataFrame(values).add_prefix("gene ").assign(outcome=["yes", "no"] * 6))
    np.testing.assert_array_equal(dataset.values, values)
