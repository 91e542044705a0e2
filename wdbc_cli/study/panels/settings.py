"""The `panel` and `evaluation` parameters, with every name turned into a panel and checked against the table."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from wdbc_cli.errors import InputError, suggestion
from wdbc_cli.params import PanelParams, Params
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.learners.catalogue import learner_named
from wdbc_cli.study.learners.learner import Learner
from wdbc_cli.study.panels.costs import Panel, cheap_panel, cost_of, full_panel, names_of, panel_named
from wdbc_cli.tables.dataset import Dataset

OUR_NAMES = ("recommended", "full", "cheap", "reflex")
MOST_STEPS = 6  # Unless `panel.steps` says otherwise


@dataclass(frozen=True, eq=False)
class Settings:
    learner: Learner
    aim: Aim
    rule_in: Aim | None
    required: Panel
    budget: float
    max_size: float
    exhaustive: int
    fixed: dict[str, Panel]  # cheap, the named panels and full
    first: Panel  # What the protocol's first step must hold
    first_is_given: bool  # If so, it holds no more
    order: tuple[Panel, ...]  # The user's own steps, each with all that came before; or empty
    most_steps: int
    tolerance: float
    owners: np.ndarray  # Each column's measurement
    single_costs: np.ndarray  # Of each measurement, taken alone


def settings_for(data: Dataset, params: Params) -> Settings:
    panel = params.panel
    evaluation = params.evaluation
    aim = Aim.of(evaluation)
    required = panel_named(data, panel.require, "panel.require")
    order = users_order(data, panel, required)
    first = order[0] if order else required | first_panel(data, panel)
    owners = np.empty(len(data.columns), int)
    for index, measurement in enumerate(data.measurements):
        owners[list(measurement.columns)] = index
    settings = Settings(
        learner=learner_named(panel.learner, params.seed),
        aim=aim,
        rule_in=Aim(evaluation.specificity, aim.conservative) if evaluation.specificity else None,
        required=required,
        budget=inf if panel.budget is None else panel.budget,
        max_size=panel.max_size or inf,
        exhaustive=panel.exhaustive,
        fixed=fixed_panels(data, panel),
        first=first,
        first_is_given=bool(order) or panel.first != ["auto"],
        order=order,
        most_steps=panel.steps if isinstance(panel.steps, int) else MOST_STEPS,
        tolerance=panel.tolerance,
        owners=owners,
        single_costs=np.array([cost_of(data, frozenset({index})) for index in range(len(data.measurements))]),
    )
    check_limits(data, settings)
    return settings


def first_panel(data: Dataset, params: PanelParams) -> Panel:
    if params.first == ["auto"]:
        return frozenset()
    if params.first != ["cheap"]:
        return panel_named(data, params.first, "panel.first")
    if not data.cheap:
        raise InputError(
            "panel.first is cheap, but data.cheap is empty. Name a cheap panel, or set panel.first to auto."
        )
    return cheap_panel(data)


def users_order(data: Dataset, params: PanelParams, required: Panel) -> tuple[Panel, ...]:
    if not isinstance(params.steps, list):
        return ()
    steps = [panel_named(data, step, "panel.steps") for step in params.steps]
    order = tuple(required.union(*steps[: index + 1]) for index in range(len(steps)))
    for number, (earlier, panel) in enumerate(pairwise(order), start=2):
        if panel == earlier:
            raise InputError(f"Step {number} of panel.steps adds nothing to those before it. Take it out.")
    return order


def fixed_panels(data: Dataset, params: PanelParams) -> dict[str, Panel]:
    panels = {"cheap": cheap_panel(data)} if data.cheap else {}
    for name, measurements in params.named.items():
        if name.casefold() in OUR_NAMES:
            raise InputError(f'panel.named has a panel called "{name}", which is the name of one of ours. Rename it.')
        panels[name] = panel_named(data, measurements, f"panel.named.{name}")
    panels["full"] = full_panel(data)
    known = ["recommended", *panels]
    for name in (name for pair in params.compare for name in pair):
        if name not in known:
            raise InputError(
                f'panel.compare names "{name}", which is not a panel. Add it to panel.named.{suggestion(name, known)}'
            )
    return panels


def check_limits(data: Dataset, settings: Settings) -> None:
    least_cost = cost_of(data, settings.required) if settings.required else settings.single_costs.min()
    if least_cost > settings.budget or len(settings.required) > settings.max_size:
        raise InputError("No panel is within panel.budget and panel.max_size. Raise them, or shorten panel.require.")
    key, asked = ("panel.steps", settings.order[-1]) if settings.order else ("panel.first", settings.first)
    if cost_of(data, asked) > settings.budget:
        raise InputError(
            f"{key} takes {', '.join(names_of(data, asked))}, at a cost of {cost_of(data, asked):g}, which is over "
            f"panel.budget ({settings.budget:g}). Raise the budget, or set {key} to auto."
        )
