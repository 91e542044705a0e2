"""The stages, what each reads, and which of them make up a study."""

from dataclasses import dataclass

from wdbc_cli.errors import InputError, suggestion
from wdbc_cli.params import EvaluationParams, Params


def overlap(one: str, other: str) -> bool:
    """Whether two dotted keys are equal, or one is a section that holds the other."""
    return f"{one}.".startswith(f"{other}.") or other.startswith(f"{one}.")


@dataclass(frozen=True)
class Stage:
    name: str
    reads: tuple[str, ...]  # Earlier stages
    keys: tuple[str, ...]  # Parameters, or whole sections of them
    of_papers: bool = False

    def owns(self, key: str) -> bool:
        """Whether a flag for this dotted key is recorded with the stage."""
        if key == "papers":  # It changes no stage, and holds for the whole study
            return self.name == "preprocess"
        return any(overlap(key, own) for own in self.keys)

    def needs(self, params: Params) -> list["Stage"]:
        """Those of `reads` that these parameters make it open."""
        spared = {
            ("oof-expand", "tune"): params.oof_expand.network == "paper",
            ("benchmark", "oof-expand"): params.benchmark.features != "expanded",
        }
        return [STAGES[name] for name in self.reads if not spared.get((self.name, name))]


_TRAINING = ("seed", "evaluation.adapt")
_FOLDS = ("evaluation.folds", "evaluation.repeats")
_EVALUATION = tuple(key for name in EvaluationParams.model_fields if (key := f"evaluation.{name}") not in _FOLDS)
_AIMS = ("evaluation.margin", "evaluation.sensitivity", "evaluation.threshold")
_REFERENCE = ("panel.learner", "panel.folds")
_STUDY = (
    Stage("preprocess", (), (*_TRAINING, "data", *_FOLDS)),
    Stage("panel", ("preprocess",), ("seed", *_EVALUATION, "panel")),
    Stage("validate", ("preprocess", "panel"), ("validate",)),
    Stage("tune", ("preprocess",), (*_TRAINING, "tune"), of_papers=True),
    Stage("oof-expand", ("preprocess", "tune"), (*_TRAINING, "oof_expand"), of_papers=True),
    Stage("compare-ols", ("preprocess", "oof-expand"), (), of_papers=True),
    Stage("classify", ("preprocess", "oof-expand"), (*_TRAINING, *_AIMS, *_REFERENCE, "classify"), of_papers=True),
    Stage("benchmark", ("preprocess", "oof-expand"), (*_TRAINING, "benchmark"), of_papers=True),
)
_REPORT = Stage("report", tuple(stage.name for stage in _STUDY), ("report",))
_REPRODUCE = Stage("reproduce", ("preprocess",), ("seed", "benchmark", "reproduce"), of_papers=True)
STAGES = {stage.name: stage for stage in (*_STUDY, _REPORT, _REPRODUCE)}


def stage_named(name: str) -> Stage:
    if name not in STAGES:
        hint = suggestion(str(name), STAGES) or f" The stages are {', '.join(STAGES)}."
        raise InputError(f'There is no stage "{name}".{hint}')
    return STAGES[name]


def study_stages(*, papers: bool, cohorts: bool) -> list[Stage]:
    """The stages that come before the report, with the answer first."""
    return [stage for stage in _STUDY if (papers or not stage.of_papers) and (cohorts or stage.name != "validate")]
