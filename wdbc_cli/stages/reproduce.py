"""Each paper's own protocol over many splits, beside the figures that it published."""

from importlib.resources import files

import pandas as pd
from joblib import effective_n_jobs

from wdbc_cli.stages.context import Context
from wdbc_cli.study.papers.reproduction import Claim, ReproduceResult, by_paper, core_seconds, reproduce
from wdbc_cli.study.serial import plain


def run(context: Context) -> ReproduceResult:
    minutes = core_seconds(context.data, context.params) / effective_n_jobs(None) / 60
    context.say(f"This will take roughly {max(1, round(minutes))} min. Fewer --splits or --slow-splits take less.")
    result = reproduce(context.data, context.params, published_claims())

    figures = [each for paper in by_paper(result).values() for each in paper]
    context.write_table("comparison.csv", [vars(each.claim) | plain(each) for each in figures])
    samples = [
        {"paper": each.claim.paper, "model": each.claim.model, "measure": each.claim.measure, "value": value}
        for each in figures
        for value in each.values
    ]
    context.write_table("splits.csv", samples)
    return result


def published_claims() -> list[Claim]:
    with (files("wdbc_cli.stages") / "published.csv").open("rb") as file:
        return [Claim(*row) for row in pd.read_csv(file).itertuples(index=False)]
