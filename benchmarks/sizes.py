"""Every stage through every interface, on generated tables of several sizes, and `predict` on a million rows.

python benchmarks/sizes.py [stages] [interfaces] [predict] [PARAMS.yaml ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import timed

from wdbc_cli.stages.graph import study_stages

SIZES = {"570 × 30": (570, 30), "5,700 × 30": (5700, 30), "57,000 × 30": (57_000, 30), "570 × 300": (570, 300)}
FROM_PYTHON = "from wdbc_cli.stages.runner import run_study; run_study()"


def table(rows: int, columns: int, seed: int = 0) -> pd.DataFrame:
    """Skewed, correlated laboratory values, driven by five hidden factors."""
    loadings, rng = np.random.default_rng(0).normal(size=(5, columns)), np.random.default_rng([1, seed])
    factors = rng.normal(size=(rows, 5))
    values = np.exp((factors @ loadings + 2 * rng.normal(size=(rows, columns))) / 6 + 2).round(3)
    ill = factors @ [2, 1, 1, 0, 0] + factors[:, 3] * factors[:, 4] + rng.logistic(size=rows) > 1
    frame = pd.DataFrame(values, columns=[f"lab_{index}" for index in range(columns)])
    return frame.assign(id=np.arange(rows), diagnosis=np.where(ill, "positive", "negative"))


def study(folder: Path, size: tuple[int, int] | None) -> Path:
    folder.mkdir()
    if size:
        table(*size).to_csv(folder / "table.csv", index=False)
    timed(folder, "wdbc", "init", *(["table.csv", "--cheap", ",".join(f"lab_{i}" for i in range(6))] if size else []))
    return folder


def stages(scratch: Path) -> None:
    names = [*(stage.name for stage in study_stages(papers=True, cohorts=False)), "report"]
    print(f"| Seconds | {' | '.join(names)} | All | Peak MB |\n|{'---|' * (len(names) + 3)}")
    studies = {label: (study(scratch / label, size), []) for label, size in {"WDBC": None, **SIZES}.items()}
    studies |= {
        Path(file).parent.name: (scratch, ["--params", Path(file).resolve()])
        for file in sys.argv
        if file.endswith(".yaml")
    }
    for label, (folder, options) in studies.items():
        runs = [timed(folder, "wdbc", name, *options, memory=True) for name in names]
        cells = " | ".join(f"{run.seconds:.1f}" for run in runs)
        print(
            f"| {label} | {cells} | {sum(r.seconds for r in runs):.0f} | {max(r.megabytes for r in runs):.0f} |",
            flush=True,
        )


def interfaces(scratch: Path) -> None:
    print("\n| Seconds | `wdbc run` | Python | `dvc repro` | `dvc repro`, up to date |\n|---|---|---|---|---|")
    for label, size in (("WDBC", None), ("57,000 × 30", SIZES["57,000 × 30"])):
        folders = [study(scratch / f"{label} {way}", size) for way in ("command", "python", "dvc")]
        for command in (
            "git init",
            "dvc init",
            "dvc config core.analytics false",
            "dvc config core.check_update false",
        ):
            timed(folders[2], *command.split())
        commands = ["wdbc", "run"], [sys.executable, "-c", FROM_PYTHON], ["dvc", "repro"], ["dvc", "repro"]
        times = [
            timed(folder, *command).seconds for folder, command in zip([*folders, folders[2]], commands, strict=True)
        ]
        print(f"| {label} | {' | '.join(f'{time:.1f}' for time in times)} |", flush=True)


def predict(scratch: Path) -> None:
    folder = study(scratch / "predict", SIZES["570 × 30"])
    timed(folder, "wdbc", "panel", "--set", "evaluation.repeats=1")
    table(1_000_000, 30, seed=1).drop(columns="diagnosis").to_csv(folder / "new.csv", index=False)
    # pandas writes as little as predict does: the ids, one number and one word.
    copy = "import pandas; t = pandas.read_csv('new.csv'); t[['id']].assign(p=t.lab_0 / 97, c='no').to_csv('copy.csv')"
    peer = timed(folder, sys.executable, "-c", copy, memory=True)
    print("\n| A million rows | Seconds | Over pandas | Peak MB |\n|---|---|---|---|")
    print(f"| pandas | {peer.seconds:.1f} | | {peer.megabytes:.0f} |")
    for stage in ("classify", "panel"):
        run = timed(
            folder,
            "wdbc",
            "predict",
            "new.csv",
            "--model",
            f"artifacts/{stage}/model.npz",
            "--output",
            "calls.csv",
            memory=True,
        )
        print(
            f"| predict, {stage} model | {run.seconds:.1f} | {run.seconds / peer.seconds:.1f}x | {run.megabytes:.0f} |"
        )


if __name__ == "__main__":
    parts = [stages, interfaces, predict]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))
