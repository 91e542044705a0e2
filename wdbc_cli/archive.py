"""Dataclasses in an `.npz` file, with no pickle. The array "description" holds JSON that names all the others."""

import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np


def write(path: Path, root: Any, **header: Any) -> None:
    """`root` is made of dataclasses, tuples, arrays and JSON values."""
    arrays: dict[str, Any] = {}

    def describe(value: Any, name: str) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name] = value.astype(str) if value.dtype.kind in "OT" else value
            return {"array": name}
        if is_dataclass(value):
            parts = {f.name: describe(getattr(value, f.name), f"{name}.{f.name}") for f in fields(value)}
            return {"class": type(value).__name__, "fields": parts}
        if isinstance(value, tuple):
            return [describe(item, f"{name}.{index}") for index, item in enumerate(value)]
        return {"value": value}

    description = json.dumps({**header, "content": describe(root, path.stem)})
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, description=np.array(description), **arrays)


def header(path: Path) -> dict[str, Any]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return json.loads(arrays["description"].item())


def read(path: Path, classes: Iterable[type]) -> Any:
    """Only these classes are ever built, so a file cannot run code."""
    by_name = {each.__name__: each for each in classes}

    def build(node: Any) -> Any:
        if isinstance(node, list):
            return tuple(map(build, node))
        if "class" in node:
            return by_name[node["class"]](**{name: build(part) for name, part in node["fields"].items()})
        return arrays[node["array"]] if "array" in node else node["value"]

    with np.load(path, allow_pickle=False) as arrays:
        return build(header(path)["content"])
