"""The tables behind the figures of `classify`: ROC curves, net benefit, calibration and the spread of risk."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from scipy.special import expit

from wdbc_cli.stages.context import Context
from wdbc_cli.study.evaluation import curves
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.papers.selection import Predictions


def write_curves(context: Context, evaluator: FoldEvaluator, made: Mapping[str, Predictions]) -> None:
    def over_repeats(curve: Callable[..., np.ndarray], logits: np.ndarray) -> np.ndarray:
        return np.mean([curve(risks, evaluator.labels, evaluator.weights) for risks in expit(logits)], axis=0)

    roc = {"false_positive_rate": curves.FALSE_POSITIVE_RATES}
    everyone = over_repeats(curves.net_benefit, np.full((1, len(evaluator.labels)), np.inf))
    benefit = {"threshold": curves.RISK_THRESHOLDS, "treat_all": everyone}
    reliability, spread = [], []
    for name, each in made.items():
        roc[name] = np.mean([curves.roc(*test) for test in evaluator.test_sets(each.logits) if np.ptp(test[1])], axis=0)
        benefit[name] = over_repeats(curves.net_benefit, each.logits)
        bands = curves.reliability_points(over_repeats(curves.reliability, each.logits))
        reliability.append(pd.DataFrame(bands).assign(route=name))
        negative, positive = over_repeats(curves.risk_histogram, each.logits)
        edges = {"low": curves.RISK_EDGES[:-1], "high": curves.RISK_EDGES[1:]}
        spread.append(pd.DataFrame({"route": name, **edges, "negative": negative, "positive": positive}))
    context.write_table("roc.csv", roc)
    context.write_table("net_benefit.csv", benefit)
    context.write_table("calibration.csv", pd.concat(reliability))
    context.write_table("risks.csv", pd.concat(spread))
