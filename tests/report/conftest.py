from dataclasses import is_dataclass, replace

import numpy as np
import pandas as pd
import pytest
import yaml

from wdbc_cli.stages.runner import Call, run_study

SCRIPT = "<script>alert(1)</script>"
LONG = "Serum concentration of a marker with a very long name indeed, as a laboratory would export it"


def ward_table(rows, seed):
    """Two tests carry the diagnosis, and the others are noise with hostile names."""
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.4
    effects = {"crp": 1.8, SCRIPT: 1.5, LONG: 0, "=1+1": 0, "$\\price$": 0}
    table = pd.DataFrame({name: (rng.normal(size=rows) + effect * ill).round(2) for name, effect in effects.items()})
    table.loc[:9, "=1+1"] = np.nan
    others = {"sex": rng.integers(0, 2, rows), "ward": rng.choice(["east", "west"], rows), "ill": ill.astype(int)}
    return table.assign(**others)


@pytest.fixture(scope="session")
def ward(tmp_path_factory):
    """The results of a study that has every section of the answer's report."""
    folder = tmp_path_factory.mktemp("ward")
    ward_table(400, seed=0).to_csv(folder / "ward.csv", index=False)
    ward_table(200, seed=1).to_csv(folder / "later.csv", index=False)
    params = {
        "papers": False,
        "data": {
            "path": "ward.csv",
            "target": "ill",
            "positive": [1],
            "cheap": ["crp"],
            "site": "ward",
            "subgroups": ["sex"],
            "measurements": {SCRIPT: 5},
            "setups": {"draw": {"measurements": ["crp", SCRIPT], "cost": 2}},
            "names": {"CRP": {"name": "C-reactive protein", "unit": "mg/L"}, "sex": {"levels": {0: "women", 1: "men"}}},
        },
        "evaluation": {"folds": 3, "repeats": 1, "sensitivity": 0.9, "specificity": 0.95, "margin": 0.04},
        "panel": {
            "folds": 3,
            "steps": [["crp"], [SCRIPT]],
            "tolerance": 0.03,
            "named": {"noise": [LONG, "=1+1"], "both": ["crp", SCRIPT]},
            "compare": [["both", "cheap"], ["noise", "cheap"]],
        },
        "validate": {"cohorts": {"later": "later.csv"}},
    }
    (folder / "params.yaml").write_text(yaml.safe_dump(params))
    return run_study(Call(folder / "params.yaml", out=folder / "artifacts", jobs=1))


def with_value(item, path, value):
    if not path:
        return value(item) if callable(value) else value
    first, *rest = path
    if isinstance(item, dict):
        return item | {first: with_value(item[first], rest, value)}
    new = {first: with_value(getattr(item, first), rest, value)}
    return replace(item, **new) if is_dataclass(item) else item.model_copy(update=new)


@pytest.fixture(scope="session")
def changed(ward):
    """The study's findings, with other values at some dotted paths. A function is given the old value."""

    def make(changes):
        findings = ward.findings
        for path, value in changes.items():
            findings = with_value(findings, path.split("."), value)
        return findings

    return make
