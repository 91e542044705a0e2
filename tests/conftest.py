import json
import os
import subprocess
import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import settings
from PIL import Image

from wdbc_cli.cli.app import run_command
from wdbc_cli.params import DataParams
from wdbc_cli.tables.load import load_dataset

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "DVC_NO_ANALYTICS": "1"}
SCRIPT = "<script>alert(1)</script>"
# Every stage and route, at a small part of the default work.
QUICK = {
    "evaluation": {"folds": 3, "repeats": 2},
    "tune": {"layers": [1], "widths": [8], "l2": [0.003, 0.03], "epochs": 80, "folds": 3},
    "oof_expand": {"folds": 3, "seeds": 1},
    "classify": {
        "softmax": {"l2": [0.01], "epochs": 60},
        "ffnn": {"layers": [1], "widths": [4, 8], "l2": [0.01], "epochs": 40},
        "joint": {"hidden": [8], "l2": [0.005], "epochs": 100, "seeds": 1},
    },
    "benchmark": {
        "gru_svm": {"cells": 4, "epochs": 3},
        "mlp": {"hidden": [16], "epochs": 30},
        **{model: {"epochs": 50} for model in ("linear_regression", "softmax", "svm")},
    },
    "panel": {"max_size": 2, "folds": 3},
}


class Shell:
    """Runs commands as a user would, in one folder."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, *command, **more):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL} | more
        return subprocess.Popen(list(map(str, command)), cwd=self.folder, env=ENVIRONMENT, text=True, **pipes)

    def __call__(self, *command, status=0, **more):
        process = self.start(*command, **more)
        process.out, process.err = process.communicate(timeout=300)
        assert "Traceback" not in process.err
        assert process.returncode == status, process.err
        return process

    def write_params(self, **sections):
        (self.folder / "params.yaml").write_text(yaml.safe_dump(QUICK | sections))

    def metrics(self, stage, out="artifacts"):
        return json.loads((self.folder / out / stage / "metrics.json").read_text())

    def table(self, path, **more):
        return pd.read_csv(self.folder / "artifacts" / path, **more)


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def wdbc(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, from `tmp_path`, and returns what it printed as `.out` and `.err`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            run_command(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert status in (None, ended.value.code), printed.err
        return SimpleNamespace(out=printed.out, err=printed.err, status=ended.value.code)

    return run


@pytest.fixture
def undrawn(monkeypatch):
    """Blank figures, for a command run in this process with one job: drawing is most of a small study's time."""

    def sketch(picture, folder, extensions):
        for extension in extensions:
            Image.new("RGB", (4, 4)).save(folder / f"{picture.name}.{extension}", "png")

    monkeypatch.setattr("wdbc_cli.stages.drawing._save", sketch)


@pytest.fixture(scope="session")
def quick():
    return QUICK


@pytest.fixture(scope="session")
def wdbc_data():
    return load_dataset(DataParams())


@pytest.fixture(scope="session")
def with_values(wdbc_data):
    """A dataset of these numbers, in which each column is a measurement of its own and the first two are cheap."""
    from wdbc_cli.tables.dataset import Column, Measurement

    def make(values, labels, patients=None, costs=None):
        rows, names = np.arange(len(labels)), [f"x{index}" for index in range(values.shape[1])]
        prices = np.ones(len(names)) if costs is None else costs
        return replace(
            wdbc_data,
            ids=rows.astype(str),
            labels=np.asarray(labels, int),
            patients=rows if patients is None else patients,
            values=values,
            columns=tuple(map(Column, names)),
            cheap=(0, 1),
            measurements=tuple(Measurement(name, (i,), float(prices[i])) for i, name in enumerate(names)),
        )

    return make


