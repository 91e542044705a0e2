"""A result is a frozen dataclass whose attributes are the keys of its stage's `metrics.json`."""

import math
from dataclasses import fields, is_dataclass
from typing import Annotated, Any, TypeVar

import numpy as np

T = TypeVar("T")
# Marks an attribute that the report or Python may read, but that is left out of the JSON: a curve, a model, rows.
Detail = Annotated[T, "detail"]


def is_detail(annotation: Any) -> bool:
    return "detail" in getattr(annotation, "__metadata__", ())


def plain(value: Any) -> Any:
    """As strict JSON, which has null for a number that is undefined."""
    if is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in fields(value) if not is_detail(each.type)}
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
