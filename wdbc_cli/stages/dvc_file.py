"""The `dvc.yaml` that tells DVC what the stages read and write, and what wdbc must know when DVC runs it."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from wdbc_cli.errors import InputError
from wdbc_cli.params import Params
from wdbc_cli.params_file import as_path, given_keys
from wdbc_cli.stages.call import PARAMS
from wdbc_cli.stages.graph import STAGES, Stage, overlap, study_stages
from wdbc_cli.yaml_text import parse_file

DVC_YAML = "dvc.yaml"
TABLE = "${data.path}"
Tree = dict[str, Any]


def pipeline(written: Params, *, has_cheap: bool, code: Sequence[str] = ()) -> Tree:
    """For a `params.yaml` as `read_params` gives it. `code` names the source, where the project holds it."""
    study = study_stages(papers=written.papers and has_cheap, cohorts=bool(written.validate.cohorts))
    names = [stage.name for stage in study]
    stages = {}
    for stage in (*study, STAGES["report"]):
        earlier = [_folder(name) for name in stage.reads if name in names]
        entry = {
            "cmd": f"wdbc {stage.name}",
            "deps": [*code, *earlier, *_file_deps(stage, written)],
            "params": _tracked_keys(stage, given_keys(written)),
            # Otherwise DVC deletes the last results before it knows that there will be new ones.
            "outs": [{_folder(stage.name): {"persist": True}}],
        }
        stages[stage.name] = {field: value for field, value in entry.items() if value}
    return {
        "stages": stages,
        "metrics": [f"{_folder(name)}/metrics.json" for name in names],
        "plots": [f"{_folder(name)}/figures" for name in names],
    }


def as_text(tree: Tree) -> str:
    return yaml.safe_dump(tree, sort_keys=False, allow_unicode=True)


def _folder(stage: str) -> str:
    return f"artifacts/{stage}"


def _file_deps(stage: Stage, written: Params) -> Iterator[str]:
    data = written.data
    if stage.name == "preprocess" and data.path:
        # Taken from params.yaml, the table follows an edit there. DVC knows neither "~" nor backslashes, though.
        yield TABLE if as_path(data.path) == Path(data.path) else _literal(data.path)
    if stage.name == "preprocess" and data.prices:
        yield _literal(data.prices)
    if stage.name == "validate":
        yield from dict.fromkeys(map(_literal, written.validate.cohorts.values()))


def _literal(path: str) -> str:
    return as_path(path).as_posix().replace("${", "\\${")


def _tracked_keys(stage: Stage, given: Collection[str]) -> list[Any]:
    if stage.name == "report":
        # The whole file: any edit then runs one command, which can say if this pipeline no longer fits.
        return [{PARAMS: None}]
    # DVC fails on a key that the file leaves out.
    return [key for key in stage.keys if any(overlap(key, each) for each in given)]


def _items(tree: Any, field: str) -> list[Any]:
    value = tree.get(field) if isinstance(tree, dict) else None
    return value if isinstance(value, list) else []


def read_pipeline(folder: Path) -> Tree:
    """Empty if there is no `dvc.yaml`."""
    file = folder / DVC_YAML
    if not file.is_file():
        return {}
    parse_file(file)  # Names any fault, and keeps to the limits; but DVC's values have YAML's own types
    tree = yaml.safe_load(file.read_bytes()) or {}
    if not isinstance(tree, dict) or not isinstance(tree.get("stages", {}), dict):
        raise InputError(f'{DVC_YAML} is not a DVC pipeline. Mend it, or delete it and run "wdbc init --update".')
    return tree


def _own_stages(tree: Tree) -> Tree:
    """Those that run the stage of their own name, whatever options the user has added."""
    entries = {name: entry for name, entry in tree.get("stages", {}).items() if isinstance(entry, dict)}
    return {
        name: entry for name, entry in entries.items() if name in STAGES and f"wdbc {name}" in str(entry.get("cmd"))
    }


def updated(old: Tree, wanted: Tree, folder: Path) -> Tree:
    """`wanted`, with all that the user added to `old`: stages, options, dependencies, metrics and plots."""
    own = _own_stages(old)
    dropped = [name for name in own if name not in wanted["stages"] and name != "reproduce"]
    stages = {name: _updated_stage(own.get(name, {}), entry, folder) for name, entry in wanted["stages"].items()}
    theirs = {name: entry for name, entry in old.get("stages", {}).items() if name not in dropped}
    stages |= {name: entry for name, entry in theirs.items() if name not in stages or name not in own}
    tree = old | {"stages": stages}
    gone = tuple(f"{_folder(name)}/" for name in dropped)
    for field in ("metrics", "plots"):
        added = [item for item in _items(old, field) if item not in wanted[field] and not str(item).startswith(gone)]
        tree[field] = [*wanted[field], *added]
    return tree


def _updated_stage(old: Tree, wanted: Tree, folder: Path) -> Tree:
    ours = {*map(_folder, STAGES), *wanted.get("deps", [])}
    deps = [dep for dep in _items(old, "deps") if dep not in ours and (folder / str(dep)).exists()]
    other_files = [item for item in _items(old, "params") if isinstance(item, dict) and PARAMS not in item]
    lists = {"deps": [*deps, *wanted.get("deps", [])], "params": [*wanted.get("params", []), *other_files]}
    return {field: value for field, value in (wanted | old | lists).items() if value != []}


def is_outdated(old: Tree, wanted: Tree) -> bool:
    """Whether a pipeline that `wdbc init` began has other stages than it should, or misses something that they read."""
    own = {name: entry for name, entry in _own_stages(old).items() if name != "reproduce"}
    if "preprocess" not in own:
        return False
    if own.keys() != wanted["stages"].keys():
        return True
    if TABLE in _items(own["preprocess"], "deps") and TABLE not in _items(wanted["stages"]["preprocess"], "deps"):
        return True
    return any(
        item not in _items(own[name], field)
        for name, entry in wanted["stages"].items()
        for field in ("deps", "params")
        for item in _items(entry, field)
    )


@dataclass(frozen=True)
class DvcRun:
    """The stage of a pipeline that DVC is running. When it ends, DVC records that stage's outputs and no others."""

    others: frozenset[Path]  # The outputs of the pipeline's other stages

    @classmethod
    def current(cls) -> "DvcRun | None":
        address = os.environ.get("DVC_STAGE")  # "name", or "folder/dvc.yaml:name"
        if not address:
            return None
        stages = read_pipeline(Path()).get("stages", {})
        others = [entry for name, entry in stages.items() if name != address.rpartition(":")[2]]
        outs = [out for entry in others for out in _items(entry, "outs")]
        paths = [path for out in outs for path in (out if isinstance(out, dict) else [out])]
        return cls(frozenset(Path(str(path)).resolve() for path in paths))

    def may_write(self, folder: Path) -> bool:
        return folder.resolve() not in self.others
