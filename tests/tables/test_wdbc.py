"""WDBC in its usual layouts."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from wdbc_cli.errors import InputError, MissingSettingError
from wdbc_cli.params import DataParams
from wdbc_cli.tables.cohort import read_cohort
from wdbc_cli.tables.load import load_dataset
from wdbc_cli.tables.wdbc import COLUMNS, MEASUREMENTS, STATISTICS

BUNDLED = load_breast_cancer()
NAMES = {
    "scikit-learn": list(BUNDLED.feature_names),
    "kaggle": [name.replace("concave_", "concave ") for name in COLUMNS],
    "uci": [f"{name}{number}" for number in (1, 2, 3) for name in MEASUREMENTS],
    "dslabs": ["x." + name.replace("points", "pts").replace("dimension", "dim") for name in COLUMNS],
    "mclust": [name.replace("concave_points", "nconcave").replace("worst", "extreme").title() for name in COLUMNS],
    "openml": [f"V{number}" for number in range(1, 31)],
    "data frame": [str(number) for number in range(30)],
}


def assert_wdbc(dataset, rows=60):
    assert tuple(column.name for column in dataset.columns) == COLUMNS
    np.testing.assert_array_equal(dataset.values, BUNDLED.data[:rows])
    np.testing.assert_array_equal(dataset.labels, 1 - BUNDLED.target[:rows])
    assert dataset.cheap == (0, 3, 10, 13, 20, 23)
    assert tuple(measurement.name for measurement in dataset.measurements) == MEASUREMENTS


def test_the_bundled_copy_is_the_export(load, wdbc_text):
    bundled, exported = load_dataset(DataParams()), load(wdbc_text)
    assert_wdbc(bundled, 569)
    assert_wdbc(exported, 569)
    assert bundled.layout == exported.layout
    assert (bundled.reading.source, bundled.layout.positive_name, bundled.ids[-1]) == (
        "bundled WDBC",
        "malignant",
        "569",
    )


@pytest.mark.parametrize("source", NAMES)
def test_names(load, tumours, source):
    assert_wdbc(load(tumours.set_axis(["id", "diagnosis", *NAMES[source]], axis=1)))


def test_any_order(load, tumours):
    assert_wdbc(load(tumours.iloc[:, ::-1]))


def test_no_header(load, tumours):
    assert_wdbc(load(tumours.to_csv(index=False, header=False)))


def test_numbers_never_name_the_disease(load, tumours):
    frame = tumours[list(COLUMNS)].assign(target=BUNDLED.target[:60])
    with pytest.raises(MissingSettingError, match="positive"):
        load(frame)
    assert_wdbc(load(frame, positive=0))
    assert_wdbc(load(frame.set_axis(range(31), axis=1), positive=0))


def test_row_numbers_and_a_second_label_are_no_features(load, tumours):
    assert_wdbc(load(tumours.drop(columns="id").assign(target=BUNDLED.target[:60]).to_csv()))


def test_names_that_the_values_contradict(load, tumours):
    wrong = [f"{name}_{statistic}" for name in MEASUREMENTS for statistic in STATISTICS]
    with pytest.raises(InputError, match="perimeter_mean is not near"):
        load(tumours.set_axis(["id", "diagnosis", *wrong], axis=1))


def test_unnamed_columns_must_bear_it_out(load, tumours):
    shuffled = tumours[["id", "diagnosis", *reversed(COLUMNS)]]
    wider = tumours.assign(time=tumours.area_se, size=tumours.radius_se, nodes=tumours.texture_se)
    for frame in (shuffled, wider):
        assert not load(frame.to_csv(index=False, header=False)).layout.is_wdbc


def test_a_subset_with_an_extra_column(load, tumours):
    dataset = load(tumours[["diagnosis", "texture_se", "radius_mean", "texture_mean"]].assign(age=np.arange(60) % 7))
    assert [(each.name, each.columns) for each in dataset.measurements] == [
        ("radius", (0,)),
        ("texture", (1, 2)),
        ("age", (3,)),
    ]
    assert dataset.cheap == (0,)


def test_settings_may_use_any_spelling(load, tumours):
    dataset = load(tumours, cheap=["Concave Points", "mean texture"], drop="symmetry")
    assert len(dataset.columns) == 27
    assert {dataset.columns[index].name.rpartition("_")[0] for index in dataset.cheap} == {"texture", "concave_points"}


def test_one_familiar_name_does_not_make_wdbc(load, labs):
    dataset = load(labs.rename(columns={"crp": "Mean Area"}), cheap="age")
    assert (dataset.layout.is_wdbc, dataset.columns[-1].name) == (False, "Mean Area")


def test_standardised_values_are_still_wdbc(load, save, tumours):
    values = tumours[list(COLUMNS)]
    standardised = tumours.assign(**((values - values.mean()) / values.std()))
    study, raw = load(standardised), load(tumours)
    assert (study.layout.is_wdbc, study.cheap) == (True, raw.cheap)
    np.testing.assert_array_equal(read_cohort(save(standardised), study.layout, study.columns, ()).values, study.values)
    with pytest.raises(InputError, match="study's scale"):
        read_cohort(save(standardised), raw.layout, raw.columns, ())
