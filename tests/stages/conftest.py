"""A study so small, and so barely drawn, that a test can run it many times over."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

TINY = {
    "papers": False,
    "data": {"path": "labs.csv", "target": "outcome", "positive": "case", "id": "id"},
    "evaluation": {"folds": 2, "repeats": 1, "sensitivity": 0.8},
    "panel": {"learner": "logistic", "folds": 2, "max_size": 1, "steps": 1},
    "tune": {"layers": 1, "widths": 2, "l2": 0.01, "epochs": 3, "folds": 2},
    "oof_expand": {"folds": 2, "seeds": 1},
    "classify": {"routes": []},
    "benchmark": {"models": "softmax", "softmax": {"epochs": 3}},
}


def labs(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    ill = np.arange(rows) % 2
    values = {name: (rng.normal(10, 1, rows) + shift * ill).round(2) for name, shift in (("crp", 2.5), ("ldh", 1))}
    ids = [f"PATIENT-{index:03d}" for index in range(rows)]
    return pd.DataFrame({"id": ids, **values, "outcome": np.where(ill, "case", "control")})


class Study:
    def __init__(self, folder, command):
        self.folder = folder
        self.command = command
        self.out = folder / "artifacts"
        self.tree = json.loads(json.dumps(TINY))
        folder.mkdir(exist_ok=True)
        self.write_table()
        self.edit({})

    def write_table(self, name="labs.csv", **more):
        labs(**more).to_csv(self.folder / name, index=False)
        return self.folder / name

    def edit(self, changes):
        for key, value in changes.items():
            *sections, last = key.split(".")
            branch = self.tree
            for section in sections:
                branch = branch.setdefault(section, {})
            branch[last] = value
        (self.folder / "params.yaml").write_text(yaml.safe_dump(self.tree))

    def status_of(self, *arguments):
        jobs = () if arguments[0] in ("init", "predict") else ("--jobs", 1)
        done = self.command(*arguments, *jobs, status=None)
        self.out_text, self.said = done.out, done.err
        self.built = re.findall(r"^Running ([\w-]+)", self.said, re.MULTILINE)
        return done.status

    def __call__(self, *arguments, status=0):
        """Runs a command, and returns the stages that it built."""
        assert self.status_of(*arguments) == status, self.said
        return self.built

    def metrics(self, stage):
        return json.loads((self.out / stage / "metrics.json").read_text())

    def snapshot(self, stage=""):
        files = (path for path in Path(self.out, stage).rglob("*") if path.is_file() and path.parent.name != ".wdbc")
        return {path.relative_to(self.out).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def new_study(wdbc, undrawn, monkeypatch):
    def make(folder):
        folder.mkdir(exist_ok=True)
        monkeypatch.chdir(folder)
        return Study(folder, wdbc)

    return make


@pytest.fixture
def study(new_study, tmp_path):
    return new_study(tmp_path / "study")
