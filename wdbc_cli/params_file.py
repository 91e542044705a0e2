"""Reading `params.yaml`, overriding its keys, and writing it with comments."""

import os
from collections.abc import Callable, Iterator, Mapping, Set
from copy import deepcopy
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from wdbc_cli.errors import InputError
from wdbc_cli.params import Params, Section
from wdbc_cli.params_faults import broken_rules, excesses
from wdbc_cli.yaml_text import MOST_DEPTH, as_yaml, parse, parse_file

FILE_KEYS = ("data.path", "data.prices")
MOST_FAULTS = 12


def parse_assignment(assignment: str) -> tuple[str, Any]:
    """`--set KEY=VALUE`. The value is text, unless it is null or is written as a YAML list or mapping."""
    key, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals or not key:
        raise InputError(f'--set takes KEY=VALUE, such as tune.epochs=200, not "{assignment}".')
    return key, parse(value, f"--set {key}") if value in ("", "null") or value[0] in "[{" else value


def read_params(file: Path) -> Params:
    if not file.is_file():
        raise InputError(f'There is no parameter file "{file}". Start one with "wdbc init".')
    return validate(parse_file(file) or {}, file.name)


def given_keys(params: Params) -> set[str]:
    """The dotted keys that were set in the file that `read_params` read."""
    sections = {key for key, value, _ in params.walk() if isinstance(value, Section)}
    return {key for key, _ in leaves(params.model_dump(exclude_unset=True))} - sections


def value_at(tree: Mapping[str, Any], key: str) -> Any:
    return reduce(lambda branch, name: branch[name], key.split("."), tree)


def with_files(tree: Mapping[str, Any], change: Callable[[str], str], prefix: str = "") -> dict[str, Any]:
    """With `change` applied to each value that names a file. The tree's keys may be dotted."""
    changed = dict(tree)
    for name, value in tree.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict):
            changed[name] = with_files(value, change, f"{key}.")
        elif value and isinstance(value, str) and (key in FILE_KEYS or key.startswith("validate.cohorts.")):
            changed[name] = change(value)
    return changed


def as_path(text: str) -> Path:
    """A path as users write it in a file, on any system. Unlike `Path.expanduser`, this lets "~$labs.xlsx" be."""
    return Path(os.path.expanduser(text.replace("\\", "/")))  # noqa: PTH111


def plain_flags(flags: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON can record them, with each file's path made absolute."""
    return with_files(_plain(flags), lambda path: str(as_path(path).absolute()))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's and pandas' values
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, Set):
        return sorted(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def leaves(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def load_params(
    file: Path | None, overrides: Mapping[str, Any], read: Callable[[Path], Params] = read_params
) -> Params:
    """The defaults, under the file's keys, under the overrides. The paths in a file are taken from its folder."""
    if file is None:
        return overridden(Params(), overrides)
    tree = with_files(read(file).model_dump(), lambda path: str(file.parent / as_path(path)))
    return overridden(Params.model_validate(tree), overrides)


def overridden(params: Params, overrides: Mapping[str, Any]) -> Params:
    tree = params.model_dump()
    for key, value in overrides.items():
        *sections, last = key.split(".", MOST_DEPTH)
        branch = tree
        for section in sections:
            if not isinstance(branch.get(section), dict):
                branch[section] = {}
            branch = branch[section]
        branch[last] = deepcopy(value)
    return validate(tree, "Options")


def validate(tree: Any, source: str) -> Params:
    if not isinstance(tree, dict):
        raise InputError(f'{source} must hold keys and values, such as "seed: 0".')
    # At the top, an empty value of any kind stands for the default.
    tree = {key: value for key, value in tree.items() if value is not None or key not in Params.model_fields}
    try:
        params = Params.model_validate(tree)
        faults = list(excesses(params))
    except ValidationError as error:
        faults = broken_rules(error)
    if faults:
        rest = [f"{len(faults) - MOST_FAULTS:,} more keys are at fault."] if len(faults) > MOST_FAULTS else []
        raise InputError("\n".join(f"{source}: {fault}" for fault in (*faults[:MOST_FAULTS], *rest)))
    return params


def commented(params: Params) -> str:
    """The text of a `params.yaml` that has every key."""
    lines = ["# Every parameter of wdbc. A key that is left out takes its default; DVC sees only those here."]
    for key, value, meaning in params.walk():
        *sections, name = key.split(".")
        indent = "  " * len(sections)
        if isinstance(value, Section):
            lines += [*([] if sections else [""]), f"{indent}# {meaning}", f"{indent}{name}:"]
        else:
            lines.append(f"{indent}{name}: {as_yaml(value)}".ljust(34) + f"  # {meaning}")
    return "\n".join(lines) + "\n"
