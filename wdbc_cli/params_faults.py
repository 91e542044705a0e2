"""What is wrong with some parameters, in a line for each key: a broken rule of the schema, or work past a limit."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from wdbc_cli.params import MOST_LAYERS, Params, ScanParams, TuneParams
from wdbc_cli.yaml_text import as_typed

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
    "too_short": "give at least {min_length} value(s)",
    "too_long": "give at most {max_length} values",
    "dict_type": "give names and values, such as {{a: b}}",
    "model_type": "it is a section, so give keys under it",
}
MOST_SHOWN = 60  # Characters of a value
# By the last word of a key. Each is far above a real study, and stops a slip before it fills memory or the week.
MOST = {
    "repeats": 1_000,
    "seeds": 200,
    "folds": 10_000,
    "splits": 10_000,
    "epochs": 10_000_000,
    "exhaustive": 2_000_000,
    "cells": 2_048,
}
MOST_WEIGHTS = 20_000_000  # Between the hidden layers of one network
MOST_SEARCH_WEIGHTS = 100_000_000
MOST_CANDIDATES = 10_000


def broken_rules(error: ValidationError) -> list[str]:
    """One line for a key, however many of its values are wrong."""
    by_key: dict[str, ErrorDetails] = {}
    for each in error.errors(include_url=False):
        # Between the names stand places in lists, and the names that pydantic gives to the forms of a union.
        names = (part for part in each["loc"] if isinstance(part, str) and not _is_form(part, each))
        by_key.setdefault(".".join(names), each)
    return [_explain(key, each) for key, each in by_key.items()]


def _is_form(part: str, error: ErrorDetails) -> bool:
    return error["type"] != "extra_forbidden" and part.startswith(("literal[", "list[", "constrained-", "function-"))


def _explain(key: str, error: ErrorDetails) -> str:
    if error["type"] == "extra_forbidden":
        meant = meant_key(key)
        return f"{key} is not a parameter." + (f' Did you mean "{meant}"?' if meant else "")
    if error["type"] == "missing":
        return f"{key} is missing."
    rule = RULES[error["type"]].format(**error.get("ctx", {})) if error["type"] in RULES else error["msg"].lower()
    try:
        shown = as_typed(error["input"])
    except yaml.YAMLError:  # Some object given from Python
        shown = repr(error["input"])
    return f"{key} is {shown if len(shown) <= MOST_SHOWN else shown[:MOST_SHOWN] + '…'}; {rule}."


def meant_key(key: str) -> str | None:
    """A key in the wrong section, or with a slip of the fingers. A word that merely looks alike is another thing."""
    section, _, word = key.rpartition(".")
    known = [name for name, *_ in Params().walk()]
    neighbours = [name for name in known if name.rpartition(".")[0] == section]
    for names, slack in ((known, 0), (neighbours, 2), (known, 1)):
        words = {name.rpartition(".")[2] for name in names}
        alike = [each for each in sorted(words) if abs(len(each) - len(word)) <= slack]
        nearest = get_close_matches(word.lower().replace("-", "_"), alike, n=1, cutoff=0.8 if slack else 1)
        holders = [name for name in names if nearest and name.rpartition(".")[2] == nearest[0]]
        if holders:
            return get_close_matches(key, holders, n=1, cutoff=0)[0]
    return None


def excesses(params: Params) -> Iterator[str]:
    for key, value, _ in params.walk():
        word = key.replace("_", ".").rpartition(".")[2]
        if isinstance(value, int) and value > MOST.get(word, value):
            yield f"{key} is {value:,}; use {MOST[word]:,} or less."
        elif word == "hidden" and len(value) > MOST_LAYERS:
            yield f"{key} has {len(value):,} layers; use {MOST_LAYERS} or fewer."
        elif word == "hidden":
            yield from _large_network(key, value)
        elif isinstance(value, TuneParams | ScanParams):
            yield from _large_search(key, value)


def _weights(hidden: Sequence[int]) -> int:
    return sum(inputs * outputs for inputs, outputs in pairwise(hidden))


def _large_network(keys: str, hidden: Sequence[int]) -> Iterator[str]:
    if _weights(hidden) > MOST_WEIGHTS:
        yield (
            f"{keys} would make a network of {_weights(hidden):,} weights, and the limit is {MOST_WEIGHTS:,}. "
            "Use fewer or narrower layers."
        )


def _large_search(key: str, search: TuneParams | ScanParams) -> Iterator[str]:
    per_shape = len(search.l2)
    if isinstance(search, TuneParams):
        per_shape *= len(search.rates) * len(search.activations)
    candidates = per_shape * len(search.layers) * len(search.widths)
    if candidates > MOST_CANDIDATES:
        yield f"{key} has {candidates:,} candidates, and the limit is {MOST_CANDIDATES:,}. Shorten its lists."
        return
    shapes = [[width] * depth for depth in search.layers for width in search.widths]
    weights = per_shape * sum(map(_weights, shapes))
    if large := list(_large_network(f"{key}.layers and {key}.widths", max(shapes, key=_weights))):
        yield from large
    elif weights > MOST_SEARCH_WEIGHTS:
        yield (
            f"The candidates of {key} have {weights:,} weights in all, and the limit is {MOST_SEARCH_WEIGHTS:,}. "
            "Use fewer or smaller ones."
        )
