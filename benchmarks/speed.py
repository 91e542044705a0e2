"""wdbc beside its last release and its peers, in whole-process time: `make bench`.

With no row named, it runs tables, wdbc, tune and panel. Leave the machine otherwise idle.
"""

import argparse
import compileall
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np
import yaml
from peers import work
from sizes import table
from timing import BIN, timed

from wdbc_cli.params import DataParams
from wdbc_cli.study.papers.expansion import Encoders, blind_splits
from wdbc_cli.tables.load import load_dataset

HERE = Path(__file__).parent.resolve()
RELEASE = "bf2149a"  # The commit of 0.1.0
SHARED_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas", "matplotlib")
TABLES = ((300, 12), (12_000, 16))
TUNE_SEEDS = range(3)
PEERS = {
    "GridSearchCV": ("tune_sklearn.py", "usual"),
    "GridSearchCV, float32 and no shuffling": ("tune_sklearn.py", "expert"),
    "HalvingGridSearchCV, the same": ("tune_sklearn.py", "expert", "halving"),
    "PyTorch, stacked by hand": ("tune_torch.py",),
    "JAX, with compiling": ("tune_jax.py",),
}
# For --smoke, which shows that every row runs. Its times mean nothing.
SMOKE_TABLES = ((120, 5),)
SMOKE_EPOCHS = 18
SMOKE_PARAMS = {
    "evaluation": {"folds": 2, "repeats": 1},
    "tune": {"layers": [1], "widths": [4], "l2": [0.01], "epochs": 10},
    "oof_expand": {"folds": 2, "seeds": 1},
    "classify": {"routes": ["expanded"]},
    "benchmark": {"models": ["logistic"]},
    "panel": {"max_size": 1},
}


@dataclass
class Bench:
    scratch: Path
    given_release: Path | None
    smoke: bool

    @cached_property
    def release(self) -> Path:
        """The released `wdbc`, built with the same versions of the numerical libraries as ours."""
        if self.given_release:
            return self.given_release.absolute()
        source = self.scratch / "release.tar"
        environment = self.scratch / "release"
        subprocess.run(["git", "archive", "--prefix=wdbc/", "--output", source, RELEASE], cwd=HERE.parent, check=True)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        pinned = [f"{name}=={version(name)}" for name in SHARED_LIBRARIES]
        timed(self.scratch, environment / "bin/pip", "install", "--quiet", source, *pinned)
        return environment / "bin/wdbc"

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def study_seconds(self, program: Path, size: tuple[int, int] | None) -> float:
        """`init` and `run` with the default settings: on a generated table of this size, or on WDBC."""
        folder = self.folder()
        options = []
        if size:
            table(*size).to_csv(folder / "table.csv", index=False)
            options = ["table.csv", "--cheap", "lab_0,lab_1,lab_2"]  # The release cannot run without a cheap panel
        if self.smoke:
            for section, settings in SMOKE_PARAMS.items():
                for key, value in settings.items():
                    options += ["--set", f"{section}.{key}={json.dumps(value)}"]
        start = timed(folder, program, "init", *options)
        run = timed(folder, program, "run", "--jobs", work.CORES)
        return run.seconds + (start.seconds if size else 0)

    def beside_release(self, label: str, size: tuple[int, int] | None) -> float:
        theirs = self.study_seconds(self.release, size)
        ours = self.study_seconds(BIN / "wdbc", size)
        show(label, f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.2f}x")
        return theirs / ours


