"""What to train, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from wdbc_cli.nn.losses import Loss, SquaredError
from wdbc_cli.nn.network import Ensemble, Layers
from wdbc_cli.nn.optimizers import Adam, Optimizer

# A full batch is padded to a multiple of this. Folds of nearly equal size can then share a stack, while the padding,
# which changes how float32 products round, still depends on nothing but the model itself.
ROW_BLOCK = 8


def padded(rows: int) -> int:
    return -(-rows // ROW_BLOCK) * ROW_BLOCK


@dataclass(frozen=True)
class Recipe:
    """How to train. The models of a stack share this."""

    epochs: int
    loss: Loss = field(default_factory=SquaredError)
    optimizer: Optimizer = field(default_factory=Adam)
    batch_size: int | None = None  # None for the full batch
    most_batches: int | None = None  # Cuts an epoch short; the next goes on through the same shuffle
    schedule: str = "constant"
    patience: int | None = None  # Stop after this many epochs without a lower loss, and keep the best weights
    tolerance: float = 0.0  # For `patience`, a loss counts as lower only if it is lower by this share
    record_every: int = 10  # Epochs between entries of the history, which is also when early stopping looks
    metric: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None  # Like a loss's `cells`; only recorded
    dtype: str = "float32"


@dataclass(frozen=True)
class Checkpoint:
    """All that is needed to carry on training as if there had been no pause."""

    epoch: int
    weights: np.ndarray
    moments: np.ndarray
    rng: np.random.Generator
    queue: np.ndarray  # What is left of the present shuffle


@dataclass(frozen=True, eq=False)
class Fit:
    """One model to train. Many fits may point into one table, each with its own `rows`."""

    layers: Layers
    recipe: Recipe
    inputs: np.ndarray  # (table rows, inputs)
    targets: np.ndarray  # (table rows, outputs); a NaN adds nothing to the loss
    rows: np.ndarray
    seed: tuple[int, ...]
    rate: float
    output_weights: np.ndarray | None = None  # (outputs,) factors on each output's share of the loss
    row_weights: np.ndarray | None = None  # (table rows,) factors on each row's share
    start: np.ndarray | None = None  # First weights, in place of a random draw
    holdout: np.ndarray | None = None  # Rows whose loss is recorded, and decides early stopping
    pause: int | None = None  # Train only up to this epoch, and return a checkpoint unless it has stopped
    resume: Checkpoint | None = None

    def __post_init__(self) -> None:
        wanted = self.inputs.shape[1]
        for layer in self.layers:
            wanted = layer.outputs(wanted)
        if self.targets.shape != (len(self.inputs), wanted):
            raise ValueError(f"targets have shape {self.targets.shape}; the network needs {len(self.inputs), wanted}")

    @property
    def shuffled(self) -> bool:
        return self.recipe.batch_size is not None and self.recipe.batch_size < len(self.rows)

    @property
    def batch_rows(self) -> int:
        return (self.shuffled and self.recipe.batch_size) or padded(len(self.rows))

    @property
    def batches(self) -> int:
        """Steps in an epoch. Minibatches are always whole: the rows left over wait for another shuffle."""
        whole = max(1, len(self.rows) // self.batch_rows)
        return min(whole, self.recipe.most_batches or whole)

    @property
    def epochs(self) -> range:
        return range(self.resume.epoch if self.resume else 0, self.pause or self.recipe.epochs)


@dataclass(frozen=True)
class History:
    epochs: np.ndarray
    loss: np.ndarray  # On the epoch's batches, penalties included
    holdout_loss: np.ndarray  # NaN without a holdout
    metric: np.ndarray  # NaN without a metric


@dataclass(frozen=True)
class Trained:
    network: Ensemble
    history: History
    steps: int
    seconds: float  # Its share of the time that its stack took
    diverged: bool
    checkpoint: Checkpoint | None
