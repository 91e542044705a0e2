"""A file as users save it reads as the clean one does, or stops with its cause."""

import csv
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.tables.limits import LIMITS
from wdbc_cli.tables.load import load_dataset
from wdbc_cli.tables.read import text as text_reader
from wdbc_cli.tables.read.source import Source

ROWS = [
    ["id", "age", "smoker", "crp", "outcome"],
    ["007", 54, "never", 1.25, "yes"],
    ["012", 61, "arrêté", 1300.5, "no"],
    ["031", 47, "never", -2.5, "no"],
    ["040", 41, "arrêté", None, "yes"],
]
CLEAN = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in ROWS)
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def assert_clean(dataset):
    assert list(dataset.ids) == ["007", "012", "031", "040"]
    assert list(dataset.labels) == [1, 0, 0, 1]
    assert [column.name.lower() for column in dataset.columns] == ["age", "smoker", "crp"]
    assert dataset.columns[1].levels == ("arrêté", "never")
    np.testing.assert_array_equal(dataset.values, [[54, 1, 1.25], [61, 0, 1300.5], [47, 1, -2.5], [41, 0, np.nan]])
    assert dataset.reading.rows_read == 4


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "spaces and decimal commas": EUROPEAN.replace(";;", ";NA;").replace(";", " "),
    "space after separator": CLEAN.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1300", "1.300"),
    "thousands spaces": EUROPEAN.replace("1300", "1\u00a0300"),
    "thousands commas": CLEAN.replace("1300.5", '"1,300.5"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "spreadsheet error": CLEAN.replace(",,", ",#DIV/0!,"),
    "dash for a gap": CLEAN.replace(",,", ",-,"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "accents apart": CLEAN.replace("é", "e\u0301", 1),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,,,\n"),
    "title": "Clinic report, 2024\n\n" + CLEAN,
    "padded title": "Clinic report,,,,\n,,,,\n" + CLEAN,
    "export details": "# Exported: 2024-01-01\nPatients,4\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "group names": "Patient,,Tests,,\n" + CLEAN,
    "units": f"{HEADER}\n,years,,mg/L,\n{BODY}",
    "dashes for units": f"{HEADER}\n,-,,-,\n{BODY}",
    "code fence": f"```csv\n{CLEAN}```\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": f"{HEADER},\n{BODY}",
    "trailing separator in the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "capitals": f"{HEADER.upper()}\n{BODY}",
    "totals": CLEAN + "Total,203,,1299.25,4\nMean,50.75,,433,\n",
    "joined files": CLEAN.replace("031", f"{HEADER}\n031"),
    "r row names": '"id" "age" "smoker" "crp" "outcome"\n'
    + "".join(f'"{n}" {row}\n' for n, row in enumerate(BODY.replace(",,", ",NA,").replace(",", " ").splitlines(), 1)),
    "arff": "% A comment\n@RELATION labs\n@attribute id string\n@attribute age numeric\n"
    "@attribute smoker {never,arrêté}\n@attribute crp integer\n@attribute outcome {yes,no}\n@data\n"
    + BODY.replace(",,", ",?,"),
}


@pytest.mark.parametrize("kind", SAME)
def test_reads_as_the_clean_file(load, kind):
    assert_clean(load(SAME[kind], cheap="age"))


STOPS = {
    "bad cell": (CLEAN.replace("1300.5", "ca. 12"), 'labs.csv, line 3, column "crp": "ca. 12" is not a number'),
    "bad cell under a title": ("Report\n\n" + CLEAN.replace("47", "4?"), 'line 6, column "age"'),
    "bad cell after a line break": (CLEAN.replace("never", '"ne\nver"', 1).replace("61", "x"), "line 4"),
    "infinity": (CLEAN.replace("1.25", "inf"), '"inf" is not a number'),
    "overflow": (CLEAN.replace("1.25", "1e999"), "line 2"),
    "overflow with no header": ("1e999,1e999,yes\n2,3,no\n4,5,no\n", "data.target"),
    "two decimal marks": (CLEAN.replace("1.25", '"1,25"'), "decimal mark"),
    "comma of either kind": ('a,b,outcome\n1,"1,234",yes\n2,987,no\n', "could be 1.234 or 1234"),
    "point of either kind": ("a;b;outcome\n1;1.234;yes\n2;987;no\n", "could be 1.234 or 1234"),
    "short row": (CLEAN.replace("61,", ""), "line 3 has 4 cells"),
    "long row": (CLEAN.replace("1300.5", "1300,5"), "line 3 has 6 cells"),
    "long row far down": (HEADER + "\n" + BODY * 60 + "9,1,a,2,no,3,4\n", "line 242 has 7 cells"),
    "too many names": (f"a,b,{CLEAN}", "7 names, but the rows have 5"),
    "too few names": (CLEAN.replace("age,", ""), "4 names, but the rows have 5"),
    "open quote": (CLEAN.replace("47,never", '47,"never'), "quote"),
    "two stray quotes": (CLEAN.replace("54,never", '54,"never').replace("47,never", '47,never"'), "quote"),
    "one name twice": (CLEAN.replace("crp", "age"), '2 columns named "age"'),
    "header only": (HEADER, "no rows"),
    "empty": ("", "is empty"),
    "old workbook": (b"\xd0\xcf\x11\xe0" + bytes(99), "password"),
    "damaged workbook": (b"PK\x03\x04" + bytes(99), "damaged"),
    "utf-16 with no mark": (CLEAN.encode("utf-16-le"), "encoding"),
    "bad arff": ("@relation r\n@attribute a {x,y}\n@data\nz\n", "line 4 is not valid ARFF"),
}


@pytest.mark.parametrize("kind", STOPS)
def test_stops_with_the_cause(load, kind):
    content, cause = STOPS[kind]
    with pytest.raises(InputError) as caught:
        load(content)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("Faë Gôsé-Miçnönü", "utf-8"), ("脯肪决楷脯肪", "utf-8"), ("bösartig µg", "cp1252"), ("никогда", "cp1251")],
)
def test_letters_survive(load, labs, word, encoding):
    text = labs.replace("never", word).to_csv(index=False)
    assert word in load(text.encode(encoding), cheap="age").columns[1].levels


