import numpy as np

from wdbc_cli.study.description import by_class


def test_quartiles_are_numpys(with_values):
    values = np.random.default_rng(0).normal(size=(41, 2))
    values[:5, 0] = np.nan
    cases = next(by_class(with_values(values, np.arange(41) % 2)))
    np.testing.assert_allclose([cases.q1, cases.median, cases.q3], np.nanquantile(values[1::2, 0], [0.25, 0.5, 0.75]))
    assert (cases.label, cases.rows, cases.missing) == (1, 20, 2)


def test_a_patient_with_many_rows_counts_once(with_values):
    patients = np.array([*range(9), *[8] * 30, 9, 10])
    values = np.column_stack([patients, patients]).astype(float)
    cases = next(by_class(with_values(values, patients < 9, patients)))
    assert abs(cases.median - 4) < 0.3  # By rows, it is 8
