"""The nested panel search with bends, trees aside, beside the same search in scikit-learn, in whole-process time.

On WDBC, in each of 26 splits: rank the panels of up to SIZE measurements, refit the best of each size, and score it.
`panel_search.py FOLDER SIZE` is our side alone. The command `wdbc panel` is timed too, although it does much more.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from wdbc_cli import archive, workers
from wdbc_cli.params import PanelParams, Params
from wdbc_cli.study.evaluation.folds import Split, nested_splits
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.learners.inputs import Inputs, inputs_for
from wdbc_cli.study.learners.learner import Job
from wdbc_cli.study.panels.costs import columns_of
from wdbc_cli.study.panels.search import Budget, Search
from wdbc_cli.study.panels.settings import Settings, settings_for
from wdbc_cli.tables.dataset import Dataset

CORES = 2
SEARCHES = {"175 panels, of up to three measurements": 3, "All 1,023 panels, as by default": 10}


def preprocessed(folder: Path) -> tuple[Dataset, np.ndarray]:
    stage = folder / "artifacts" / "preprocess"
    return archive.read(stage / "dataset.npz", Dataset), archive.read(stage / "folds.npz", np.ndarray)


def search_split(data: Dataset, split: Split, settings: Settings) -> list[np.ndarray]:
    search = Search(data, inputs_for(data, split, data.every), Inputs.WHOLE, settings)
    sizes = range(1, int(settings.max_size) + 1)
    jobs = [Job(split, columns_of(data, search.best_within(Budget(size, broad=False)))) for size in sizes]
    return [fitted.test for fitted in settings.learner.fit(data, jobs)]


def ours(folder: Path, largest: int) -> None:
    data, folds = preprocessed(folder)
    settings = settings_for(data, Params(panel=PanelParams(learner="additive", max_size=largest)))
    splits = nested_splits(data, folds, 5, 0)
    with workers.using(CORES):
        *scored, _ = workers.run("panels", [partial(search_split, data, split, settings) for split in splits])
    evaluator = FoldEvaluator(data.labels, data.patients, folds)
    aucs = [evaluator.auc(evaluator.gather(splits.outer, tests)).value for tests in zip(*scored, strict=True)]
    print(json.dumps({"aucs": aucs}))


def side_by_side(folder: Path, title: str, largest: int) -> None:
    from timing import BIN, timed

    here = Path(__file__).resolve()
    timed(folder, BIN / "wdbc", "preprocess")
    data, folds = preprocessed(folder)
    np.savez(folder / "data.npz", values=data.values, labels=data.labels, folds=folds)
    peer = timed(folder, sys.executable, here.parent / "peers" / "panel_sklearn.py", "data.npz", largest)
    search = timed(folder, sys.executable, here, folder, largest)
    options = ["--set", "panel.learner=additive", "--set", f"panel.max_size={largest}", "--jobs", CORES, "--json"]
    command = timed(folder, BIN / "wdbc", "panel", *options)
    frontier = json.loads(command.output)["frontier"]
    print(f"\n| {title} | Seconds | Ratio | AUC with 1, 2 and 3 measurements |\n|---|---|---|---|")
    for label, run, aucs in (
        ("scikit-learn", peer, json.loads(peer.output)["aucs"]),
        ("wdbc, the same work", search, json.loads(search.output)["aucs"]),
        ("`wdbc panel`, with all else that it does", command, [each["scores"]["auc"]["value"] for each in frontier]),
    ):
        figures = ", ".join(f"{auc:.3f}" for auc in aucs[:3])
        print(f"| {label} | {run.seconds:.1f} | {peer.seconds / run.seconds:.1f}x | {figures} |")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        ours(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            for title, largest in SEARCHES.items():
                side_by_side(Path(scratch), title, largest)
