"""The table that `predict` gives: a protocol's decisions, in words."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from wdbc_cli.nn.activations import sigmoid
from wdbc_cli.study.panels.panel_model import PanelModel
from wdbc_cli.study.panels.protocol import Call, Decisions
from wdbc_cli.tables.dataset import Cohort

CALLS = {Call.NEGATIVE: "negative", Call.POSITIVE: "positive", Call.REFER: "refer", Call.NONE: ""}
BANDS = ("rule out", "between", "rule in", "")


def table_of_calls(model: PanelModel, cohort: Cohort, decisions: Decisions, *, shift: float = 0.0) -> pd.DataFrame:
    """`shift` is added to the log odds once the calls are made."""
    flags = np.empty(len(cohort.ids), object)
    to_take = np.empty(len(cohort.ids), object)
    for rows in model.blocks(cohort):
        steps = decisions.steps[rows]
        waiting = decisions.calls[rows] == Call.REFER
        flags[rows] = flags_of(model, model.values(cohort, rows), steps_taken=steps + ~waiting)
        asked = waiting[:, None] & (model.step_of_columns() == steps[:, None])
        to_take[rows] = next_measurements(model, asked & model.awaited(cohort, rows))
    flags[decisions.calls == Call.NONE] = "nothing measured"
    table = {
        "id": cohort.ids,
        "probability": sigmoid(decisions.logits + shift),
        "call": pd.Categorical.from_codes(decisions.calls, [CALLS[call] for call in Call]),
        "flags": flags,
        "next": to_take,
    }
    if model.rule_in is not None:
        table["band"] = bands(decisions, model.rule_in)
    return pd.DataFrame(table)


def bands(decisions: Decisions, rule_in: float) -> pd.Categorical:
    """Where the two thresholds cross, a patient whom the first rules out stays ruled out."""
    positive = decisions.calls == Call.POSITIVE
    cases = [decisions.calls == Call.NEGATIVE, positive & (decisions.logits < rule_in), positive]
    return pd.Categorical.from_codes(np.select(cases, [0, 1, 2], default=3), list(BANDS))


def flags_of(model: PanelModel, values: np.ndarray, *, steps_taken: np.ndarray) -> np.ndarray:
    """What was odd in each row, among the columns of the steps that it took."""
    step_of_columns = model.step_of_columns()
    read = step_of_columns < steps_taken[:, None]
    far = np.zeros(values.shape, bool)
    for index, step in enumerate(model.protocol.steps):
        rows = np.flatnonzero(steps_taken == index + 1)
        far[np.ix_(rows, step.predictor.columns)] = step.predictor.far_outside(values[rows])
    names = np.array([column.name for column in model.columns])

    def describe(marks: np.ndarray) -> str:
        kinds = zip(("imputed", "far outside the training range"), np.split(marks, 2), strict=True)
        return "; ".join(f"{kind}: {', '.join(names[marked])}" for kind, marked in kinds if marked.any())

    return described(np.hstack([np.isnan(values) & read, far]), describe)


def next_measurements(model: PanelModel, wanted: np.ndarray) -> np.ndarray:
    """`wanted` marks the cells to be filled."""

    def describe(marks: np.ndarray) -> str:
        return " + ".join(each.name for each in model.measurements if marks[list(each.columns)].any())

    return described(wanted, describe)


def described(marks: np.ndarray, describe: Callable[[np.ndarray], str]) -> np.ndarray:
    """A text for each row that has a mark. Rows mostly share a few patterns, and each is put into words once."""
    texts = np.full(len(marks), "", object)
    rows = np.flatnonzero(marks.any(axis=1))
    packed = np.ascontiguousarray(np.packbits(marks[rows], axis=1))
    patterns = packed.view(f"V{packed.shape[1]}")[:, 0]
    _, examples, pattern_of_row = np.unique(patterns, return_index=True, return_inverse=True)
    texts[rows] = np.array([describe(marks[rows[example]]) for example in examples], object)[pattern_of_row]
    return texts
