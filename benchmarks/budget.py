"""How many epochs each of Agarap's models needs: its scores at several budgets, paired with those at the longest.

python benchmarks/budget.py
"""

from wdbc_cli import workers
from wdbc_cli.params import BenchmarkParams, DataParams
from wdbc_cli.study.evaluation.folds import assign_folds
from wdbc_cli.study.papers.agarap import Setting
from wdbc_cli.study.papers.benchmark import benchmark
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
    print("| Model | Epochs | AUC | Less the longest | Accuracy | Less the longest |\n|---|---|---|---|---|---|")
    for model, budgets in BUDGETS.items():
        longest = None
        for epochs in budgets:
            params = BenchmarkParams.model_validate({"models": [model], "slow_repeats": 2, model: {"epochs": epochs}})
            scores = benchmark(data, folds, Setting(params, Shortcuts(len(data.labels)), seed=0)).models[model]
            longest = longest or scores
            auc = f"{scores.auc.value:.4f} | {scores.auc.value - longest.auc.value:+.4f}"
            accuracy = f"{scores.accuracy.value:.1%} | {scores.accuracy.value - longest.accuracy.value:+.1%}"
            print(f"| {model} | {epochs} | {auc} | {accuracy} |", flush=True)


if __name__ == "__main__":
    with workers.using():
        main()
