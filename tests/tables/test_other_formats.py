"""A table saved another way, or given as a data frame, gives the same dataset."""

import gzip
import io
import zipfile
from xml.sax.saxutils import escape

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.tables.limits import LIMITS
from wdbc_cli.tables.load import load_dataset


def assert_same(dataset, clean):
    assert (list(dataset.ids), dataset.columns) == (list(clean.ids), clean.columns)
    for part in ("labels", "patients", "values"):
        np.testing.assert_array_equal(getattr(dataset, part), getattr(clean, part))


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def rows_of(frame):
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def xlsx(rows, merges=()):
    """`merges` holds (row, column, rows, columns), from 0."""
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for row, column, height, width in merges:
        book.active.merge_cells(None, row + 1, column + 1, row + height, column + width)
    book.save(content)
    return content.getvalue()


def ods(rows, merges=()):
    spans = {(row, column): size for row, column, *size in merges}
    covered = {(row + r, column + c) for row, column, *size in merges for r, c in np.ndindex(*size)} - spans.keys()

    def cell(place, value):
        if place in covered or value is None:
            return "<table:covered-table-cell/>" if place in covered else "<table:table-cell/>"
        span = 'table:number-rows-spanned="{}" table:number-columns-spanned="{}"'.format(*spans.get(place, (1, 1)))
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell {span} office:value-type={kind}>{text}</table:table-cell>"

    cells = ("".join(cell((r, c), value) for c, value in enumerate(row)) for r, row in enumerate(rows))
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    sheet = f'<office:spreadsheet><table:table table:name="Labs">{table}</table:table></office:spreadsheet>'
    content = f"<office:document-content {names}><office:body>{sheet}</office:body></office:document-content>"
    parts = {"content.xml": content, "META-INF/manifest.xml": "<manifest/>"}
    return zipped(mimetype="application/vnd.oasis.opendocument.spreadsheet", **parts)


def by_readstat(function, **options):
    def write(frame, folder):
        function(frame, folder / "written", **options)
        return (folder / "written").read_bytes()

    return write


SAVERS = {
    "xlsx": lambda frame, _: xlsx(rows_of(frame)),
    "ods": lambda frame, _: ods(rows_of(frame)),
    "parquet": lambda frame, _: frame.to_parquet(),
    "parquet of single precision": lambda frame, _: frame.astype({"crp": "float32", "smoker": "category"}).to_parquet(),
    "spss": by_readstat(pyreadstat.write_sav),
    "packed spss": by_readstat(pyreadstat.write_sav, compress=True),
    "stata": by_readstat(pyreadstat.write_dta),
    "old stata": by_readstat(pyreadstat.write_dta, version=10),
    "sas": by_readstat(pyreadstat.write_xport),
    "gzip": lambda frame, _: gzip.compress(frame.to_csv(index=False, sep=";", decimal=",").encode("utf-16")),
    "zip": lambda frame, _: zipped(**{"a/labs.csv": frame.to_csv(index=False), "__MACOSX/a/._labs.csv": "x"}),
    "zipped workbook": lambda frame, _: zipped(book=xlsx(rows_of(frame))),
    "gzipped spss": lambda frame, folder: gzip.compress(by_readstat(pyreadstat.write_sav)(frame, folder)),
}


@pytest.fixture
def gappy(labs):
    labs.loc[3, "crp"] = labs.loc[5, "smoker"] = None
    return labs


@pytest.mark.parametrize("kind", SAVERS)
def test_saved_another_way(load, gappy, tmp_path, kind):
    assert_same(load(SAVERS[kind](gappy, tmp_path)), load(gappy))


@pytest.mark.parametrize("kind", SAVERS)
def test_a_file_cut_short_is_a_clear_error(load, labs, tmp_path, kind):
    with pytest.raises(InputError, match=r"labs\.csv"):
        load(SAVERS[kind](labs, tmp_path)[:300])


def test_value_labels_and_missing_codes(load, gappy, tmp_path):
    coded = gappy.assign(outcome=[2, 1] * 20, crp=gappy.crp.fillna(999))
    labels = {"outcome": {1: "no", 2: "yes"}, "age": {int(gappy.age[0]): "oldest"}}
    write = by_readstat(pyreadstat.write_sav, variable_value_labels=labels, missing_ranges={"crp": [999]})
    assert_same(load(write(coded, tmp_path)), load(gappy))
    write = by_readstat(pyreadstat.write_dta, variable_value_labels=labels | {"crp": {999: "Not done"}})
    assert_same(load(write(coded, tmp_path)), load(gappy))


