"""How much it flatters the results that `tune` sees every row: python benchmarks/flattery.py

The search is run again inside each training fold, and the winner's expansion is scored beside the usual one.
"""

from dataclasses import replace

from wdbc_cli import workers
from wdbc_cli.params import Params
from wdbc_cli.study.evaluation.folds import assign_folds, outer_splits
from wdbc_cli.study.evaluation.intervals import resampled_t
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.papers.expansion import Expander, errors, expand
from wdbc_cli.study.papers.routes import Routes
from wdbc_cli.study.papers.tuning import search
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset
from wdbc_cli.tables.load import load_dataset


def main() -> None:
    params = Params()
    data = load_dataset(params.data)
    folds, scale, seed = assign_folds(data, 5, 5, params.seed), Shortcuts(len(data.labels)), params.seed
    evaluator, splits = FoldEvaluator(data.labels, data.patients, folds), outer_splits(data, folds, 5, seed)

    def tuned(table: Dataset) -> Expander:
        return Expander(search(table, params.tune, scale, seed)[1].design, True, params.oof_expand.seeds)

    usual = tuned(data)
    parts = [replace(data, values=data.values[s.train], patients=data.patients[s.train]) for s in splits]
    nested = [expand(data, [split], tuned(part), seed)[0] for split, part in zip(splits, parts, strict=True)]
    mses, logits = [], []
    for expansions in (expand(data, splits, usual, seed), nested):
        mses.append(errors(data, splits, [each.predicted[each.split.test] for each in expansions]).mean(1))
        route = Routes(data, expansions, usual, params.classify, scale, seed).fit("expanded")
        logits.append(evaluator.gather(splits, [each.test for each in route]))
    print("| Score | Tuned on all rows | Tuned inside each fold | Difference |\n|---|---|---|---|")
    for name, values, gap in (
        ("Expander MSE", [each.mean() for each in mses], resampled_t(mses[0] - mses[1], 5)),
        ("AUC of `expanded`", [evaluator.auc(each).value for each in logits], evaluator.auc_difference(*logits)),
    ):
        print(f"| {name} | {values[0]:.4f} | {values[1]:.4f} | {gap.value:+.4f} ({gap.low:+.4f} to {gap.high:+.4f}) |")


if __name__ == "__main__":
    with workers.using():
        main()
