"""The routes from the cheap columns to a probability. Each is a `Learner`, and `ROUTES` is their table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.nn.fit import Recipe
from wdbc_cli.nn.losses import CrossEntropy, Joint, Loss
from wdbc_cli.params import ClassifyParams
from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.learners.catalogue import learner_named
from wdbc_cli.study.learners.learner import Fitted, Job, Learner
from wdbc_cli.study.learners.network import NetworkPredictor, with_one_output
from wdbc_cli.study.logistic import log_loss
from wdbc_cli.study.papers.crossfit import CrossFit
from wdbc_cli.study.papers.expansion import Expander, Expansion, reweight
from wdbc_cli.study.papers.trials import Design, Problem, advance, halving_pauses, survivors, until_converged
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset

SOFTMAX_LOG_ODDS = np.array([-1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Scanned(Fitted):
    # Each candidate's `inner`, as of when it was dropped or done; None if it diverged.
    scan: dict[Design, np.ndarray | None]


@dataclass(frozen=True)
class Scan:
    """Candidate networks, of which each split keeps the one with the lowest inner log loss."""

    name: str
    designs: Sequence[Design]
    seeds: int
    halving: bool
    seed: int

    def run(self, data: Dataset, problems: Sequence[Problem], mix: np.ndarray) -> list["Contest"]:
        """`mix` · outputs are the log odds."""
        seed = seed_of(self.seed, self.name)
        contests = []
        for problem in problems:
            trials = [CrossFit.of(problem, design, seeds=self.seeds, seed=seed) for design in self.designs]
            contests.append(Contest(trials, data.labels[problem.split.train], mix, {}))
        pauses = halving_pauses(self.designs[0].recipe.epochs, len(self.designs)) if self.halving else []
        for pause in (*pauses, None):
            running = [trial for contest in contests for trial in contest.alive]
            advance(self.name, running, [pause] * len(running))
            for contest in contests:
                contest.keep_best()
                if not contest.alive:
                    raise InputError(
                        f"Every network of the route {self.name} diverged. Lower its rate, under classify."
                    )
        return contests


@dataclass(eq=False)
class Contest:
    """One split's part of a scan."""

    alive: list[CrossFit]  # The best first, once they have trained
    labels: np.ndarray  # Of the training rows
    mix: np.ndarray
    inner: dict[Design, np.ndarray | None]

    def keep_best(self) -> None:
        losses = {}
        for trial in self.alive:
            logits = None if trial.diverged else trial.held_out() @ self.mix
            self.inner[trial.design] = logits
            if logits is not None:
                losses[trial] = log_loss(logits, self.labels) @ trial.problem.row_weights[trial.problem.split.train]
        self.alive = sorted(losses, key=losses.__getitem__)[: survivors(len(self.alive))]

    def winner(self, expansion: Expansion, expanded: bool) -> Scanned:
        """As a predictor from the cheap columns, which are `expanded` first or not."""
        best = self.alive[0]
        head = with_one_output(best.network, best.problem.inputs.shape[1], self.mix)
        predictor = NetworkPredictor(expansion.encoders.cheap, head, expansion.network if expanded else None)
        return Scanned(predictor, best.held_out() @ self.mix, best.tested() @ self.mix, self.inner)


@dataclass(frozen=True, eq=False)
class Setting:
    """What the routes are made from. A job's split must have an expansion, and its columns are the cheap ones."""

    expansions: Mapping[Split, Expansion]
    expander: Expander
    params: ClassifyParams
    shortcuts: Shortcuts
    seed: int

    def recipe(self, epochs: int, loss: Loss) -> Recipe:
        recipe = self.shortcuts.recipe(Recipe(epochs, loss, schedule="cosine"))
        return until_converged(recipe) if self.params.stop_early else recipe

    def scan(self, name: str, designs: Sequence[Design], seeds: int = 1) -> Scan:
        return Scan(name, designs, seeds, self.params.stop_early, self.seed)


