"""Format 2's description of a model, as docs/models.md states it.

PARTS is the only link between the file's words and the code's, so classes and attributes can be renamed freely.
A change to the file's words, or to what they mean, is a new format with a migration from this one.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdbc_cli.nn.dense import Dense
from wdbc_cli.nn.network import Ensemble
from wdbc_cli.study.learners.additive import Additive
from wdbc_cli.study.learners.blend import Blend
from wdbc_cli.study.learners.encoding import Encoder
from wdbc_cli.study.learners.network import NetworkPredictor
from wdbc_cli.study.learners.scaling import Scaling
from wdbc_cli.study.learners.trees import Forest
from wdbc_cli.study.panels.panel_model import PanelModel
from wdbc_cli.study.panels.protocol import Protocol, Step
from wdbc_cli.tables.dataset import Column, Layout, Measurement, Setup


@dataclass(frozen=True)
class Part:
    kind: str  # Its name in the file
    type: type
    keys: dict[str, str]  # Each key in the file, and the attribute that it holds
    unstored: tuple[str, ...] = ()  # Attributes that matter only in training


PARTS = (
    Part(
        "model",
        PanelModel,
        {
            "name": "name",
            "origin": "origin",
            "study table": "layout",
            "columns": "columns",
            "measurements": "measurements",
            "set-ups": "setups",
            "rule": "protocol",
            "waits for blanks": "stepwise",
            "rule in from": "rule_in",
            "study prevalence": "prevalence",
        },
    ),
    Part(
        "table",
        Layout,
        {
            "target column": "target",
            "disease values": "positive",
            "other values": "negative",
            "disease name": "positive_name",
            "other name": "negative_name",
            "id column": "id",
            "patient column": "group",
            "all columns": "header",
            "missing codes": "missing",
            "wisconsin": "is_wdbc",
            "rescaled": "is_rescaled",
            "other labels left out": "leaves_others_out",
            "patient pattern": "group_pattern",
            "recoded values": "recode",
            "units": "units",
            "file settings": "file",
        },
    ),
    Part("column", Column, {"name": "name", "levels": "levels"}),
    Part("measurement", Measurement, {"name": "name", "gives": "columns", "price": "cost"}),
    Part("set-up", Setup, {"name": "name", "needed by": "measurements", "price": "cost"}),
    Part("sequence", Protocol, {"steps": "steps"}),
    Part("step", Step, {"risk": "predictor", "negative below": "low", "positive from": "high"}),
    Part(
        "blend",
        Blend,
        {
            "reads": "columns",
            "inputs": "scaling",
            "curves": "additive",
            "trees": "forest",
            "tree weight": "forest_weight",
        },
    ),
    Part(
        "scaled inputs",
        Scaling,
        {
            "reads": "columns",
            "level counts": "levels",
            "least": "low",
            "most": "high",
            "log origin": "origin",
            "centre": "mean",
            "scale": "sd",
        },
    ),
    Part(
        "curves",
        Additive,
        {"constant": "intercept", "of inputs": "features", "terms": "coefficients", "bends at": "knots"},
    ),
    Part(
        "trees",
        Forest,
        {
            "first nodes": "roots",
            "split input": "features",
            "split at": "thresholds",
            "next nodes": "children",
            "leaf risk": "risks",
        },
    ),
    Part("network", NetworkPredictor, {"inputs": "encoder", "output": "head", "expansion": "expander"}),
    Part(
        "standardised inputs",
        Encoder,
        {
            "reads": "columns",
            "level counts": "levels",
            "take log": "logged",
            "gap value": "fill",
            "least": "low",
            "most": "high",
            "centre": "mean",
            "scale": "sd",
            "whitening": "whitener",
            "whitened limit": "bound",
        },
    ),
    Part("perceptrons", Ensemble, {"layers": "layers", "weights": "weights"}),
    Part("layer", Dense, {"width": "units", "function": "activation"}, unstored=("l1", "l2", "init")),
)


def describe(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """As strict JSON. Each array is added to `arrays`, and stands in the description by its name there."""
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = value
        return {"array": name}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | list):
        return [describe(item, arrays) for item in value]
    if isinstance(value, dict):
        return {"settings": value}
    for part in PARTS:
        if isinstance(value, part.type):
            held = {key: describe(getattr(value, attribute), arrays) for key, attribute in part.keys.items()}
            return {"kind": part.kind, **held}
    raise TypeError(f"The model file has no place for a {type(value).__name__}")


def build(node: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """The inverse of `describe`. Only the types in PARTS are ever built, so a file cannot run code."""
    match node:
        case list():
            return tuple(build(item, arrays) for item in node)
        case {"kind": kind}:
            part = {each.kind: each for each in PARTS}[kind]
            return part.type(**{attribute: build(node[key], arrays) for key, attribute in part.keys.items()})
        case {"array": name}:
            return arrays[name]
        case {"number": text}:
            return float(text)
        case {"settings": settings}:
            return settings
    return node
