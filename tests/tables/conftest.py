"""Small files for the tests of reading, made by hand or from scikit-learn's copy of WDBC."""

import io

import numpy as np
import pandas as pd
import pytest

from wdbc_cli.params import DataParams
from wdbc_cli.tables.load import load_dataset
from wdbc_cli.tables.wdbc import export_csv


@pytest.fixture
def save(tmp_path):
    """Write a frame, text or bytes to a file."""

    def write(content, name="labs.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False, lineterminator="\n")
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def load(save):
    """Load a frame, text or bytes as a study, with these `data` settings."""

    def read(content, **settings):
        return load_dataset(DataParams(path=str(save(content)), **settings))

    return read


@pytest.fixture
def labs():
    """Forty patients of a user's own."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"{7 * row:03}" for row in range(1, 41)],
            "age": random.integers(30, 80, 40),
            "smoker": random.choice(["never", "former", "daily"], 40),
            "crp": random.uniform(0.1, 9, 40).round(2),
            "outcome": ["yes", "no"] * 20,
        }
    )


@pytest.fixture(scope="session")
def wdbc_text():
    return export_csv()


@pytest.fixture
def tumours(wdbc_text):
    """The first sixty rows of WDBC."""
    return pd.read_csv(io.StringIO(wdbc_text), nrows=60)
