"""The saved model, and prediction from it.

    from wdbc_cli.model import load_model
    calls = load_model("artifacts/classify/model.npz").predict("patients.csv")

The file is an `archive` of the classes in STORED. A change to the fields of any of them is a new FORMAT, and files
of every earlier format must go on opening.
"""

import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from wdbc_cli import __version__, archive
from wdbc_cli.errors import InputError
from wdbc_cli.nn.activations import sigmoid
from wdbc_cli.nn.dense import Dense
from wdbc_cli.nn.network import Ensemble
from wdbc_cli.study.learners.encoding import Encoder
from wdbc_cli.study.learners.network import NetworkPredictor
from wdbc_cli.study.panels.policy import Policy
from wdbc_cli.tables.cohort import read_cohort
from wdbc_cli.tables.dataset import Cohort, Column, Dataset, Layout

FORMAT = 1
CALLS = NEGATIVE, POSITIVE, REFER, NO_CALL = "negative", "positive", "refer", ""
BLOCK_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Model:
    """A first scorer and its cut-offs. A reflex model has a second, `full`, for the grey zone between them."""

    name: str  # The route, and the table that it learned from
    layout: Layout
    columns: tuple[Column, ...]
    policy: Policy
    first: NetworkPredictor
    full: NetworkPredictor | None = None

    @classmethod
    def of(
        cls, name: str, data: Dataset, policy: Policy, first: NetworkPredictor, full: NetworkPredictor | None = None
    ) -> "Model":
        """Keeps only the columns that the scorers read. A reflex model reads them all."""
        used = (full or first).encoder.columns
        first = replace(first, encoder=replace(first.encoder, columns=np.searchsorted(used, first.encoder.columns)))
        name = f"{name}, learned from {len(data.labels):,} rows of {data.reading.source}"
        return cls(name, data.layout, tuple(data.columns[column] for column in used), policy, first, full)

    def save(self, path: Path) -> None:
        archive.write(path, self, format=FORMAT, written_by=__version__)

    def read(self, table: str | Path | pd.DataFrame, sheet: str | None = None) -> Cohort:
        required = [self.columns[column].name for column in self.first.encoder.columns]
        return read_cohort(Path(table) if isinstance(table, str) else table, self.layout, self.columns, required, sheet)

    def predict(self, table: str | Path | pd.DataFrame | Cohort) -> pd.DataFrame:
        """`id`, `probability`, `call` and `flags` for each row of a file or data frame, in order."""
        cohort = table if isinstance(table, Cohort) else self.read(table)
        starts = range(0, max(1, len(cohort.ids)), BLOCK_ROWS)
        blocks = (self._predict(cohort.values[start : start + BLOCK_ROWS]) for start in starts)
        logits, calls, flags = map(np.concatenate, zip(*blocks, strict=True))
        calls = pd.Categorical.from_codes(calls, list(CALLS))
        return pd.DataFrame({"id": cohort.ids, "probability": sigmoid(logits), "call": calls, "flags": flags})

    def _predict(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        gaps = np.isnan(values) | (np.array([bool(column.levels) for column in self.columns]) & (values < 0))
        used = np.tile(np.isin(np.arange(len(self.columns)), self.first.encoder.columns), (len(values), 1))
        far = far_columns(self.first.encoder, values)
        blank = (gaps | ~used).all(axis=1)
        logits = np.where(blank, np.nan, self.first(values))
        calls = np.where(blank, CALLS.index(NO_CALL), logits >= self.policy.high)
        if self.full is not None:
            grey = self.policy.refers(logits) | blank
            # Imputing most of the second panel would pass a guess off as its answer.
            measured = grey & ~gaps.all(axis=1) & (2 * (gaps & ~used).sum(axis=1) <= (~used).sum(axis=1))
            calls[grey & ~blank] = CALLS.index(REFER)
            logits[measured] = self.full(values[measured])
            calls[measured] = logits[measured] >= self.policy.threshold
            used[measured] = True
            far[measured] |= far_columns(self.full.encoder, values[measured])
        flags = self._flags(gaps & used, far)
        flags[np.isnan(logits)] = "nothing measured"
        return logits, calls.astype(np.int8), flags

    def _flags(self, imputed: np.ndarray, far: np.ndarray) -> np.ndarray:
        marks, flags = np.hstack([imputed, far]), np.full(len(far), "", object)
        names, texts = np.array([column.name for column in self.columns]), {}
        for row in np.flatnonzero(marks.any(axis=1)):
            if (pattern := marks[row].tobytes()) not in texts:
                kinds = ("imputed", names[imputed[row]]), ("far outside the training range", names[far[row]])
                texts[pattern] = "; ".join(f"{kind}: {', '.join(which)}" for kind, which in kinds if len(which))
            flags[row] = texts[pattern]
        return flags


def far_columns(encoder: Encoder, values: np.ndarray) -> np.ndarray:
    """(rows, the model's columns). A categorical column has no range to be outside."""
    far, numeric = np.zeros(values.shape, bool), encoder.columns[encoder.levels == 0]
    far[:, numeric] = encoder.far_outside(values)[:, np.isin(encoder.sources, numeric)]
    return far


STORED = (Model, Layout, Column, Policy, NetworkPredictor, Encoder, Ensemble, Dense)
DAMAGE = (zipfile.BadZipFile, AttributeError, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError)


def load_model(path: str | Path) -> Model:
    path = Path(path)
    if not path.is_file():
        raise InputError(f'There is no model at "{path}". Make one with "wdbc classify", or name one with --model.')
    try:
        version = archive.header(path)["format"]
        if version <= FORMAT:
            model: Model = archive.read(path, STORED)
            # A trial row shows that the parts fit together.
            trial = np.zeros((1, len(model.columns)))
            model._predict(trial)
            if not all(np.isfinite(scorer(trial)).all() for scorer in (model.first, model.full) if scorer):
                raise ValueError("its weights are not finite")
            return model
    except DAMAGE as error:
        remedy = 'Make it again with "wdbc classify" or "wdbc panel".'
        raise InputError(f'"{path}" is damaged, or is not a wdbc model. {remedy}') from error
    raise InputError(
        f'"{path}" has format {version}, from a later version of wdbc; this one reads {FORMAT}. Upgrade wdbc.'
    )
