"""The migration from format 1, which release 0.1 wrote: its description, said again in the words of format 2.

Format 1 held one or two networks under the class and field names of that release. It knew no prices or prevalence.
"""

from typing import Any

UNKNOWN_PRICE = {"number": "nan"}
TABLE_KEYS = {
    "target": "target column",
    "positive": "disease values",
    "negative": "other values",
    "positive_name": "disease name",
    "negative_name": "other name",
    "id": "id column",
    "group": "patient column",
    "header": "all columns",
    "is_wdbc": "wisconsin",
}
INPUT_KEYS = {
    "columns": "reads",
    "levels": "level counts",
    "logged": "take log",
    "fill": "gap value",
    "low": "least",
    "high": "most",
    "mean": "centre",
    "sd": "scale",
    "whitener": "whitening",
    "bound": "whitened limit",
}


def migrate(content: Any) -> dict[str, Any]:
    old = unwrapped(content)
    policy = old["policy"]
    steps = [step(old["first"], policy["low"], policy["high"])]
    if old["full"]:
        steps.append(step(old["full"], policy["threshold"], policy["threshold"]))
    name, _, origin = old["name"].partition(", ")
    return {
        "kind": "model",
        "name": name,
        "origin": origin,
        "study table": table(old["layout"]),
        "columns": [{"kind": "column", **column} for column in old["columns"]],
        "measurements": [
            {"kind": "measurement", "name": column["name"], "gives": [index], "price": UNKNOWN_PRICE}
            for index, column in enumerate(old["columns"])
        ],
        "set-ups": [],
        "rule": {"kind": "sequence", "steps": steps},
        "waits for blanks": len(steps) > 1,
        "rule in from": None,
        "study prevalence": None,
    }


def unwrapped(node: Any) -> Any:
    """Without the wrappers that format 1 put around each object and value."""
    match node:
        case list():
            return [unwrapped(item) for item in node]
        case {"fields": fields}:
            return {name: unwrapped(field) for name, field in fields.items()}
        case {"value": value}:
            return value
    return node


def table(layout: dict[str, Any]) -> dict[str, Any]:
    renamed = {new: layout[old] for old, new in TABLE_KEYS.items()}
    unknown = {"rescaled": False, "other labels left out": False, "patient pattern": None}
    empty: dict[str, Any] = {key: {"settings": {}} for key in ("recoded values", "units", "file settings")}
    return {"kind": "table", **renamed, **unknown, **empty, "missing codes": {"settings": layout["missing"]}}


def step(scorer: dict[str, Any], low: float, high: float) -> dict[str, Any]:
    inputs = {new: scorer["encoder"][old] for old, new in INPUT_KEYS.items()}
    network = {
        "kind": "network",
        "inputs": {"kind": "standardised inputs", **inputs},
        "output": perceptrons(scorer["head"]),
        "expansion": scorer["expander"] and perceptrons(scorer["expander"]),
    }
    return {"kind": "step", "risk": network, "negative below": low, "positive from": high}


def perceptrons(ensemble: dict[str, Any]) -> dict[str, Any]:
    layers = [{"kind": "layer", "width": each["units"], "function": each["activation"]} for each in ensemble["layers"]]
    return {"kind": "perceptrons", "layers": layers, "weights": ensemble["weights"]}