def test_no_patient_is_lost_to_the_header(load):
    assert_clean(load(BODY, columns=ROWS[0], cheap="age"))
    assert_clean(load(CLEAN, columns=ROWS[0], cheap="age"))
    assert len(load("a,x,yes\nb,y,no\na,y,no\nb,x,yes\n", columns=["p", "q", "outcome"], cheap="p").ids) == 4
    assert len(load("?,?,1\n2,3.5,0\n4,1.5,1\n", columns=["p", "q", "outcome"], positive=1, cheap="p").ids) == 3
    assert len(load("a,b,outcome\nA/G,C/T,yes\nG/G,C/C,no\n", cheap="a").ids) == 2
    with pytest.raises(InputError, match="2 names"):
        load(BODY, columns=["a", "b"])


def test_names_may_be_numbers(load):
    dataset = load("id,400,410,class\nA,0.5,0.2,yes\nB,0.7,0.1,no\n", cheap=400)
    assert [column.name for column in dataset.columns] == ["400", "410"]


def test_a_total_with_no_word_is_no_patient(load, labs):
    labs = labs[["age", "crp"]].assign(outcome=[1, 0] * 20)
    labs.loc[40] = labs.sum()
    assert len(load(labs, positive=1, cheap="age").ids) == 40


def test_a_category_called_total_is_a_patient(load, labs):
    labs.loc[39, "smoker"] = "total"
    assert len(load(labs.drop(columns="id"), cheap="age").ids) == 40


def test_chunks_join_up(load, monkeypatch):
    monkeypatch.setattr(text_reader, "CHARACTERS_PER_BLOCK", 1)
    rows = [f"{row % 97};{row},5;{'yes' if row % 2 else 'no'}" for row in range(4001)]
    rows[2500], rows[2000] = "1;<0,5;no", ""
    dataset = load("a;b;outcome\n" + "\n".join(rows), cheap="a")
    np.testing.assert_array_equal(
        dataset.values[:, 1], [0.25 if n == 2500 else n + 0.5 for n in range(4001) if n != 2000]
    )


CELL = st.text('ab1 ,;"\né', max_size=2).map(lambda text: f"x{text}y") | st.just("")


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(rows=st.lists(st.lists(CELL, min_size=2, max_size=4), min_size=1, max_size=8), separator=st.sampled_from(",;\t"))
def test_ragged_rows_are_cut_as_the_standard_library_cuts_them(monkeypatch, rows, separator):
    monkeypatch.setattr(text_reader, "CHARACTERS_PER_BLOCK", 1)
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows * 20)
    reader = csv.reader(io.StringIO(text.getvalue()), delimiter=separator)
    expected = [(reader.line_num - "".join(row).count("\n"), row) for row in reader]
    blocks = text_reader.text_rows(Source("labs.csv", DataParams(separator=separator)), io.StringIO(text.getvalue()))
    assert [line for block in blocks for line in block] == expected


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def test_workbook_with_notes_and_an_offset_table(load):
    assert_clean(load(workbook(Notes=[["Read me"]], Data=[[], *([None, *row] for row in ROWS)]), cheap="age"))


