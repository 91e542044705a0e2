"""New patients are read as the study was."""

import subprocess
import sys

import numpy as np
import pytest

from wdbc_cli.errors import InputError
from wdbc_cli.tables.cohort import read_cohort
from wdbc_cli.tables.wdbc import COLUMNS

NAN = np.nan


@pytest.fixture
def read(load, save, labs):
    """Read a file for a model of `labs`, whose smokers are daily, former and never; or of another study."""

    def cohort(content, required=("age",), study=None):
        study = study or load(labs, cheap="age", missing={"crp": [0]})
        return read_cohort(save(content, "new.csv"), study.layout, study.columns, required)

    return cohort


def test_matches_by_name_and_keeps_every_row(read):
    cohort = read("CRP ,ID,Smoker,Age,ward\n<1,007,NEVER,50,x\n,008,,,\n0,007,pipe,61,y\n")
    assert list(cohort.ids) == ["007", "008", "007"]
    np.testing.assert_array_equal(cohort.values, [[50, 2, 0.5], [NAN, NAN, NAN], [61, -1, NAN]])
    assert cohort.labels is cohort.patients is None
    assert "pipe" in " ".join(cohort.notes)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("age\n50\n", [[50, NAN, NAN]]),
        ("age\n50,5\n\n61\n\n", [[50.5, NAN, NAN], [NAN] * 3, [61, NAN, NAN]]),
        ("smoker\nnever\nnow and then\n", [[NAN, 2, NAN], [NAN, -1, NAN]]),
        ("age,crp\n50,<2", [[50, NAN, 1]]),
        ("age,crp\nNA,NA\n50,2\n", [[NAN] * 3, [50, NAN, 2]]),
        ("id,age,crp\nP1,,\n", [[NAN] * 3]),
        ("id,age,crp\nP1,-,-\nP2,3,4\n", [[NAN] * 3, [3, NAN, 4]]),
        ("id,age,crp\nP1\nP2,3,4\n", [[NAN] * 3, [3, NAN, 4]]),
        ("P1,50,never,2,yes\n", [[50, 2, 2]]),
    ],
)
def test_the_smallest_files(read, text, values):
    np.testing.assert_array_equal(read(text, required=()).values, values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("agee,crp\n50,1\n", 'lacks the column "age".*"agee"'),
        ("50,1\n61,2\n", "no header"),
    ],
)
def test_faults(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_no_header_takes_the_names_of_the_study(read, load, labs):
    coded = labs.assign(smoker=[1.0, 2.0, 3.0, 3.0, 1.0] * 8, outcome=[0, 1, 0, 2] * 10)
    study = load(coded, positive=[1, 2], categorical="smoker", cheap="age")
    cohort = read("a,50,1,?,0\nb,60,3,2.5,1\na,70,2,1,?\n", study=study)
    np.testing.assert_array_equal(cohort.values, [[50, 0, NAN], [60, 2, 2.5], [70, 1, 1]])
    np.testing.assert_array_equal(cohort.labels, [0, 1, NAN])
    assert list(cohort.patients) == [0, 1, 0]


@pytest.mark.parametrize(
    ("name", "values", "labels"),
    [("diagnosis", ["M", "B"], [1, 0]), ("y", ["B", "M"], [0, 1]), ("diagnosis", [0, 1], None), ("y", [0, 1], None)],
)
def test_labels_only_when_sure(read, load, tumours, name, values, labels):
    new = tumours[["radius_mean"]].head(2).rename(columns={"radius_mean": "mean radius"}).assign(**{name: values})
    cohort = read(new, ["radius_mean"], load(tumours))
    assert (cohort.labels if labels is None else list(cohort.labels)) == labels
    assert labels or "not scored" in cohort.notes[0]


def test_wdbc_names_are_checked(read, load, tumours):
    study = load(tumours)
    np.testing.assert_array_equal(
        read(tumours[list(COLUMNS)].to_csv(header=False), COLUMNS, study).values, study.values
    )
    with pytest.raises(InputError, match="area_mean is not near"):
        read(tumours.assign(area_mean=tumours.texture_mean), COLUMNS, study)


def test_a_renamed_feature_is_found(read, load, labs):
    study = load(labs.rename(columns={"crp": "label"}), cheap="age")
    assert read("Label\n2.5\n", ["label (feature)"], study).values[0, 2] == 2.5


def test_imports_stay_light():
    code = (
        "import sys, wdbc_cli.tables.wdbc; assert 'pandas' not in sys.modules; import wdbc_cli.tables.cohort; "
        "assert not {'sklearn', 'scipy', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_not_done_differs_from_not_yet(read):
    cohort = read("id,age,smoker,crp\nA,50,Not done,\nB,pending,,not performed\n")
    np.testing.assert_array_equal(cohort.values, [[50, NAN, NAN], [NAN] * 3])
    assert cohort.not_done.tolist() == [[False, True, False], [False, False, True]]


def test_a_bad_cell_waits_until_it_is_asked_for(read):
    cohort = read("age,crp\n50,2\n61,high\n")
    assert (cohort.absent, np.isnan(cohort.values[1, 2])) == (("smoker",), True)
    assert 'line 3, column "crp"' in cohort.faults[2][1]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("id\nA\nB\n", ["A", "B"]),
        ("id,age,crp\nA,,\n,,\nB\n", ["A", "B"]),
        ("age,crp\n,\n50,1\n,\n", ["1", "2", "3"]),
        ("id,age,crp\nA,40,1\nB,60,3\nMin,40,1\nMax,60,3\nTotal,50,2\n", ["A", "B", "Min", "Max", "Total"]),
        ("id,age,crp\nA,40,1\nB,60,3\nC,40,1\nD,60,3\nTotal,200,8\n", list("ABCD")),
    ],
)
def test_every_patient_gets_a_row(read, text, ids):
    assert list(read(text, required=()).ids) == ids


def test_a_frame_keeps_its_empty_rows(load, labs):
    study = load(labs)
    assert read_cohort(labs.head(2).reindex(range(3)), study.layout, study.columns, ()).values.shape == (3, 3)


def test_the_studys_recoding_and_units_hold(read, load, labs):
    labs = labs.assign(crp=["<LOD", *(f"{value} mg/L" for value in range(4, 43))], bp=[f"1{n}/80" for n in labs.age])
    labs["bp"] = labs.bp.where(labs.index > 0, "150/95")
    study = load(labs, recode={"crp": {"<LOD": "low"}}, ordered={"smoker": ["never", "former", "daily"]})
    cohort = read("age,smoker,crp,bp\n1,daily,<LOD,120/70\n2,Never,9,not done\n3,,1 mg/dL,\n", study=study)
    np.testing.assert_array_equal(cohort.values, [[1, 3, 2, 120, 70], [2, 1, 9, NAN, NAN], [3, *[NAN] * 4]])
    assert "mg/dl" in cohort.faults[2][2]
    assert cohort.not_done[1].tolist() == [False, False, False, True, True]


def test_labels_in_neither_class_are_not_scored(read, load, labs):
    study = load(labs.assign(outcome=[0, 1, 2, 1, 0] * 8), positive=2, negative=1)
    np.testing.assert_array_equal(read("age,outcome\n50,0\n51,1\n52,2\n", study=study).labels, [NAN, 0, 1])
