"""The one training loop. Nothing in it reduces across models, so each ends exactly as it would have alone."""

from collections.abc import Sequence
from copy import deepcopy
from time import perf_counter

import numpy as np

from wdbc_cli.nn.batches import Batch, Penalty, Shuffler, tabulate
from wdbc_cli.nn.fit import Checkpoint, Fit, History, Trained, padded
from wdbc_cli.nn.network import Ensemble, Stack, first_weights
from wdbc_cli.nn.optimizers import SCHEDULES

BLOW_UP = 1e3  # A model whose loss ends this many times higher than it began has diverged, though it is finite
NEGLIGIBLE = 1e-18  # Weights that a penalty has shrunk below this become zero: subnormal numbers are very slow


def train(fits: Sequence[Fit]) -> list[Trained]:
    """Train fits that `stacks.plan` has put together."""
    began = perf_counter()
    with np.errstate(all="ignore"):  # A model that overflows is reported in its result
        training = Training(fits)
        epochs = fits[0].epochs
        for epoch in epochs:
            recorded = epoch in (epochs[0], epochs[-1]) or (epoch + 1) % training.recipe.record_every == 0
            training.run_epoch(epoch, recorded)
            if recorded and training.watch.stopped.all():
                break
        seconds = (perf_counter() - began) / len(fits)
        return [training.result(model, seconds) for model in range(len(fits))]


def starting_point(fit: Fit) -> Checkpoint:
    if fit.resume:
        return deepcopy(fit.resume)
    rng = np.random.default_rng(fit.seed)
    w = first_weights(fit.layers, fit.inputs.shape[1], rng) if fit.start is None else fit.start
    w = w.astype(fit.recipe.dtype)
    return Checkpoint(0, w, np.zeros((fit.recipe.optimizer.moments, len(w)), w.dtype), rng, np.empty(0, np.intp))


class Training:
    """The state of one stack while it trains."""

    def __init__(self, fits: Sequence[Fit]) -> None:
        self.fits = fits
        self.recipe = fits[0].recipe
        self.batches = fits[0].batches
        starts = [starting_point(fit) for fit in fits]
        self.w = np.stack([start.weights for start in starts])
        self.moments = np.stack([start.moments for start in starts], axis=1)
        self.rngs = [start.rng for start in starts]
        self.queues = [start.queue for start in starts]
        self.rates = np.array([[fit.rate] for fit in fits], self.w.dtype)
        self.stack = Stack(fits[0].layers, self.w, fits[0].inputs.shape[1], fits[0].batch_rows, self.rngs)
        self.batch = Batch(self.stack)
        self.penalty = Penalty(fits, self.w)
        self.watch = Watch(fits, self.w)
        self.shuffler = Shuffler(fits, self.rngs, self.queues) if fits[0].shuffled else None
        if self.shuffler is None:
            for model, fit in enumerate(fits):
                self.batch.load(tabulate(fit, fit.rows), model)

    def gradient(self) -> np.ndarray:
        """Of the objective on the present batch, for every weight of every model."""
        dz = self.stack.output.gradient
        self.recipe.loss.slope(self.stack.forward(), self.batch.targets, dz)
        dz *= self.batch.weights
        dw = self.stack.backward()
        self.penalty.add_slope(dw)
        return dw

    def objective(self) -> np.ndarray:
        """As of the last forward pass."""
        return self.batch.mean(self.recipe.loss.cells) + self.penalty.value()

    def run_epoch(self, epoch: int, recorded: bool) -> None:
        recipe = self.recipe
        losses = []
        metrics = []
        rates = self.rates * SCHEDULES[recipe.schedule](epoch / recipe.epochs)
        if self.shuffler:
            self.shuffler.start_epoch()
        for index in range(self.batches):
            if self.shuffler:
                self.batch.load(self.shuffler.draw(index))
            dw = self.gradient()
            if recorded:
                losses.append(self.objective())
                metrics.append(self.batch.mean(recipe.metric) if recipe.metric else np.full(len(dw), np.nan))
            recipe.optimizer.step(self.w, dw, self.moments, rates, epoch * self.batches + index + 1)
        if recorded:
            self.watch.record(epoch + 1, np.mean(losses, axis=0), np.mean(metrics, axis=0))
            if (epoch + 1) % recipe.record_every == 0:
                self.w[np.abs(self.w) < NEGLIGIBLE] = 0

    def result(self, model: int, seconds: float) -> Trained:
        fit = self.fits[model]
        history = self.watch.history(model)
        w = (self.watch.best_w if self.recipe.patience else self.w)[model].copy()
        diverged = not (np.isfinite(w).all() and history.loss[-1] <= BLOW_UP * max(history.loss[0], 1))
        epoch = int(history.epochs[-1])
        checkpoint = None
        if epoch < self.recipe.epochs and not self.watch.stopped[model]:
            checkpoint = Checkpoint(epoch, self.w[model], self.moments[:, model], self.rngs[model], self.queues[model])
        steps = (epoch - fit.epochs.start) * self.batches
        return Trained(Ensemble(fit.layers, w[None]), history, steps, seconds, diverged, checkpoint)


class Watch:
    """Keeps the history, and decides for each model when it has stopped.

    A stopped model goes on being computed with its stack, because a zero gradient would still move Adam. It is frozen
    by selection: its best weights and its history are no longer updated.
    """

    def __init__(self, fits: Sequence[Fit], w: np.ndarray) -> None:
        self.recipe = fits[0].recipe
        self.w = w
        self.best_w = w.copy()
        self.records: list[np.ndarray] = []
        self.lengths = np.zeros(len(fits), int)
        self.best_loss = np.full(len(fits), np.inf)
        self.gain_loss = np.full(len(fits), np.inf)  # The last loss that was lower by the tolerance, and its epoch
        self.gain_epoch = np.zeros(len(fits), int)
        self.stopped = np.zeros(len(fits), bool)
        self.holdout = None
        if fits[0].holdout is not None:
            self.holdout = Batch(Stack(fits[0].layers, w, fits[0].inputs.shape[1], padded(len(fits[0].holdout))))
            for model, fit in enumerate(fits):
                self.holdout.load(tabulate(fit, np.asarray(fit.holdout)), model)

    def record(self, epoch: int, loss: np.ndarray, metric: np.ndarray) -> None:
        holdout_loss = np.full_like(loss, np.nan)
        if self.holdout:
            self.holdout.stack.forward()
            holdout_loss = self.holdout.mean(self.recipe.loss.cells)
        self.records.append(np.array([np.full(len(loss), epoch), loss, holdout_loss, metric]))
        self.lengths += ~self.stopped
        if self.recipe.patience:
            self.keep_best(epoch, holdout_loss if self.holdout else loss, self.recipe.patience)
        self.stopped |= ~np.isfinite(loss)

    def keep_best(self, epoch: int, loss: np.ndarray, patience: int) -> None:
        better = (loss < self.best_loss) & ~self.stopped
        self.best_w[better] = self.w[better]
        self.best_loss[better] = loss[better]
        gained = better & (loss < self.gain_loss * (1 - self.recipe.tolerance))
        self.gain_loss[gained] = loss[gained]
        self.gain_epoch[gained] = epoch
        self.stopped |= epoch - self.gain_epoch >= patience

    def history(self, model: int) -> History:
        epochs, loss, holdout_loss, metric = np.array(self.records)[: self.lengths[model], :, model].T
        return History(epochs.astype(int), loss, holdout_loss, metric)