def clinic_table(rows=240, seed=0):
    """An invented table with categories, gaps, typed ids and hostile names."""
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.4
    table = pd.DataFrame(
        {
            "id": [f"{index:04d}" for index in range(rows)],
            "age": (55 + 6 * ill + rng.normal(0, 9, rows)).round(),
            "smoker": np.where(rng.random(rows) < 0.2 + 0.3 * ill, "current", rng.choice(["never", "former"], rows)),
            SCRIPT: (rng.normal(0, 1, rows) + 1.5 * ill).round(2),
            "$\\price$ [bold]": np.exp(rng.normal(0, 0.5, rows) + 0.4 * ill).round(2),
            "=1+1": rng.normal(0, 1, rows).round(2),
            "scan": np.where(rng.random(rows) < 0.2 + 0.5 * ill, "shadow", "clear"),
            "outcome": np.where(ill, "case", "control"),
        }
    )
    table.loc[rng.choice(rows, 12, replace=False), "=1+1"] = np.nan
    table.loc[rng.choice(rows, 5, replace=False), "age"] = np.nan
    table.loc[3, "scan"] = "blurred"  # A level that some folds never see
    return table


@pytest.fixture(scope="session")
def clinic_rows():
    return clinic_table


@pytest.fixture(scope="session")
def wdbc_run(tmp_path_factory):
    """A finished quick study of WDBC. Tests read it, and copy it if they must write."""
    shell = Shell(tmp_path_factory.mktemp("wdbc"))
    shell.write_params()
    shell.result = shell("wdbc", "run", "--jobs", 1)
    return shell


@pytest.fixture(scope="session")
def clinic_run(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("clinic"))
    clinic_table().to_csv(shell.folder / "clinic.csv", index=False)
    costs = {"imaging": {"columns": ["scan"], "cost": 40}}
    shell.write_params(data={"path": "clinic.csv", "cheap": ["age", "smoker"], "measurements": costs})
    shell.result = shell("wdbc", "run")
    return shell


@pytest.fixture(scope="session")
def clinic_settings():
    """A study of `clinic_table` with every kind of saved model, and a protocol of three steps."""
    return {
        "data.cheap": ["age", "smoker"],
        "data.measurements": {"imaging": {"columns": ["scan"], "cost": 40}},
        "data.setups": {"draw": {"measurements": [SCRIPT, "=1+1"], "cost": 2}},
        "evaluation.folds": 3,
        "evaluation.repeats": 1,
        "evaluation.sensitivity": 0.85,
        "evaluation.specificity": 0.95,
        "panel.folds": 3,
        "panel.named": {"Blood/CRP": [SCRIPT, "=1+1"]},
        "panel.steps": [[SCRIPT], ["age", "smoker"], ["imaging", "=1+1"]],
        "panel.tolerance": 0.05,
    }


@pytest.fixture(scope="session")
def clinic_found(clinic_settings):
    from wdbc_cli import find_panels

    return find_panels(clinic_table(), jobs=1, settings=clinic_settings)


@pytest.fixture(scope="session")
def reflex(clinic_found):
    """That study's protocol with cut-offs set here, so that each of its steps settles some patients."""
    model = clinic_found.models["reflex"]
    *early, last = model.protocol.steps
    steps = *(replace(step, low=-1.2, high=0.8) for step in early), last
    return replace(model, protocol=replace(model.protocol, steps=steps))


@pytest.fixture(scope="session")
def clinic_panel(tmp_path_factory, clinic_settings):
    """The artifacts of the same study, up to `panel`. Tests copy the folder above them if they must write."""
    from wdbc_cli.stages.runner import Call, run_stages

    folder = tmp_path_factory.mktemp("clinic_panel")
    clinic_table().to_csv(folder / "clinic.csv", index=False)
    tree = {"papers": False, "data": {"path": "clinic.csv"}}
    for key, value in clinic_settings.items():
        section, name = key.split(".")
        tree.setdefault(section, {})[name] = value
    (folder / "params.yaml").write_text(yaml.safe_dump(tree))
    with chdir(folder):
        run_stages(["panel"], Call(jobs=1))
    return folder / "artifacts"
