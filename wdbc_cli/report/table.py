"""A table as it is shown: the same one goes to the terminal, the page and a CSV file."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1  # The leading columns that hold words; the rest hold numbers

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=list(self.header))