@pytest.mark.parametrize("save_as", [xlsx, ods])
def test_merged_cells_hold_their_value_in_every_row(load, labs, save_as):
    labs = labs.assign(id=np.repeat(labs.id[:10].to_numpy(), 4), outcome=np.repeat(["yes", "no"] * 5, 4))
    rows = [["Results"], ["id", "History", None, "crp", "outcome"], *rows_of(labs)]
    header = [(0, 0, 1, 5), (1, 0, 2, 1), (1, 1, 1, 2), (1, 3, 2, 1), (1, 4, 2, 1)]
    dataset = load(save_as(rows, header + [(row, column, 4, 1) for row in range(3, 43, 4) for column in (0, 4)]))
    assert_same(dataset, load(labs))
    assert dataset.patients.max() == 9


def test_an_id_keeps_the_zeros_that_its_format_shows(load, labs):
    book, content = openpyxl.load_workbook(io.BytesIO(xlsx(rows_of(labs.astype({"id": int}))))), io.BytesIO()
    for cell in book.active["A"]:
        cell.number_format = "000"
    book.save(content)
    assert_same(load(content.getvalue()), load(labs))


def test_formulas_with_no_value_are_named(load, labs):
    assert (
        'under "ratio". If those cells hold formulas'
        in load(xlsx(rows_of(labs.assign(ratio="=B2/D2")))).reading.notes[0]
    )


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(table=content)])
def test_the_limit_is_on_the_unpacked_size(load, monkeypatch, pack):
    monkeypatch.setitem(LIMITS, "megabytes", 1)
    with pytest.raises(InputError, match="more than 1 megabytes"):
        load(pack(b"1,2\n" * 300_000))


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "spss", "sas"])
def test_the_limit_on_rows(load, labs, tmp_path, monkeypatch, kind):
    monkeypatch.setitem(LIMITS, "rows", 30)
    with pytest.raises(InputError, match="more than 30 rows"):
        load(SAVERS[kind](labs, tmp_path))


def test_a_zip_of_several_files(load):
    with pytest.raises(InputError, match='holds "first" and "second"'):
        load(zipped(first="a", second="b"))


def test_a_frame_is_read_by_its_own_types(load, gappy):
    assert_same(load_dataset(DataParams(), gappy.convert_dtypes().set_index("id")), load(gappy))
    frame = gappy.assign(
        id=2**60 + np.arange(40),
        crp=np.arange(40) ** 0.5 / 3,
        smoker=pd.Categorical([1, 2, 3, 3, 1] * 8),
        outcome=[True, False] * 20,
        seen=pd.date_range("2024-01-01", periods=40),
    ).rename(columns={"age": 7})
    dataset = load_dataset(DataParams(), frame)
    assert [(column.name, column.levels) for column in dataset.columns] == [
        ("7", ()),
        ("smoker", tuple("123")),
        ("crp", ()),
    ]
    assert (dataset.ids[1], list(dataset.labels[:2])) == (str(2**60 + 1), [1, 0])
    np.testing.assert_array_equal(dataset.values[:, 2], frame.crp)


SCRAPS = st.sampled_from([*",;\t|\"'\n\r <>/-+%.:#\0é", "", "NA", "1e999", "id", "Total", "120/80", "@relation r\n"])


@settings(max_examples=120, suppress_health_check=list(HealthCheck))
@given(
    edits=st.lists(st.tuples(st.integers(0, 300), st.integers(0, 40), SCRAPS), min_size=1, max_size=6),
    stated=st.sampled_from([{}, {}, {"layout": "long"}, {"layout": "transposed"}, {"header": [1, 2]}, {"header": 0}]),
)
def test_a_damaged_text_is_read_or_refused_clearly(load, labs, edits, stated):
    text = labs.head(12).to_csv(index=False)
    for start, length, scrap in edits:
        text = text[:start] + scrap + text[start + length :]
    try:
        dataset = load(text, **stated)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert dataset.values.shape == (len(dataset.labels), len(dataset.columns))
        assert not np.isinf(dataset.values).any()
