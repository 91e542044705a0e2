"""The answer through every interface on generated tables, each file format, and `predict` on a million rows.

python benchmarks/sizes.py [stages] [interfaces] [formats] [predict]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
from timing import timed

STAGES = ("preprocess", "panel", "validate", "report")
SIZES = ((300, 12), (5700, 30), (57_000, 30), (200, 2000), (200, 20_000))
INTERFACE_SIZES = ((300, 12), (57_000, 30))
RUN_STUDY = "from wdbc_cli.stages.runner import run_study; run_study()"
FIND_PANELS = "import pandas, wdbc_cli; wdbc_cli.find_panels(pandas.read_csv('table.csv'), target='diagnosis')"
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "zip": lambda frame, path: frame.to_csv(path, index=False, compression={"method": "zip", "archive_name": "t.csv"}),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


def table(rows: int, columns: int, seed: int = 0) -> pd.DataFrame:
    """Skewed, correlated laboratory values, driven by five hidden factors."""
    loadings, rng = np.random.default_rng(0).normal(size=(5, columns)), np.random.default_rng([1, seed])
    factors = rng.normal(size=(rows, 5))
    values = np.exp((factors @ loadings + 2 * rng.normal(size=(rows, columns))) / 6 + 2).round(3)
    ill = factors @ [2, 1, 1, 0, 0] + factors[:, 3] * factors[:, 4] + rng.logistic(size=rows) > 1
    frame = pd.DataFrame(values, columns=[f"lab_{index}" for index in range(columns)])
    return frame.assign(id=np.arange(rows), diagnosis=np.where(ill, "positive", "negative"))


def study(folder: Path, size: tuple[int, int], *options: str) -> Path:
    folder.mkdir()
    table(*size).to_csv(folder / "table.csv", index=False)
    timed(folder, "wdbc", "init", "table.csv", *options)
    return folder


def heading(*cells: str) -> None:
    print(f"\n| {' | '.join(cells)} |\n|{'---|' * len(cells)}")


def row(label: str, *seconds: float, megabytes: float | None = None) -> None:
    cells = [label, *(f"{each:.1f}" for each in seconds), *([f"{megabytes:.0f}"] if megabytes else [])]
    print(f"| {' | '.join(cells)} |", flush=True)


def label_of(size: tuple[int, int]) -> str:
    return f"{size[0]:,} × {size[1]:,}"


def stages(scratch: Path) -> None:
    heading("Seconds", *STAGES, "All", "Peak MB")
    for size in SIZES:
        folder = study(scratch / label_of(size), size, "--set", "validate.cohorts={new: new.csv}")
        table(*size, seed=1).to_csv(folder / "new.csv", index=False)
        runs = [timed(folder, "wdbc", name, memory=True) for name in STAGES]
        seconds = [run.seconds for run in runs]
        row(label_of(size), *seconds, sum(seconds), megabytes=max(run.megabytes for run in runs))


def interfaces(scratch: Path) -> None:
    heading("Seconds", "`wdbc run`", "`run_study`", "`find_panels`", "`dvc repro`", "The same, up to date")
    for size in INTERFACE_SIZES:
        command, python, dvc = (study(scratch / f"{label_of(size)} {way}", size) for way in range(3))
        for line in ("git init", "dvc init", "dvc config core.analytics false", "dvc config core.check_update false"):
            timed(dvc, *line.split())
        runs = [
            timed(command, "wdbc", "run"),
            timed(python, sys.executable, "-c", RUN_STUDY),
            timed(python, sys.executable, "-c", FIND_PANELS),
            timed(dvc, "dvc", "repro"),
            timed(dvc, "dvc", "repro"),
        ]
        row(label_of(size), *(run.seconds for run in runs))


def formats(scratch: Path) -> None:
    heading("`wdbc init`, 20,000 × 30", *WRITERS)
    frame, seconds = table(20_000, 30), []
    for ending, write in WRITERS.items():
        write(frame, str(scratch / f"table.{ending}"))
        seconds.append(timed(scratch, "wdbc", "init", f"table.{ending}", "--dir", ending).seconds)
    row("Seconds", *seconds)


def predict(scratch: Path) -> None:
    from wdbc_cli.model import load_model

    folder = study(scratch / "predict", (5700, 30))
    timed(folder, "wdbc", "panel")
    table(1_000_000, 30, seed=1).drop(columns="diagnosis").to_csv(folder / "new.csv", index=False)
    # pandas writes as little as predict does: the ids, one number and one word.
    copy = "import pandas; t = pandas.read_csv('new.csv'); t[['id']].assign(p=t.lab_0 / 97, c='no').to_csv('copy.csv')"
    heading("A million rows", "Seconds", "Peak MB")
    peer = timed(folder, sys.executable, "-c", copy, memory=True)
    row("pandas, reading them and writing three columns", peer.seconds, megabytes=peer.megabytes)
    for name, file in (("recommended", "models/recommended.npz"), ("reflex", "model.npz")):
        steps = load_model(folder / "artifacts" / "panel" / file).protocol.steps
        trees = sum(getattr(step.predictor, "forest", None) is not None for step in steps)
        run = timed(folder, "wdbc", "predict", "new.csv", "--model", name, "--output", "calls.csv", memory=True)
        row(f"`predict --model {name}`: trees in {trees} of {len(steps)} steps", run.seconds, megabytes=run.megabytes)


if __name__ == "__main__":
    parts = [stages, interfaces, formats, predict]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))
