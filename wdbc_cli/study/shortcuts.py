"""How the work is lightened on a large table, so that it grows more slowly than the rows do."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from wdbc_cli.nn.fit import Recipe
from wdbc_cli.params import EvaluationParams
from wdbc_cli.study.evaluation.folds import Split

FULL_BATCH_ROWS = 1500
BATCH_SIZE = 512
EPOCH_ROWS = 1024
GRU_FEATURES = 64
PAPER_FEATURES = 300  # Past this many columns, the papers' models take only WIDE_SAMPLE of them
WIDE_SAMPLE = 100


@dataclass(frozen=True)
class Shortcuts:
    """Each method returns what to use in place of its argument, and tells `say` if that differs."""

    rows: int
    adapt: bool = False
    say: Callable[[str], None] = lambda note: None

    def repeats(self, asked: int, patients: int) -> int:
        """More patients leave less to chance in the draw of the folds. A number that the user changed is kept."""
        enough = asked if patients <= 2000 else 2 if patients <= 10_000 else 1
        if not self.adapt or asked != EvaluationParams().repeats or enough >= asked:
            return asked
        self.note(f"the folds are drawn {'once' if enough == 1 else 'twice'}, not {asked} times")
        return enough

    def recipe(self, recipe: Recipe) -> Recipe:
        if not self.adapt or self.rows <= FULL_BATCH_ROWS:
            return recipe
        size = recipe.batch_size or BATCH_SIZE
        batches = max(1, EPOCH_ROWS // size)
        self.note(f"networks train on minibatches of {size} rows, and an epoch is cut to {batches} of them")
        return replace(recipe, batch_size=size, most_batches=batches)

    def sample(self, split: Split, labels: np.ndarray, most: int, purpose: str, seed: int) -> Split:
        if not self.adapt or len(split.train) <= most:
            return split
        self.note(f"{purpose} a random {most:,} of each fold's training rows")
        return split.at_most(most, labels, seed)

    def allows_gru(self, features: int) -> bool:
        if not self.adapt or features <= GRU_FEATURES:
            return True
        self.note(f"gru_svm, which takes a step for each of the {features} features, is left out")
        return False

    def features(self, count: int, change: str) -> int:
        """How many of this many features the papers' models take. `change` has a {} for that number."""
        if not self.adapt or count <= PAPER_FEATURES:
            return count
        self.note(change.format(WIDE_SAMPLE))
        return WIDE_SAMPLE

    def note(self, change: str) -> None:
        self.say(f"The table is large, so {change} (evaluation.adapt).")
