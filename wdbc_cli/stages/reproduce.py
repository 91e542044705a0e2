"""Each paper's own protocol over many splits, beside the figures that it published."""

from importlib.resources import files
from typing import Any

import pandas as pd
from joblib import effective_n_jobs

from wdbc_cli.errors import InputError
from wdbc_cli.stages.context import Context
from wdbc_cli.study.papers import reproduction as protocols

ROUNDING = 1e-6  # A published share is rounded, and still ties with the same share of ours


def run(context: Context) -> dict[str, Any]:
    data, params = context.data, context.params
    if not data.layout.is_wdbc:
        raise InputError(f"The papers' figures are for WDBC, not {data.reading.source}. Run this in an empty folder.")
    minutes = protocols.core_seconds(data, params) / effective_n_jobs(None) / 60
    context.say(f"This will take roughly {max(1, round(minutes))} min. Fewer --splits or --slow-splits take less.")
    with (files("wdbc_cli.stages") / "published.csv").open("rb") as file:
        published = pd.read_csv(file)

    rows, samples = [], []
    metrics: dict[str, Any] = {}
    for paper in params.reproduce.papers:
        ours = (
            protocols.bogner(data, params.reproduce, params.seed)
            if paper == "bogner"
            else protocols.agarap_table(data, params)
        )
        for claim in published[published.paper == paper].to_dict("records"):
            values, value = ours[claim["model"], claim["measure"]], claim["published"]
            below = ((values < value - ROUNDING).mean() + (values < value + ROUNDING).mean()) / 2
            summary = {
                "mean": values.mean(),
                "min": values.min(),
                "max": values.max(),
                "splits": len(values),
                "share_below": below,
            }
            rows.append(claim | summary)
            samples.append(
                pd.DataFrame({**{key: claim[key] for key in ("paper", "model", "measure")}, "value": values})
            )
            metrics.setdefault(paper, {}).setdefault(claim["model"], {})[claim["measure"]] = {
                "published": value,
                **summary,
            }
    context.write_table("comparison.csv", rows)
    context.write_table("splits.csv", pd.concat(samples))
    return metrics
