"""The learners that `panel.learner` can name."""

from collections.abc import Callable, Sequence
from functools import partial

from wdbc_cli import workers
from wdbc_cli.study.learners.blend import BlendLearner
from wdbc_cli.study.learners.learner import Fitted, Job, Learner
from wdbc_cli.study.learners.plain import LogisticLearner
from wdbc_cli.tables.dataset import Dataset

LEARNERS: dict[str, Callable[[int], Learner]] = {
    "auto": BlendLearner,
    "additive": partial(BlendLearner, with_trees=False),
    "logistic": lambda seed: LogisticLearner(),
}


def learner_named(name: str, seed: int) -> Learner:
    return LEARNERS[name](seed)


def fit_on_workers(name: str, learner: Learner, data: Dataset, jobs: Sequence[Job]) -> list[Fitted]:
    """A task for each job. `name` labels the progress bar."""
    return [fitted for (fitted,) in workers.run(name, [partial(learner.fit, data, [job]) for job in jobs])]
