"""What one stage hands to the next: dataclasses in an `.npz` file, with no pickle.

The array "description" holds JSON that names all the others. It follows the code's own names, so only the version
that wrote a file can read it. Saved models have a stated format instead.
"""

import json
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
PACKAGE = "wdbc_cli."


def write(path: Path, root: Any) -> None:
    """`root` is made of dataclasses, tuples, lists, dicts, arrays and JSON values."""
    arrays: dict[str, Any] = {}
    names: dict[int, str] = {}  # An array that several parts share is stored once

    def describe(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            name = names.setdefault(id(value), str(len(names)))
            arrays[name] = value.astype(str) if value.dtype.kind in "OT" else value
            return {"array": name}
        if is_dataclass(value):
            parts = {each.name: describe(getattr(value, each.name)) for each in fields(value)}
            return {
                "module": type(value).__module__.removeprefix(PACKAGE),
                "class": type(value).__name__,
                "fields": parts,
            }
        if isinstance(value, tuple):
            return [describe(item) for item in value]
        if isinstance(value, list):
            return {"list": [describe(item) for item in value]}
        if isinstance(value, dict):
            return {"dict": [[describe(key), describe(item)] for key, item in value.items()]}
        return value.item() if isinstance(value, np.generic) else value

    description = np.bytes_(json.dumps(describe(root)))
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, description=description, **arrays)


def read(path: Path, kind: type[T]) -> T:
    """Only this package's dataclasses are ever built, so a file cannot run code of its own."""

    def build(node: Any) -> Any:
        match node:
            case list():
                return tuple(map(build, node))
            case {"array": name}:
                return arrays[name]
            case {"list": items}:
                return list(map(build, items))
            case {"dict": pairs}:
                return {build(key): build(item) for key, item in pairs}
            case {"module": module, "class": name, "fields": parts}:
                return dataclass_named(module, name)(**{key: build(part) for key, part in parts.items()})
        return node

    with np.load(path, allow_pickle=False) as arrays:
        content = build(json.loads(arrays["description"].item()))
    if not isinstance(content, kind):
        raise TypeError(f"{path} holds a {type(content).__name__}, not a {kind.__name__}")
    return content


@cache
def dataclass_named(module: str, name: str) -> Any:
    found = getattr(import_module(PACKAGE + module), name)
    if not is_dataclass(found):
        raise TypeError(f"{name} is not a dataclass")
    return found