def test_workbook_with_two_tables_asks_which(load):
    content = workbook(First=ROWS[:3], Second=ROWS)
    with pytest.raises(InputError, match=r"data\.sheet"):
        load(content)
    assert_clean(load(content, sheet="second", cheap="age"))


@pytest.mark.parametrize("unit", ["rows", "columns", "cells", "characters in a line", "megabytes"])
def test_limits(load, monkeypatch, unit):
    monkeypatch.setitem(LIMITS, unit, 0)
    monkeypatch.setattr(text_reader, "CHARACTERS_PER_BLOCK", 1)
    with pytest.raises(InputError, match=f"more than 0 {unit}"):
        load(CLEAN)


def test_no_such_file(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        load_dataset(DataParams(path=str(tmp_path / "absent.csv")))


@settings(max_examples=100, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    seed=st.integers(0, 2**16),
    shape=st.tuples(st.integers(6, 20), st.integers(1, 5)),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", " .", " ,", ",,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    gap=st.sampled_from(["", "?", "NA"]),
    title=st.sampled_from(["", "Results\n\n"]),
    has_header=st.booleans(),
)
def test_random_tables_in_random_dialects(
    load, seed, shape, marks, encoding, line_end, quoting, gap, title, has_header
):
    (separator, decimal), random = marks, np.random.default_rng(seed)
    values = random.normal(0, 10.0 ** random.integers(0, 5, shape[1]), shape).round(2)
    values[2:][random.random(shape)[2:] < 0.15] = np.nan
    levels = ('5" tall', "a, b; c", "très élevé")
    codes = np.arange(shape[0]) % 3
    names = ["id", *(f"test {column}" for column in range(shape[1])), "kind", "outcome"]
    rows = [names] if has_header else []
    for row, numbers in enumerate(values):
        cells = [f"{x:.2f}".replace(".", decimal).replace("nan", gap or "?" * (separator == " ")) for x in numbers]
        rows.append([f"{row:03}", *cells, levels[codes[row]], "yes" if row % 2 else "no"])
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    content = (title + text.getvalue()).replace("\n", line_end).encode(encoding)

    dataset = load(content, columns=[] if has_header else names, cheap="kind")

    assert list(dataset.ids) == [f"{row:03}" for row in range(shape[0])]
    assert list(dataset.labels) == [row % 2 for row in range(shape[0])]
    assert dataset.columns[-1].levels == levels
    np.testing.assert_array_equal(dataset.values, np.column_stack([values, codes]))


@pytest.mark.parametrize(
    ("name", "levels", "encoding"),
    [
        ("性别", ["女性", "男性"], "gbk"),
        ("喫煙の有無", ["あり", "なし"], "shift_jis"),
        ("płeć", ["kobieta", "mężczyzna"], "cp1250"),
    ],
)
def test_code_pages(load, labs, name, levels, encoding):
    content = labs.assign(**{name: np.repeat(levels, 20)}).to_csv(index=False).encode(encoding)
    for dataset in (load(content), load(content, encoding=encoding)):
        assert (dataset.columns[-1].name, list(dataset.columns[-1].levels)) == (name, levels)


def test_settings_override_what_is_detected(load):
    text = 'a~b~outcome\n1~"1,234"~yes\n2~987~no\n'
    assert load(text, separator="~", decimal=",").values[0, 1] == 1.234
    assert load(text, separator="~", decimal=".").values[0, 1] == 1234
    assert (
        load(EUROPEAN.encode("cp1252")).reading.found.items() >= {"separator": ";", "decimal": ",", "id": "id"}.items()
    )


@pytest.mark.parametrize("odd", ["", "\n", ",,,,\n", '"two\nlines",3,x,1,no\n', '8, 3, "a, b", 1, no\n'])
def test_lines_are_counted_through_a_long_file(load, monkeypatch, odd):
    monkeypatch.setattr(text_reader, "CHARACTERS_PER_BLOCK", 1)
    text = f"{HEADER}\n{BODY * 100}{odd}{BODY * 30}"
    assert len(load(text, measurements={"age": 1}).ids) == 520 + ("no" in odd)
    with pytest.raises(InputError, match=f'line {text.count(chr(10)) + 1}, column "age"'):
        load(text + "9,old,never,1,no\n")
    skip = [300, text.count("\n") + 1]
    assert len(load(text + "9,old\n", measurements={"age": 1}, skip=skip).ids) == 519 + ("no" in odd)
