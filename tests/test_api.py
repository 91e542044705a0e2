import json
import pickle
import sys

import numpy as np
import pandas as pd
import pytest

import wdbc_cli
from wdbc_cli.errors import InputError

QUICK = {"folds": 3, "repeats": 1, "learner": "additive", "jobs": 1}


def test_it_gives_the_numbers_of_the_command_under_the_same_keys(clinic_found, clinic_panel):
    metrics = json.loads((clinic_panel / "panel/metrics.json").read_text())
    assert clinic_found.to_dict() == metrics
    assert clinic_found.full.scores.auc.value == metrics["full"]["scores"]["auc"]["value"]


def test_keywords_take_numpy_values_and_nothing_is_written_or_changed(clinic_rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = clinic_rows()
    frame["ill"] = frame.pop("outcome") == "case"
    before = frame.copy()
    found = wdbc_cli.find_panels(
        frame,
        "ill",
        np.True_,
        cheap=frame.columns[1:3],
        costs=pd.Series({"scan": 40, "age": 0.5}),
        margin=np.float32(0.125),
        seed=np.int64(3),
        drop=np.array(["=1+1"]),
        panel={"folds": np.int8(2)},
        **QUICK,
        **{"panel.max_size": 2},
    )
    assert (found.cheap.cost, found.full.cost, found.margin) == (1.5, 43.5, 0.125)
    assert (found.params.seed, found.params.panel.folds, found.params.panel.max_size) == (3, 2, 2)
    assert found.data.labels.sum() == frame.ill.sum()
    assert list(tmp_path.iterdir()) == []
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"target": "outcom"}, 'Did you mean "outcome"'),
        ({"target": "scan"}, r"find_panels\(\.\.\., positive=VALUE\)"),
        ({"margin": 2}, "evaluation.margin is 2"),
        ({"budgit": 2}, "budgit is not a parameter"),
        ({"margin": 0.1, "evaluation.margin": 0.2}, "given twice"),
        ({"jobs": 0}, "jobs is 0"),
        ({"frame": np.zeros((9, 9))}, "takes a pandas DataFrame"),
    ],
)
def test_a_fault_is_an_input_error(clinic_rows, keywords, message):
    with pytest.raises(InputError, match=message):
        wdbc_cli.find_panels(**{"frame": clinic_rows(), **keywords})


def test_it_shows_itself_briefly_and_escapes_the_users_text(clinic_found):
    page = clinic_found._repr_html_()
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert f"{clinic_found.full.scores.auc.value:.3f}" in page
    assert len(repr(clinic_found)) < 2500


def test_it_survives_pickling(clinic_found):
    assert pickle.loads(pickle.dumps(clinic_found)).to_dict() == clinic_found.to_dict()


def test_importing_the_package_imports_no_library(shell):
    done = shell(sys.executable, "-c", "import sys, wdbc_cli; print(*sys.modules)")
    assert {"numpy", "pandas", "pydantic"}.isdisjoint(done.out.split())
