import pytest

from wdbc_cli.params_file import load_params
from wdbc_cli.study.evaluation.folds import assign_folds, nested_splits
from wdbc_cli.study.panels.study import study_panels
from wdbc_cli.study.shortcuts import Shortcuts


@pytest.fixture(scope="session")
def study_of():
    """The panel study of a dataset, on one repeat of the folds. Keywords are `section__key`."""

    def study(data, repeats=1, **settings):
        params = load_params(None, {key.replace("__", "."): value for key, value in settings.items()})
        folds = assign_folds(data, params.evaluation.folds, repeats, params.seed)
        return study_panels(data, folds, params, Shortcuts(len(data.labels)))

    return study


@pytest.fixture(scope="session")
def first_split():
    """Of a dataset's five folds, with five inner ones."""
    return lambda data: nested_splits(data, assign_folds(data, 5, 1, 0), 5, 0).outer[0]
