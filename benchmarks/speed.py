"""wdbc beside its peers, in whole-process time: `make bench`.

python benchmarks/speed.py [tune] [cores] [panel] [engine]
"""

import json
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from peers import work
from timing import timed

from wdbc_cli.params import DataParams
from wdbc_cli.study.evaluation.folds import assign_folds
from wdbc_cli.study.papers.expansion import blind_splits, expansion_problem
from wdbc_cli.tables.load import load_dataset

HERE = Path(__file__).parent.resolve()
SEEDS = range(5)
# The peers have neither a leaky slope nor a schedule by default, so wdbc does without too.
GRID = [
    *("--layers", ",".join(map(str, work.DEPTHS)), "--widths", ",".join(map(str, work.WIDTHS))),
    *("--l2", ",".join(map(str, work.PENALTIES)), "--epochs", work.EPOCHS, "--rates", work.RATE),
    *("--activations", "relu", "--set", "tune.schedule=constant", "--json"),
]
PEERS = {
    "scikit-learn GridSearchCV": ("tune_sklearn.py", "usual"),
    "scikit-learn GridSearchCV, float32, no shuffling": ("tune_sklearn.py", "expert"),
    "scikit-learn HalvingGridSearchCV, float32, no shuffling": ("tune_sklearn.py", "expert", "halving"),
    "PyTorch, a loop over models": ("tune_torch.py", "loop"),
    "PyTorch, stacked by hand": ("tune_torch.py", "stacked"),
    "JAX, with compiling": ("tune_jax.py",),
}


def write_data(folder: Path) -> None:
    data = load_dataset(DataParams())
    problems = [expansion_problem(data, split, whiten=True)[1] for split in blind_splits(data, 5, 0, "tune")]
    train = [np.isin(np.arange(len(data.labels)), each.split.train) for each in problems]
    tuning = {"x": [each.inputs for each in problems], "y": [each.targets for each in problems], "train": train}
    np.savez(folder / "work.npz", **tuning, values=data.values, labels=data.labels, folds=assign_folds(data, 5, 5, 0))


def peer(folder: Path, script: str, *arguments: str) -> tuple[float, dict]:
    done = timed(folder, sys.executable, HERE / "peers" / script, "work.npz", *arguments)
    return done.seconds, json.loads(done.output)


def our_tune(folder: Path, seed: int, *options: object) -> tuple[float, float, float]:
    """Seconds, and the best and the median MSE."""
    timed(folder, "wdbc", "preprocess", "--set", f"seed={seed}")
    done = timed(folder, "wdbc", "tune", *GRID, "--set", f"seed={seed}", *options)
    return done.seconds, json.loads(done.output)["mse"], pd.read_csv(folder / "artifacts/tune/results.csv").mse.median()


def tune(folder: Path) -> None:
    grids, halvings = (
        [our_tune(folder, s, "--search", how, "--jobs", work.CORES) for s in SEEDS] for how in ("grid", "halving")
    )
    grid, halving = (statistics.median(run[0] for run in runs) for runs in (grids, halvings))

    def row(name: str, seconds: float, best: float, median: float | None) -> None:
        middle = "" if median is None else f"{median:.3f}"
        print(
            f"| {name} | {seconds:.1f} | {seconds / grid:.1f}x | {seconds / halving:.1f}x | {best:.3f} | {middle} |",
            flush=True,
        )

    print("| Tuning | Seconds | Over our grid | Over our halving | Best MSE | Median MSE |\n|---|---|---|---|---|---|")
    row("wdbc, grid", grid, *grids[0][1:])
    row("wdbc, halving", halving, halvings[0][1], None)
    row("wdbc, grid, one core", *our_tune(folder, 0, "--jobs", 1))
    for name, command in PEERS.items():
        seconds, result = peer(folder, *command)
        row(name, seconds, result["mse"], None if "halving" in command else result["median"])
        if "running" in result:
            row("JAX, its run alone: no import or compiling", result["running"], result["mse"], result["median"])
    gaps = ", ".join(f"{short[1] / long[1] - 1:+.1%}" for short, long in zip(halvings, grids, strict=True))
    print(f"\nHalving's MSE above the grid's best, seed by seed: {gaps}\n")


def cores(folder: Path) -> None:
    """What the machine itself gives for a second core: the same products in one process, and in two at once."""
    products = "import numpy, timeit; a = numpy.ones((64, 456), 'f');"
    products += "print(timeit.timeit(lambda: a[:, :64] @ a, number=10**5))"
    with ThreadPoolExecutor(2) as pool:
        command = "env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-c", products
        alone, together = (max(pool.map(lambda _: float(timed(folder, *command).output), range(n))) for n in (1, 2))
    print(f"Two independent processes do {2 * alone / together:.2f}x the work of one.\n")


def panel(folder: Path) -> None:
    timed(folder, "wdbc", "classify", "--routes", "cheap", "--set", "seed=0", "--set", "oof_expand.network=paper")
    runs = [
        timed(folder, "wdbc", "panel", "--set", "panel.max_size=3", "--jobs", work.CORES, "--json") for _ in range(3)
    ]
    ours = statistics.median(run.seconds for run in runs)
    aucs = [point["scores"]["auc"]["value"] for point in json.loads(runs[0].output)["frontier"][:-1]]
    seconds, result = peer(folder, "panel_sklearn.py")
    print("| Panels of up to three | Seconds | Ratio | AUC with 1, 2, 3 |\n|---|---|---|---|")
    for name, time, scores in (("wdbc", ours, aucs), ("scikit-learn", seconds, result["aucs"])):
        print(f"| {name} | {time:.1f} | {time / ours:.1f}x | {', '.join(f'{auc:.3f}' for auc in scores)} |")
    print()


def engine(folder: Path) -> None:
    print(timed(folder, sys.executable, HERE / "engine.py").output)


if __name__ == "__main__":
    for part in (tune, cores, panel, engine):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                write_data(Path(scratch))
                part(Path(scratch))
