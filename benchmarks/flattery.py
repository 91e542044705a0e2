"""How much it flatters the results that `tune` sees every row: python benchmarks/flattery.py

The search is run again inside each training fold, and the winner's expansion is scored beside the usual one.
"""

from dataclasses import replace

import numpy as np

from wdbc_cli import workers
from wdbc_cli.params import Params
from wdbc_cli.study.evaluation.folds import assign_folds, outer_splits
from wdbc_cli.study.evaluation.intervals import Estimate, resampled_t
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.learners.learner import Job
from wdbc_cli.study.papers.expansion import Expander, expand
from wdbc_cli.study.papers.expansion_scores import errors
from wdbc_cli.study.papers.routes import ROUTES, Setting
from wdbc_cli.study.papers.tuning import tune
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.load import load_dataset


def show(name: str, usual: float, nested: float, gap: Estimate) -> None:
    print(f"| {name} | {usual:.4f} | {nested:.4f} | {gap.value:+.4f} ({gap.low:+.4f} to {gap.high:+.4f}) |")


def main() -> None:
    params = Params()
    seed = params.seed
    data = load_dataset(params.data)
    shortcuts = Shortcuts(len(data.labels))
    folds = assign_folds(data, 5, 5, seed)
    evaluator = FoldEvaluator(data.labels, data.patients, folds)
    splits = outer_splits(data, folds, 5, seed)

    def tuned_on(rows: np.ndarray) -> Expander:
        part = replace(data, values=data.values[rows], patients=data.patients[rows])
        winner = tune(part, params.tune, shortcuts, seed).expander
        return replace(winner, seeds=params.oof_expand.seeds).stopping_early()

    usual = tuned_on(np.arange(len(data.labels)))
    nested = [expand(data, [split], tuned_on(split.train), seed)[0] for split in splits]
    mses = []
    logits = []
    for expansions in (expand(data, splits, usual, seed), nested):
        mses.append(errors(data, expansions).by_split())
        setting = Setting(dict(zip(splits, expansions, strict=True)), usual, params.classify, shortcuts, seed)
        route = ROUTES["expanded"](setting).fit(data, [Job(split, data.cheap) for split in splits])
        logits.append(evaluator.gather(splits, [each.test for each in route]))
    print("| Score | Tuned on all rows | Tuned inside each fold | Difference |\n|---|---|---|---|")
    show("Expander MSE", mses[0].mean(), mses[1].mean(), resampled_t(mses[0] - mses[1], 5))
    aucs = [evaluator.auc(each).value for each in logits]
    show("AUC of `expanded`", aucs[0], aucs[1], evaluator.auc_difference(*logits))


if __name__ == "__main__":
    with workers.using():
        main()
