"""How many epochs each of Agarap's models needs: its scores at several budgets, paired with those at the longest.

python benchmarks/budget.py
"""

import numpy as np

from wdbc_cli import workers
from wdbc_cli.params import BenchmarkParams, DataParams
from wdbc_cli.study.evaluation.folds import assign_folds, outer_splits
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.learners.encoding import encoder_for
from wdbc_cli.study.papers import agarap
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.load import load_dataset

BUDGETS = {
    "linear_regression": (3000, 1000, 300, 100),
    "softmax": (3000, 1000, 300, 100),
    "svm": (3000, 1000, 300, 100, 30),
    "mlp": (1000, 300, 100, 30),
    "gru_svm": (300, 100, 60, 30),
}


def main() -> None:
    data = load_dataset(DataParams())
    folds = assign_folds(data, 5, 5, seed=0)
    evaluator, splits = FoldEvaluator(data.labels, data.patients, folds), outer_splits(data, folds, 2, seed=0)
    sittings = [agarap.Sitting(s, encoder_for(data, s.train, data.every)(data.values), data.labels) for s in splits]
    print("| Model | Epochs | AUC | Less the longest | Accuracy | Less the longest |\n|---|---|---|---|---|---|")
    for model, budgets in BUDGETS.items():
        own, longest = sittings[:10] if model in agarap.SLOW else sittings, None
        for epochs in budgets:
            params = BenchmarkParams.model_validate({model: {"epochs": epochs}})
            answers = agarap.examine({model: own}, params, Shortcuts(len(data.labels)), seed=0)[model]
            scores = evaluator.gather(splits, [answer.scores for answer in answers])
            result = np.array([evaluator.auc(scores).value, evaluator.calls(scores >= 0).accuracy.value])
            longest = result if longest is None else longest
            (auc, accuracy), (auc_gap, accuracy_gap) = result, result - longest
            print(
                f"| {model} | {epochs} | {auc:.4f} | {auc_gap:+.4f} | {accuracy:.1%} | {accuracy_gap:+.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    with workers.using():
        main()
