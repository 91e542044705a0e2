"""Laboratory notation gives the right amount."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdbc_cli.errors import InputError
from wdbc_cli.tables.notation import is_amount, level_key, readings

CENTS = st.integers(1, 10**9)
UNITS = st.sampled_from(["", "%", "mg/dL", "mmol/L", "U/L", "mm", "x10^9/L", "°C", "mL/min/1.73m2", "/hpf"])


def written(cents, mark, grouping=""):
    return f"{cents // 100:,}".replace(",", grouping) + f"{mark}{cents % 100:02}"


@given(
    cents=CENTS,
    marks=st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u00a0")]),
    limit=st.sampled_from(["", "<", "< ", "<=", "≤", ">", "≥"]),
    space=st.sampled_from(["", " "]),
    unit=UNITS,
    flag=st.sampled_from(["", " H", " L", " (H)", "*", " ↑", " HH"]),
)
def test_an_amount_is_read_back(cents, marks, limit, space, unit, flag):
    found = readings(f"{limit}{written(cents, *marks)}{space}{unit}{flag}")
    assert list(found) == [marks[0]]
    amount = found[marks[0]]
    assert amount.value == cents / 100 / (2 if limit[:1] in ("<", "≤") else 1)
    assert (amount.unit, amount.censored) == (unit.lower(), bool(limit))


@given(low=st.integers(0, 900), more=st.integers(1, 90), dash=st.sampled_from(["-", "–", " - ", " to "]), unit=UNITS)
def test_a_range_is_its_middle(low, more, dash, unit):
    assert readings(f"{low}{dash}{low + more} {unit}")["."].value == low + more / 2
    assert not readings(f"{low + more}{dash}{low}")


@given(st.text("0123456789.,-+<>:/eEx^% HL²٣\u00a0'", max_size=12))
def test_any_text_is_an_amount_or_is_none(text):
    assert all(not np.isnan(amount.value) for amount in readings(text).values())
    assert level_key(f" {text} ") == level_key(text)


@pytest.mark.parametrize("text", ["2a", "3rd", "2024-01", "01-002", "120/80", "0/1", "10³", "1 - mild", "4?", "1.2.3"])
def test_what_is_no_amount(text):
    assert not is_amount(text)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["35%", "40 %", "35%", "60%"], [35, 40, 35, 60]),
        (["4 mm", "5mm", "4 mm", "12 MM"], [4, 5, 4, 12]),
        (["105", "132 H", "61L", "140*"], [105, 132, 61, 140]),
        (["7.1 x10^9/L", "5 ×10^9/L", "11.2 x10^9/L H", ""], [7.1, 5, 11.2, np.nan]),
        (["2 µg/L", "3 ug/L", "<1 μg/l", "2.5"], [2, 3, 0.5, 2.5]),
        (["1:40", "<1:40", "1/160", ">1:640"], [40, 20, 160, 640]),
        (["0-2", "3-5", ">50", "0"], [1, 4, 50, 0]),
        (["1.2x10^5", "3 x 10^2", "<2e1", "50"], [120000, 300, 10, 50]),
        (["90+", "71", "85", "not done"], [90, 71, 85, np.nan]),
        (["3 y", "4 y", "3 y", "4 y"], [3, 4, 3, 4]),
        (["[20-30)", "[30-40)", "[20-30)", "[70-80)"], [25, 35, 25, 75]),
        (["35 Jahre", "40 Jahre", "52 Jahre", "61 Jahre"], [35, 40, 52, 61]),
    ],
)
def test_a_column_in_notation(load, labs, cells, values):
    dataset = load(labs.assign(crp=np.repeat(cells, 10)))
    assert dataset.columns[2].levels == ()
    np.testing.assert_array_equal(dataset.values[::10, 2], values)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["5.0 mmol/L", "91 mg/dL", "92 mg/dL", "88 mg/dL"], r'line 2, column "crp": "5.0 mmol/L" is in "mmol/l"'),
        (["91", "5.0 mmol/L", "92", "88"], "line 12.*no unit and another size"),
        (["0.35", "40%", "0.5", "0.6"], "one unit"),
        (["<LOD", "<LOD", "<LOD", "2.5"], r"data.recode: \{crp: \{<LOD"),
        (["1", "1e300", "2", "3"], r"line 12.*1e\+300 is too large"),
        (["1e-300", "2e-300", "0", "3e-300"], "too small"),
    ],
)
def test_a_column_that_stops(load, labs, cells, cause):
    with pytest.raises(InputError, match=cause):
        load(labs.assign(crp=np.repeat(cells, 10)))


def test_mostly_undetermined_is_no_category(load, labs):
    with pytest.raises(InputError, match=r"data\.recode"):
        load(labs.assign(crp=["27.7", "31.1", "28.4", "35.2", *["Undetermined"] * 36]))


def test_blood_pressure_is_two_features_and_one_measurement(load, labs):
    pressures = [f"{110 + row}/{70 + row % 9}" for row in range(39)]
    dataset = load(labs.assign(bp=[*pressures, ""]), cheap="bp", measurements={"bp": 3})
    assert [column.name for column in dataset.columns[3:]] == ["bp systolic", "bp diastolic"]
    np.testing.assert_array_equal(dataset.values[[0, 10, 39], 3:], [[110, 70], [120, 71], [np.nan] * 2])
    assert (dataset.cheap, dataset.measurements[-1].columns, dataset.measurements[-1].cost) == ((3, 4), (3, 4), 3)


def test_recode(load, labs):
    labs["crp"] = ["<LOD", "undetermined", "clot", 999, "above", *np.linspace(3, 20, 35)]
    recode = {"CRP": {"Undetermined": 40, "clot": None, "999": 9.5, "above": "high"}, "smoker": {"former": "daily"}}
    dataset = load(labs, recode={"*": {"<LOD": "low"}, **recode})
    np.testing.assert_array_equal(dataset.values[:6, 2], [1.5, 40, np.nan, 9.5, 20, 3])
    assert dataset.columns[1].levels == ("daily", "never")


def test_ordered_levels_are_ranks(load, labs):
    order = ["never", "Former", "daily"]
    dataset = load(labs, ordered={"smoker": order}, subgroups="smoker")
    assert list(dataset.values[:, 1]) == [{"never": 1, "former": 2, "daily": 3}[level] for level in labs.smoker]
    assert dataset.subgroups[0].levels == tuple(order)
    with pytest.raises(InputError, match='lacks "daily"'):
        load(labs, ordered={"smoker": order[:2]})


@pytest.mark.parametrize(
    ("odd", "advice"),
    [
        (999, "data.missing: {glucose: [999]}"),
        (-9, "data.missing: {glucose: [-9]}"),
        (0, "data.missing: {glucose: [0]}"),
        (105000, "data.recode: {glucose: {105000: 105}}"),
    ],
)
def test_odd_values_are_named_with_their_mend(load, labs, odd, advice):
    glucose = np.random.default_rng(0).normal(100, 12, 40).round()
    assert not load(labs.assign(glucose=glucose)).reading.notes
    glucose[[3, 8]] = odd
    (note,) = load(labs.assign(glucose=glucose)).reading.notes
    assert advice in note


def test_honest_zeros_and_nines_are_not(load, labs):
    random = np.random.default_rng(0)
    honest = {"nodes": random.poisson(2, 40), "oxygen": random.integers(90, 100, 40), "shift": [-1, 0, 1, 1, 0] * 8}
    assert not load(labs.assign(**honest, marker=random.lognormal(0, 2, 40).round(2))).reading.notes