@dataclass(frozen=True, eq=False)
class ExpandedRoute:
    """A softmax classifier on the cheap columns and the predicted costly ones."""

    setting: Setting
    scan: Scan
    weighted: bool = False

    def fit(self, data: Dataset, jobs: Sequence[Job]) -> list[Scanned]:
        expansions = [self.setting.expansions[job.split] for job in jobs]
        if self.weighted:
            expansions = reweight(data, expansions, self.setting.expander, self.setting.seed)
        one_hot = np.eye(2, dtype=np.float32)[data.labels]
        problems = [Problem(each.split, each.table(data), one_hot, data.weights) for each in expansions]
        contests = self.scan.run(data, problems, SOFTMAX_LOG_ODDS)
        return [contest.winner(each, expanded=True) for contest, each in zip(contests, expansions, strict=True)]


@dataclass(frozen=True, eq=False)
class DirectRoute:
    """One network from the cheap columns to the label, which is its last output. It may predict the costly ones too."""

    setting: Setting
    scan: Scan
    with_costly: bool

    def fit(self, data: Dataset, jobs: Sequence[Job]) -> list[Scanned]:
        expansions = [self.setting.expansions[job.split] for job in jobs]
        problems = [self.problem(data, each) for each in expansions]
        last_output = np.eye(problems[0].targets.shape[1])[-1]
        contests = self.scan.run(data, problems, last_output)
        return [contest.winner(each, expanded=False) for contest, each in zip(contests, expansions, strict=True)]

    def problem(self, data: Dataset, expansion: Expansion) -> Problem:
        problem = expansion.encoders.problem(data, expansion.split)
        count = problem.targets.shape[1] if self.with_costly else 0
        targets = np.column_stack([problem.targets[:, :count], data.labels]).astype(np.float32)
        # The engine takes a mean over all cells. These make it: log loss + costly_weight × MSE.
        shares = np.append(np.full(count, self.setting.params.joint.costly_weight / max(1, count)), 1)
        weights = np.tile(shares * len(shares), (len(expansion.split.in_training()), 1))
        return replace(problem, targets=targets, output_weights=weights)


def direct(setting: Setting, name: str, with_costly: bool) -> DirectRoute:
    params = setting.params.joint
    recipe = setting.recipe(params.epochs, Joint())
    designs = [Design(tuple(params.hidden), l2, params.rate, recipe) for l2 in params.l2]
    return DirectRoute(setting, setting.scan(name, designs, params.seeds), with_costly)


def softmax(setting: Setting, name: str, weighted: bool) -> ExpandedRoute:
    params = setting.params.softmax
    recipe = setting.recipe(params.epochs, CrossEntropy())
    designs = [Design((), l2, params.rate, recipe) for l2 in params.l2]
    return ExpandedRoute(setting, setting.scan(name, designs), weighted)


def network(setting: Setting, name: str) -> ExpandedRoute:
    params = setting.params.ffnn
    recipe = setting.recipe(params.epochs, CrossEntropy())
    grid = product(params.layers, params.widths, params.l2)
    designs = [Design((width,) * depth, l2, params.rate, recipe) for depth, width, l2 in grid]
    return ExpandedRoute(setting, setting.scan(name, designs))


# From the simplest to the most elaborate, which is the order in which a fold prefers them. joint and its control
# label_only end as the same network; the tie goes to the one that learned from more.
ROUTES: dict[str, Callable[[Setting], Learner]] = {
    "cheap": lambda setting: learner_named("logistic", setting.seed),
    "joint": lambda setting: direct(setting, "joint", with_costly=True),
    "label_only": lambda setting: direct(setting, "label_only", with_costly=False),
    "expanded": lambda setting: softmax(setting, "expanded", weighted=False),
    "weighted": lambda setting: softmax(setting, "weighted", weighted=True),
    "expanded_ffnn": lambda setting: network(setting, "expanded_ffnn"),
}
