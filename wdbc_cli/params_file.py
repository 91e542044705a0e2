"""Reading `params.yaml`, overriding its keys, and writing it with comments."""

import os
from collections.abc import Callable, Iterator, Mapping, Set
from copy import deepcopy
from functools import reduce
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from wdbc_cli.errors import InputError, suggestion
from wdbc_cli.params import Params, Section

FILE_KEYS = ("data.path", "data.prices")
RULES = {
    "greater_than_equal": "use {ge:g} or more",
    "greater_than": "use more than {gt:g}",
    "less_than": "use less than {lt:g}",
    "less_than_equal": "use {le:g} or less",
    "literal_error": "use {expected}",
    "int_parsing": "use a whole number",
    "int_type": "use a whole number",
    "float_parsing": "use a number, such as 0.05",
    "float_type": "use a number",
    "bool_parsing": "use true or false",
    "string_type": "use one word or name",
    "too_short": "give at least one value",
    "model_type": "it is a section, so give keys under it",
}


class TextLoader(yaml.SafeLoader):
    """Leaves each value as typed, for the schema to convert. YAML's own guesses make `no` false and `007` seven."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in rules if tag.endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse(text: bytes | str, source: str) -> Any:
    try:
        return yaml.load(text, TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{source}{line}: {error.problem}. Mend the YAML there; it is indented with spaces.") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{source} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from None


def parse_assignment(assignment: str) -> tuple[str, Any]:
    """`--set KEY=VALUE`. The value is text, unless it is null or is written as a YAML list or mapping."""
    key, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals or not key:
        raise InputError(f'--set takes KEY=VALUE, such as tune.epochs=200, not "{assignment}".')
    return key, parse(value, f"--set {key}") if value in ("", "null") or value[0] in "[{" else value


def read_params(file: Path) -> Params:
    if not file.is_file():
        raise InputError(f'There is no parameter file "{file}". Start one with "wdbc init".')
    text = file.read_bytes().replace("\N{NO-BREAK SPACE}".encode(), b" ")  # Text copied from a web page has these
    return validate(parse(text, file.name) or {}, file.name)


def given_keys(params: Params) -> set[str]:
    """The dotted keys that were set in the file that `read_params` read."""
    sections = {key for key, value, _ in walk(params) if isinstance(value, Section)}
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
        *sections, last = key.split(".")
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
    # A section whose keys are all commented out is null in YAML.
    tree = {key: value for key, value in tree.items() if value is not None or key not in Params.model_fields}
    try:
        return Params.model_validate(tree)
    except ValidationError as error:
        raise InputError("\n".join(f"{source}: {explain(each)}" for each in error.errors())) from None


def explain(error: ErrorDetails) -> str:
    key = ".".join(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "extra_forbidden":
        known = [name for name, *_ in walk(Params())]
        misplaced = [name for name in known if name.split(".")[-1] == error["loc"][-1]]
        return f"{key} is not a parameter.{suggestion(key, misplaced) or suggestion(key, known)}"
    if error["type"] == "missing":
        return f"{key} is missing."
    rule = RULES[error["type"]].format(**error.get("ctx", {})) if error["type"] in RULES else error["msg"].lower()
    return f"{key} is {as_typed(error['input'])}; {rule}."


def walk(section: Section, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each dotted key, with its value and meaning. A section comes before its keys."""
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, Section):
            yield prefix + name, value, type(value).__doc__ or ""
            yield from walk(value, f"{prefix}{name}.")
        else:
            yield prefix + name, section.model_dump(include={name})[name], field.description or ""


class LineDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        """Double quotes write a line break as an escape; the other styles would break the line."""
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')


def as_yaml(value: Any) -> str:
    """On one line. A no-break space is escaped, since `read_params` takes a bare one for a space."""
    look: dict[str, Any] = {"default_flow_style": True, "width": 10**9, "allow_unicode": True, "sort_keys": False}
    return yaml.dump([value], Dumper=LineDumper, **look)[1:-2].replace("\N{NO-BREAK SPACE}", "\\_")


def as_typed(value: Any) -> str:
    return value if isinstance(value, str) and value else as_yaml(value)


def commented(params: Params) -> str:
    """The text of a `params.yaml` that has every key."""
    lines = ["# Every parameter of wdbc. A key that is left out takes its default; DVC sees only those here."]
    for key, value, meaning in walk(params):
        *sections, name = key.split(".")
        indent = "  " * len(sections)
        if isinstance(value, Section):
            lines += [*([] if sections else [""]), f"{indent}# {meaning}", f"{indent}{name}:"]
        else:
            lines.append(f"{indent}{name}: {as_yaml(value)}".ljust(34) + f"  # {meaning}")
    return "\n".join(lines) + "\n"
