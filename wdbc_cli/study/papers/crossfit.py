"""Cross-fitting: a network for each inner fold of a split. Each training row is predicted by the networks that never
saw it, and every other row by the mean of them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wdbc_cli.nn.network import Ensemble
from wdbc_cli.study.papers.trials import Design, Problem, Trial, advance
from wdbc_cli.study.seeds import seed_of


@dataclass(eq=False, kw_only=True)
class CrossFit(Trial):
    """Its fits are fold by fold, with the same number in each."""

    problem: Problem

    @classmethod
    def of(cls, problem: Problem, design: Design, *, seeds: int, seed: tuple[int, ...]) -> "CrossFit":
        fits = []
        for fold, (rows, _) in enumerate(problem.split.inner_folds()):
            output_weights = None if problem.output_weights is None else problem.output_weights[fold]
            for member in range(seeds):
                fit = design.fit(problem, rows, (*seed, *seed_of(member, design, problem.split.name, fold)))
                start = None if problem.starts is None else problem.starts[fold * seeds + member]
                fits.append(replace(fit, output_weights=output_weights, start=start))
        return cls(design, fits, problem=problem)

    @property
    def network(self) -> Ensemble:
        return Ensemble.join([each.network for each in self.trained])

    def held_out(self) -> np.ndarray:
        """The outputs for the training rows. NaN for a plain split, which has no fold to spare them."""
        split = self.problem.split
        network = self.network
        folds = max(1, split.inner.max() + 1)
        outputs = np.full((len(split.train), self.problem.targets.shape[1]), np.nan)
        for fold, weights in enumerate(np.split(network.weights, folds)):
            held = split.inner == fold
            outputs[held] = Ensemble(network.layers, weights)(self.problem.inputs[split.train[held]])
        return outputs

    def tested(self) -> np.ndarray:
        """The outputs for the test rows."""
        return self.network(self.problem.inputs[self.problem.split.test])


def cross_fit(name: str, problems: Sequence[Problem], design: Design, *, seeds: int, seed: int) -> list[CrossFit]:
    """One design on every problem, trained to the end."""
    trials = [CrossFit.of(problem, design, seeds=seeds, seed=seed_of(seed, name)) for problem in problems]
    advance(name, trials, [None] * len(trials))
    return trials
