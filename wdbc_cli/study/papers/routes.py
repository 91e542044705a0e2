"""The routes from a patient's columns to a probability, each learned inside every split."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np

from wdbc_cli import workers
from wdbc_cli.errors import InputError
from wdbc_cli.nn.fit import Recipe
from wdbc_cli.nn.losses import CrossEntropy, Joint
from wdbc_cli.nn.network import Ensemble
from wdbc_cli.params import ClassifyParams, JointParams
from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.learners.encoding import Encoder, encoder_for
from wdbc_cli.study.learners.network import NetworkPredictor, logistic_predictor, with_one_output
from wdbc_cli.study.logistic import log_loss, tuned_logistic
from wdbc_cli.study.papers.crossfit import CrossFitted, Design, Problem, cross_fit
from wdbc_cli.study.papers.expansion import Expander, Expansion, expand, expansion_problem
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset, patient_weights

SOFTMAX_LOG_ODDS = np.array([-1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Fitted:
    """One route in one split."""

    scorer: NetworkPredictor
    inner: np.ndarray  # Log odds of the training rows, each out of its inner fold
    test: np.ndarray
    scan: dict[Design, np.ndarray | None] = field(default_factory=dict)  # Each candidate's `inner`; None if it diverged


def fit_logistic_route(data: Dataset, split: Split, columns: Sequence[int]) -> Fitted:
    encoder = encoder_for(data, split.train, columns)
    beta, inner = tuned_logistic(encoder(data.values[split.train]), data.labels[split.train], split.in_training())
    scorer = logistic_predictor(encoder, beta)
    return Fitted(scorer, inner, scorer(data.values[split.test]))


def logistic_route(name: str, data: Dataset, splits: Sequence[Split], columns: Sequence[int]) -> list[Fitted]:
    return workers.run(name, [partial(fit_logistic_route, data, split, columns) for split in splits])


def clearly_better(data: Dataset, split: Split, first: Fitted, second: Fitted) -> bool:
    """Whether its inner log loss is lower by more than two standard errors, over patients."""
    labels, patient = data.labels[split.train], np.unique(data.patients[split.train], return_inverse=True)[1]
    by_row = log_loss(second.inner, labels) - log_loss(first.inner, labels)
    gains = np.bincount(patient, by_row * patient_weights(patient))
    return bool(gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains)))


@dataclass(frozen=True, eq=False)
class Routes:
    """Learns any route on the splits of these nested expansions."""

    data: Dataset
    expansions: Sequence[Expansion]
    expander: Expander
    params: ClassifyParams
    shortcuts: Shortcuts
    seed: int

    @property
    def splits(self) -> list[Split]:
        return [expansion.split for expansion in self.expansions]

    def fit(self, route: str) -> list[Fitted]:
        data, softmax, ffnn = self.data, self.params.softmax, self.params.ffnn
        if route == "cheap":
            return logistic_route(route, data, self.splits, data.cheap)
        if route == "full":
            return self.full()
        if route in ("joint", "label_only"):
            return self.direct(route, self.params.joint)
        expansions = self.expansions
        if route == "weighted":
            expansions = expand(data, self.splits, self.expander, self.seed, weighted=True)
        if route == "expanded_ffnn":
            shapes = [(width,) * depth for depth, width in product(ffnn.layers, ffnn.widths)]
            return self.on_expansions(route, expansions, shapes, ffnn.l2, ffnn.rate, ffnn.epochs)
        return self.on_expansions(route, expansions, [()], softmax.l2, softmax.rate, softmax.epochs)

    def full(self) -> list[Fitted]:
        """Logistic regression, or a network where the training rows clearly prefer one. The cheap routes can bend, so
        a control that could not would flatter them on a table whose risk is not linear."""
        data, params = self.data, self.params.joint
        encoders = [encoder_for(data, split.train, data.every) for split in self.splits]
        labels = data.labels[:, None].astype(np.float32)
        problems = [
            Problem(s, encode(data.values).astype(np.float32), labels)
            for s, encode in zip(self.splits, encoders, strict=True)
        ]
        networks = self.to_label("full, as a network", encoders, problems, params.model_copy(update={"seeds": 1}))
        logistic = logistic_route("full", data, self.splits, data.every)
        return [
            network if clearly_better(data, split, network, linear) else linear
            for split, network, linear in zip(self.splits, networks, logistic, strict=True)
        ]

    def on_expansions(
        self,
        route: str,
        expansions: Sequence[Expansion],
        shapes: list[tuple[int, ...]],
        penalties: list[float],
        rate: float,
        epochs: int,
    ) -> list[Fitted]:
        """A softmax classifier on the cheap columns and the predicted costly ones."""
        recipe = self.shortcuts.recipe(Recipe(epochs, CrossEntropy(), schedule="cosine"))
        designs = [Design(hidden, l2, rate, recipe) for hidden, l2 in product(shapes, penalties)]
        one_hot = np.eye(2, dtype=np.float32)[self.data.labels]
        problems = [Problem(each.split, each.table(self.data), one_hot) for each in expansions]
        return [
            self.best(
                route, designs, tried, SOFTMAX_LOG_ODDS, partial(NetworkPredictor, each.encoder, expander=each.network)
            )
            for each, tried in zip(expansions, cross_fit(route, problems, designs, 1, self.seed), strict=True)
        ]

    def direct(self, route: str, params: JointParams) -> list[Fitted]:
        """One network from the cheap columns to the label. For `joint` it must predict the costly columns too."""
        problems = []
        for split in self.splits:
            problem = expansion_problem(self.data, split, self.expander.whiten)[1]
            costly = problem.targets if route == "joint" else problem.targets[:, :0]
            targets = np.column_stack([costly, self.data.labels]).astype(np.float32)
            # The engine takes a mean over all cells. These make it: log loss + costly_weight × MSE.
            shares = np.append(np.full(costly.shape[1], params.costly_weight / max(1, costly.shape[1])), 1)
            weights = np.tile(shares * len(shares), (len(split.in_training()), 1))
            problems.append(replace(problem, targets=targets, output_weights=weights))
        return self.to_label(route, [each.encoder for each in self.expansions], problems, params)

    def to_label(
        self, route: str, encoders: list[Encoder], problems: list[Problem], params: JointParams
    ) -> list[Fitted]:
        """Networks whose last output is the label's logit."""
        recipe = self.shortcuts.recipe(Recipe(params.epochs, Joint(), schedule="cosine"))
        designs = [Design(tuple(params.hidden), l2, params.rate, recipe) for l2 in params.l2]
        label = np.eye(problems[0].targets.shape[1])[-1]
        fitted = cross_fit(route, problems, designs, params.seeds, self.seed)
        return [
            self.best(route, designs, tried, label, partial(NetworkPredictor, encoder))
            for encoder, tried in zip(encoders, fitted, strict=True)
        ]

    def best(
        self,
        route: str,
        designs: list[Design],
        tried: list[CrossFitted],
        mix: np.ndarray,
        body: Callable[[Ensemble], NetworkPredictor],
    ) -> Fitted:
        """The candidate with the lowest inner log loss, as the head of `body`."""
        split, inputs = tried[0].problem.split, tried[0].problem.inputs
        logits = {index: each.outputs() @ mix for index, each in enumerate(tried) if not each.diverged}
        if not logits:
            raise InputError(f"Every network of the route {route} diverged. Lower its rate, under classify.")
        labels, weights = self.data.labels[split.train], patient_weights(self.data.patients[split.train])
        best = min(logits, key=lambda index: log_loss(logits[index][split.train], labels) @ weights)
        scorer = body(with_one_output(tried[best].network, inputs.shape[1], mix))
        scan = {design: logits[index][split.train] if index in logits else None for index, design in enumerate(designs)}
        return Fitted(scorer, logits[best][split.train], logits[best][split.test], scan)
