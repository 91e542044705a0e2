"""The CSV files that we write."""

import io

import numpy as np
import pandas as pd

from wdbc_cli.tables.spreadsheet import read_own_csv, write_csv


def test_formulas_are_disarmed_and_numbers_are_not():
    text = io.StringIO()
    write_csv(pd.DataFrame({"=id": ["=1+1", "@a", "-2+3", "-5", "007"], "x": [-5, 1, 2, 3, 4]}), text)
    assert text.getvalue() == "'=id,x\n'=1+1,-5\n'@a,1\n'-2+3,2\n-5,3\n007,4\n"


def test_reads_back_to_the_last_digit_that_pandas_keeps(tmp_path):
    ids = ["007", "NA", "None", "", "=A1", "'=A1", "'tis", " +x", "\tx", 'é,"\n', "-1e5", "a\rb"]
    values = np.random.default_rng(0).normal(size=len(ids))
    values[3] = np.nan
    frame = pd.DataFrame({"+id": ids, "-x": values, "label": range(len(ids))})
    write_csv(frame, tmp_path / "own.csv")
    pd.testing.assert_frame_equal(read_own_csv(tmp_path / "own.csv", text=["+id"]), frame, rtol=1e-14, atol=0)


def test_numbers_are_written_to_the_last_digit():
    values = [71.0, -3.0, 0.1 + 0.2, 1e-300, 123456789012.5, 1e22]
    text = io.StringIO()
    write_csv(pd.DataFrame({"x": [*values, np.nan], "kind": pd.Categorical(["a"] * 6 + [None])}), text)
    lines = text.getvalue().splitlines()
    assert (lines[1], lines[-1]) == ("71.0,a", ",")
    assert [float(line.split(",")[0]) for line in lines[1:-1]] == values
