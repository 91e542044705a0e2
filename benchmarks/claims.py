"""Is what the panel study reports true? The whole procedure on invented tables, against a large sample of new patients.

    python benchmarks/claims.py [TABLES [REPEATS [DESIGN ...]]]

A recommendation is false for the best possible models when it leaves out the test that is worth the margin to them.
It is false for the saved models when its own loses over the margin to the saved reference, on the new patients.
An interval covers when it holds what the saved models do on those patients.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from designs import AT_THE_MARGIN, MARGIN, study
from sklearn.metrics import roc_auc_score

from wdbc_cli import workers
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.panels.protocol import Call

NEW_PATIENTS = 8000


def covers(estimate: Estimate, truth: float) -> bool:
    return estimate.low <= truth <= estimate.high


def trial(name: str, seed: int, repeats: int) -> dict[str, float]:
    design, rng = AT_THE_MARGIN[name], np.random.default_rng([seed, len(name)])
    found = study(design.table(rng, design.rows), seed, repeats)
    new = design.table(rng, NEW_PATIENTS)
    ill = new.labels == 1
    full = found.saved["full"].protocol.apply(new.values)
    reflex = found.saved["reflex"].protocol.apply(new.values)
    truths = {
        "sensitivity": np.mean(reflex.calls[ill] == Call.POSITIVE),
        "specificity": np.mean(reflex.calls[~ill] == Call.NEGATIVE),
        "cost": np.cumsum([step.cost for step in found.reflex.steps])[reflex.steps].mean(),
    }
    reported = {
        "sensitivity": found.reflex.scores.sensitivity,
        "specificity": found.reflex.scores.specificity,
        "cost": found.reflex.intervals.mean_cost,
    }
    reference = roc_auc_score(ill, full.logits)
    smaller = found.saved["recommended"].protocol.apply(new.values)
    row = {
        "false for the best possible models": "x2" not in found.recommended.measurements,
        "false for the saved models": reference - roc_auc_score(ill, np.nan_to_num(smaller.logits)) > MARGIN,
        "reference AUC: covered": covers(found.full.scores.auc, reference),
    }
    for key, truth in truths.items():
        row[f"protocol {key}: reported"] = reported[key].value
        row[f"protocol {key}: true"] = truth
        row[f"protocol {key}: covered"] = covers(reported[key], truth)
    return row


def main(tables: str = "200", repeats: str = "5", *names: str) -> None:
    results = {}
    with workers.using():
        for name in names or AT_THE_MARGIN:
            rows = workers.run(name, [partial(trial, name, seed, int(repeats)) for seed in range(int(tables))])
            results[name] = pd.DataFrame(rows).mean()
    table = pd.DataFrame(results)
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
