"""The stages, what each reads, and the `dvc.yaml` that says the same to DVC."""

from dataclasses import dataclass

import yaml

from wdbc_cli.params import Params


@dataclass(frozen=True)
class Stage:
    name: str
    reads: tuple[str, ...]  # Earlier stages
    keys: tuple[str, ...]  # Parameters, or whole sections of them

    def owns(self, key: str) -> bool:
        """Whether setting this dotted key can change the stage."""
        return any(f"{key}.".startswith(f"{own}.") or own.startswith(f"{key}.") for own in self.keys)

    def needs(self, params: Params) -> list["Stage"]:
        """Those of `reads` that these parameters make it open."""
        spared = {
            ("oof-expand", "tune"): params.oof_expand.network == "paper",
            ("benchmark", "oof-expand"): params.benchmark.features != "expanded",
        }
        return [STAGES[name] for name in self.reads if not spared.get((self.name, name))]


_TRAINING = ("seed", "evaluation.adapt")
_AIMS = ("evaluation.margin", "evaluation.sensitivity", "evaluation.threshold")
_STUDY = (
    Stage("preprocess", (), (*_TRAINING, "data", "evaluation.folds", "evaluation.repeats")),
    Stage("tune", ("preprocess",), (*_TRAINING, "tune")),
    Stage("oof-expand", ("preprocess", "tune"), (*_TRAINING, "oof_expand")),
    Stage("compare-ols", ("preprocess", "oof-expand"), ()),
    Stage("classify", ("preprocess", "oof-expand"), (*_TRAINING, *_AIMS, "classify")),
    Stage("benchmark", ("preprocess", "oof-expand"), (*_TRAINING, "benchmark")),
    Stage("panel", ("preprocess", "classify"), (*_TRAINING, *_AIMS, "panel")),
)
PIPELINE = (*_STUDY, Stage("report", tuple(stage.name for stage in _STUDY), ("report",)))
STAGES = {
    stage.name: stage for stage in (*PIPELINE, Stage("reproduce", ("preprocess",), ("seed", "benchmark", "reproduce")))
}


def dvc_yaml(code: tuple[str, ...] = ()) -> str:
    """`code` names the source that the stages depend on, where the project holds it."""
    stages = {
        stage.name: {
            "cmd": f"wdbc {stage.name}",
            "deps": [*code, *([f"artifacts/{name}" for name in stage.reads] or ["${data.path}"])],
            **({"params": list(stage.keys)} if stage.keys else {}),
            # Otherwise DVC deletes the last results before it knows that there will be new ones.
            "outs": [{f"artifacts/{stage.name}": {"persist": True}}],
        }
        for stage in PIPELINE
    }
    metrics = [f"artifacts/{stage.name}/metrics.json" for stage in _STUDY]
    plots = [f"artifacts/{stage.name}/figures" for stage in _STUDY]
    return yaml.safe_dump({"stages": stages, "metrics": metrics, "plots": plots}, sort_keys=False)
