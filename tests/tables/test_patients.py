"""Who is one patient, and what describes them."""

import numpy as np
import pandas as pd
import pytest

from wdbc_cli.errors import InputError

PAIRS = list(np.arange(40) // 2)


@pytest.mark.parametrize(
    "form", ["S{:02}_{}", "P{}-rep{}", "{}.{}", "pt {} v{}", "S{}-00{}", "S{} ({})", "S{}R{}", "B{}/{}"]
)
def test_replicates_are_one_patient(load, labs, form):
    labs = labs.assign(id=[form.format(row // 2 + 1, row % 2 + 1) for row in range(40)])
    alike = labs.assign(outcome=["yes", "yes", "no", "no"] * 10)
    dataset = load(alike)
    assert list(dataset.patients) == list(load(alike, group=dataset.reading.found["group"]).patients) == PAIRS
    assert load(alike, group="id").patients.max() == 39
    with pytest.raises(InputError, match=r"two samples of one patient.*data\.group"):
        load(labs)


def test_a_group_may_be_part_of_an_id(load, labs):
    labs["id"] = [f"TCGA-{row // 2:04}-{row:02}A-11R" for row in range(40)]
    assert list(load(labs, group=r"ID ~ ^TCGA-(\d+)").patients) == PAIRS


def test_numbered_classes_and_sites_are_no_replicates(load, labs):
    assert load(labs.assign(id=[f"0{row // 8}-{row % 8:03}" for row in range(40)])).patients.max() == 39
    assert load(labs.assign(id=[f"{name}_{row}" for row in range(20) for name in ("case", "hc")])).patients.max() == 39


@pytest.mark.parametrize("settings", [{}, {"group": "id"}])
def test_a_blank_id_is_no_new_patient(load, labs, settings):
    labs.loc[1::2, "id"] = ""
    with pytest.raises(InputError, match=r'line 3, column "id" is blank \(20 row'):
        load(labs, **settings)
    assert load(labs, drop="id").patients.max() == 39


@pytest.mark.parametrize("untested", [np.nan, 0.0])
def test_untested_patients_are_not_one_person(load, untested):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(300, 15)).round(2)).add_prefix("lab ")
    table[random.random(300) < 0.7] = untested
    table = table.assign(id=np.arange(300), age=random.integers(30, 80, 300), outcome=random.choice(["yes", "no"], 300))
    assert load(table).patients.max() == 299
    copied = pd.concat([table, table[table["lab 0"].abs() > 0].head(1).assign(id=300)])
    assert load(copied).patients.max() == 299


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("Aktenzeichen", 10**7, 10**8), ("Reg No", 1000, 9000), ("RID", 1, 5000), ("Dossier", 10**4, 10**5)],
)
def test_file_numbers_are_no_features(load, labs, name, low, high):
    numbers = low + np.random.default_rng(0).choice(high - low, 40, replace=False)
    assert "an id" in load(labs.assign(**{name: numbers})).reading.set_aside[name]
    assert load(labs.assign(**{name: numbers}), measurements={name: 1}).columns[-1].name == name


def test_a_file_number_that_repeats_is_the_patient(load, labs):
    numbers = np.random.default_rng(0).integers(10**7, 10**8, 20)
    assert list(load(labs.assign(Aktenzeichen=numbers.repeat(2))).patients) == PAIRS


def test_large_counts_are_features(load, labs):
    random = np.random.default_rng(0)
    peaks = {f"peak {number}": random.lognormal(14, 1.5, 40).round() for number in range(4)}
    assert len(load(labs.assign(signal=random.normal(30_000, 4_000, 40).round())).columns) == 4
    assert len(load(labs.assign(**peaks, thrombo=1000 * random.permutation(300)[:40] + 150_000)).columns) == 8


def test_a_measurement_that_is_named_like_an_id(load, labs):
    widths = np.random.default_rng(0).normal(48, 4, 40)
    labs = labs.drop(columns="id")
    assert load(labs.assign(**{"LV ID": widths.round(1)})).columns[-1].name == "LV ID"
    with pytest.raises(InputError, match=r"data\.id"):
        load(labs.assign(**{"LV ID": widths.round()}))
    kept = load(labs.assign(**{"LV ID": widths.round()}), measurements={"LV ID": 2})
    assert (list(kept.values[:, -1]), kept.patients.max()) == (list(widths.round()), 39)
    assert list(load(labs.assign(**{"mouse ID": np.array(PAIRS) + 101})).patients) == PAIRS


def test_a_site_is_no_feature_and_no_patient(load, labs):
    labs = labs.assign(centre=np.repeat(list("CABD"), 10))
    assert "data.site" in load(labs).reading.notes[0]
    dataset = load(labs, site="Centre")
    assert (len(dataset.columns), dataset.patients.max(), dataset.site.levels) == (3, 39, tuple("ABCD"))
    assert list(dataset.site.codes[::10]) == [2, 0, 1, 3]
    with pytest.raises(InputError, match=r"4 large groups.*data\.site"):
        load(labs, group="centre")
    coded = labs.drop(columns=["id", "centre"])
    assert load(coded.assign(site_id=np.arange(40) // 10)).patients.max() == 39
    with pytest.raises(InputError, match=r"data\.site"):
        load(coded.assign(unit_id=np.arange(40) // 10))


def test_subgroups(load, labs):
    labs = labs.assign(age=np.arange(40) % 30 + 40.0)
    labs.loc[0, "crp"] = np.nan
    dataset = load(labs, subgroups=["age", "smoker"], drop="smoker", complete_cases=True)
    ages, smokers = dataset.subgroups
    assert [column.name for column in dataset.columns] == ["age", "crp"]
    assert ages.levels == ("under 47", "47 to under 57", "57 or more")
    assert list(ages.codes) == [int(age >= 47) + int(age >= 57) for age in labs.age[1:]]
    assert [smokers.levels[code] for code in smokers.codes] == list(labs.smoker[1:])


def test_missing_codes_and_an_emptied_id_leave_the_row_number_one(load, labs):
    dataset = load(labs.assign(id="", n=np.arange(40)), missing=[9])
    assert (dataset.layout.id, dataset.ids[9], dataset.reading.set_aside["id"]) == ("n", "9", "empty")