def show(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    print()
    show(*cells)
    show(*["---"] * len(cells))


def tables(bench: Bench) -> None:
    heading("`init` and `run` on a user's table", "0.1.0, seconds", "Now", "Ratio")
    sizes = SMOKE_TABLES if bench.smoke else TABLES
    ratios = [bench.beside_release(f"{rows:,} × {columns}", (rows, columns)) for rows, columns in sizes]
    show("Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}x")


def wdbc(bench: Bench) -> None:
    heading("`wdbc run`", "0.1.0, seconds", "Now", "Ratio")
    bench.beside_release("WDBC, papers included", None)


@dataclass(frozen=True)
class Search:
    seconds: float
    mse: float  # Of its winner


def write_tuning_data(path: Path, epochs: int) -> None:
    """The very folds and inputs that `wdbc tune` uses at seed 0."""
    data = load_dataset(DataParams())
    splits = blind_splits(data, 5, 0, "tune")
    problems = [Encoders.of(data, split, costly=data.costly, whiten=True).problem(data, split) for split in splits]
    train = [np.isin(np.arange(len(data.labels)), split.train) for split in splits]
    inputs = [problem.inputs for problem in problems]
    np.savez(path, x=inputs, y=[problem.targets for problem in problems], train=train, epochs=epochs)


def our_search(bench: Bench, **settings: object) -> Search:
    """The peers have neither a leaky slope nor a schedule by default, so wdbc does without too."""
    folder = bench.folder()
    seed = settings.pop("seed", 0)
    grid = {"layers": list(work.DEPTHS), "widths": list(work.WIDTHS), "l2": list(work.PENALTIES), "rates": [work.RATE]}
    tuning = {**grid, "activations": ["relu"], "schedule": "constant", **settings}
    (folder / "params.yaml").write_text(yaml.safe_dump({"seed": seed, "tune": tuning}))
    timed(folder, "wdbc", "preprocess")
    done = timed(folder, "wdbc", "tune", "--jobs", work.CORES, "--json")
    return Search(done.seconds, json.loads(done.output)["mse"])


def tune(bench: Bench) -> None:
    epochs = SMOKE_EPOCHS if bench.smoke else work.EPOCHS
    seeds = range(1) if bench.smoke else TUNE_SEEDS
    grids = [our_search(bench, search="grid", epochs=epochs, seed=seed) for seed in seeds]
    halvings = [our_search(bench, search="halving", epochs=epochs, seed=seed) for seed in seeds]
    grid = statistics.median(search.seconds for search in grids)
    halving = statistics.median(search.seconds for search in halvings)

    def row(name: str, search: Search) -> None:
        ratios = (f"{search.seconds / ours:.1f}x" for ours in (grid, halving))
        show(name, f"{search.seconds:.1f}", *ratios, f"{search.mse:.3f}")

    heading("Tuning", "Seconds", "Over our grid", "Over our halving", "Best MSE")
    row("`wdbc tune --search grid`", Search(grid, grids[0].mse))
    row("`wdbc tune --search halving`", Search(halving, halvings[0].mse))
    row("The grid with `tune.stop_early: false`", our_search(bench, epochs=epochs, stop_early=False))
    folder = bench.folder()
    write_tuning_data(folder / "work.npz", epochs)
    for name, (script, *arguments) in PEERS.items():
        done = timed(folder, sys.executable, HERE / "peers" / script, "work.npz", *arguments)
        result = json.loads(done.output)
        row(name, Search(done.seconds, result["mse"]))
        if "running" in result:
            row("JAX's run alone, without import or compiling", Search(result["running"], result["mse"]))
    gaps = ", ".join(f"{short.mse / long.mse - 1:+.1%}" for short, long in zip(halvings, grids, strict=True))
    print(f"\nHalving's MSE above the grid's, seed by seed: {gaps}")


def script(name: str) -> Callable[[Bench], None]:
    def run(bench: Bench) -> None:
        print(f"\n{timed(bench.folder(), sys.executable, HERE / name).output.strip()}", flush=True)

    return run


ROWS = {
    "tables": tables,
    "wdbc": wdbc,
    "tune": tune,
    "panel": script("panel_search.py"),
    "engine": script("engine.py"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}")
    parser.add_argument(
        "--release", type=Path, help=f"the wdbc executable of {RELEASE}; by default it is built from git"
    )
    parser.add_argument("--smoke", action="store_true", help="run tables, wdbc and tune at a tiny size, as a check")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row called {', '.join(sorted(unknown))}")
    usual = ["tables", "wdbc", "tune", *([] if options.smoke else ["panel"])]
    compileall.compile_dir(HERE.parent / "wdbc_cli", quiet=1)  # As pip has done for everything that it is timed beside
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.release, options.smoke)
        for name in options.rows or usual:
            ROWS[name](bench)


if __name__ == "__main__":
    main()
