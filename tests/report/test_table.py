"""Cells keep their numbers, and users' names and text stay what they are."""

from dataclasses import replace
from math import inf, nan
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.report import words
from wdbc_cli.report.names import Names
from wdbc_cli.report.table import Number, Table
from wdbc_cli.report.workbook import write_workbook
from wdbc_cli.study.evaluation.intervals import UNKNOWN, Estimate

TABLE = Table(
    "scores",
    "=Title()",
    ["Name", "Score"],
    [
        ["=1+1", Number(Estimate(0.9571, 0.909, 0.984), words.percent)],
        ["http://localhost/", Number(45, words.whole, share=0.25)],
        ["007", Number(UNKNOWN)],
    ],
)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (TABLE.rows[0][1], "95.7% (90.9–98.4%)"),
        (TABLE.rows[1][1], "45 (25.0%)"),
        (Number(Estimate(-0.004, -0.013, -0.0001), words.signed), "−0.004 (−0.013 to +0.000)"),
        (Number(Estimate(inf, 20, inf), words.hundredths), "∞ (20.00–∞)"),
        (Number(123456.7, words.rough), "123,457"),
        (Number(0.0004, words.risk), "0.040%"),
        (Number(nan), "–"),
        (Number(None), "–"),
    ],
)
def test_how_a_cell_is_written(cell, text):
    assert str(cell) == text


@given(st.floats(1e-9, 1 - 1e-8))
def test_some_patients_are_never_shown_as_none_or_all(share):
    assert words.about(share) not in ("0%", "100%")
    assert 0 < float(words.risk(share).removesuffix("%")) < 100


def test_files_hold_numbers_as_numbers_and_text_as_text(tmp_path):
    frame = TABLE.frame()
    assert list(frame) == ["Name", "Score", "Score, low", "Score, high", "Score, share"]
    rows = [["=1+1", 0.9571, 0.909, 0.984, None], ["http://localhost/", 45, None, None, 0.25], ["007", *[None] * 4]]
    assert frame.to_numpy().tolist() == rows

    write_workbook([TABLE], tmp_path / "tables.xlsx")
    sheet = (
        CalamineWorkbook.from_path(tmp_path / "tables.xlsx")
        .get_sheet_by_name("scores", load_merged_cells=False)
        .to_python()
    )
    assert sheet[2:] == [list(frame), *([cell or "" for cell in row] for row in rows)]
    xml = ZipFile(tmp_path / "tables.xlsx").read("xl/worksheets/sheet2.xml")
    assert b"<f>" not in xml
    assert b"<hyperlink" not in xml


def test_a_long_table_is_cut_for_the_eye_and_whole_in_its_file():
    table = replace(TABLE, most_shown=2)
    assert (len(table.shown_rows), len(table.frame())) == (2, 3)
    assert "first 2 of 3 rows" in table.shown_note
    assert (len(TABLE.first(2).rows), TABLE.first(2).note) == (2, table.shown_note)


def names_for(data, given):
    return Names.of(data, DataParams(names=given).names)


def test_names_units_levels_and_classes(ward):
    given = {
        "Crp": {"unit": "mg/L"},
        "sex": {"levels": {1.0: "men"}},
        "ill": {"levels": {1: "sepsis"}},
        "draw": "Blood",
    }
    names = names_for(ward.data, given)
    assert names.with_unit("crp") == "crp (mg/L)"
    assert [names.feature("sex", f"sex = {level}") for level in "01"] == ["sex: 0", "sex: men"]
    assert names.classes == ("ill = 0", "sepsis")
    assert names.listed(["draw", "crp"]) == "Blood and crp"


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"cpr": "CRP"}, 'data.names has "cpr", but the study has no such column or measurement. Did you mean "crp"?'),
        ({"sex": {"levels": {2: "men"}}}, 'data.names gives "sex" the level "2", but its values are "0" and "1".'),
        ({"ill": {"levels": {"sick": "sepsis"}}}, 'data.names gives "ill" the level "sick"'),
    ],
)
def test_a_name_that_matches_nothing_is_refused(ward, given, said):
    with pytest.raises(InputError) as refusal:
        names_for(ward.data, given)
    assert said in str(refusal.value)
