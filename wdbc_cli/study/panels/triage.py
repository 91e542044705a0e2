"""Cross-validating the reflex policy: its start and its cut-offs are chosen anew in each split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.panels.policy import Policy
from wdbc_cli.study.panels.reflex import Policies
from wdbc_cli.study.panels.search import Panel, cost_of, full_panel
from wdbc_cli.study.papers.routes import Fitted
from wdbc_cli.study.papers.selection import scores_to_cut
from wdbc_cli.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Plan:
    """One split's choice."""

    panel: Panel
    first: Fitted
    full: Fitted
    policy: Policy
    alternatives: list[Policy]  # One for each share in REFERRAL_LIMITS


REFERRAL_LIMITS = np.linspace(0, 1, 11)


def mean_cost(data: Dataset, panel: Panel, referred: np.ndarray | float) -> np.ndarray | float:
    return cost_of(data, panel) + referred * (cost_of(data, full_panel(data)) - cost_of(data, panel))


def plan_split(
    data: Dataset, split: Split, starts: Mapping[Panel, Fitted], full: Fitted, aim: Aim, tolerance: float
) -> Plan:
    """The start whose cheapest policy costs least on the training rows."""
    labels, patients, second = data.labels[split.train], data.patients[split.train], scores_to_cut(data, split, full)
    options = []
    for panel, first in starts.items():
        policies = Policies(scores_to_cut(data, split, first), second, labels, patients, aim)
        policy, referred = policies.cheapest(tolerance)
        options.append((float(mean_cost(data, panel, referred)), panel, policy, policies))
    _, panel, policy, policies = min(options, key=lambda option: option[0])
    return Plan(panel, starts[panel], full, policy, [policies.best_within(limit) for limit in REFERRAL_LIMITS])


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What happened to each test row, as (repeats, rows)."""

    referred: np.ndarray
    calls: np.ndarray
    logits: np.ndarray  # Of the last panel that was taken
    costs: np.ndarray


def outcomes(
    data: Dataset, evaluator: FoldEvaluator, splits: Sequence[Split], plans: Sequence[Plan], policies: Sequence[Policy]
) -> Outcomes:
    per_split = []
    for plan, policy in zip(plans, policies, strict=True):
        first, full = plan.first.test, plan.full.test
        referred = policy.refers(first)
        costs = mean_cost(data, plan.panel, referred)
        per_split.append((referred, policy.calls(first, full), np.where(referred, full, first), costs))
    return Outcomes(*(evaluator.gather(splits, each) for each in zip(*per_split, strict=True)))


def standing(result: Estimate, aim: float) -> str:
    """How a cross-validated result stands to its aim: met, near (short of it, but within the interval) or missed."""
    return "met" if result.value >= aim else "near" if result.high >= aim else "missed"
