"""How often the folds chose each measurement."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from wdbc_cli.report.figures import style
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.picture import Picture, height_for
from wdbc_cli.report.words import amount

MOST_CHOICES = 20


def pictures(findings: Findings) -> Iterator[Picture]:
    points = [point for point in findings.panel.frontier if not findings.is_full(point)]
    if not points:
        return
    shares = pd.DataFrame([point.choices for point in points], [amount(point.cost) for point in points]).T.fillna(0)
    shown = shares.iloc[np.argsort(-shares.sum(axis=1).to_numpy(), kind="stable")[:MOST_CHOICES]]
    rest = f" These are the {len(shown)} most chosen of {len(shares):,}." if len(shown) < len(shares) else ""
    caption = f"The percentage of folds that chose each measurement, at each cost.{rest}"
    yield Picture("choices", caption, partial(draw, shown.rename(index=findings.names)), height_for(len(shown)) - 0.5)


def draw(shares: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    style.heat_map(axes, (100 * shares).mask(shares == 0), ".0f", "Blues", (-12, 110))
    is_crowded = max(map(len, shares.columns)) * len(shares.columns) > 52
    axes.tick_params(axis="x", rotation=90 if is_crowded else 0)
    axes.set_xlabel("Cost per patient")
