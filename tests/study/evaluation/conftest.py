import numpy as np
import pytest

from wdbc_cli.study.evaluation.predictions import Predictions


@pytest.fixture(scope="session")
def predicted():
    """Predictions of these log odds, called at 0. Those within 1 of it take a second step, and cost 5 in place of 1."""

    def make(logits):
        logits = np.atleast_2d(logits)
        steps = (np.abs(logits) < 1).astype(int)
        return Predictions(logits, logits >= 0, np.zeros(logits.shape, bool), steps, 1.0 + 4 * steps)

    return make
