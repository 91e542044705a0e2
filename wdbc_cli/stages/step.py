"""A stage as one run needs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from json import dumps

from wdbc_cli import versions
from wdbc_cli.files import path_from
from wdbc_cli.params import Params
from wdbc_cli.params_file import overridden, value_at
from wdbc_cli.record import Record
from wdbc_cli.stages import freshness
from wdbc_cli.stages.call import Call, Settings
from wdbc_cli.stages.graph import Stage
from wdbc_cli.stages.guards import Unchanged


@dataclass(frozen=True)
class Step:
    stage: Stage
    call: Call  # With the flags that it inherits
    params: Params  # With the values that the earlier stages used, for the keys that are theirs
    record: Record  # What its folder must answer to
    earlier: tuple[str, ...]
    inputs: Unchanged


def plan_step(stage: Stage, call: Call, settings: Settings, *, earlier: Sequence[Step]) -> Step:
    params = as_used(settings.params(call), stage, earlier)
    unchanged = Unchanged(freshness.input_files(stage, params).values())
    inputs = {each.stage.name: each.record.fingerprint for each in earlier} | freshness.input_digests(stage, params)
    look = look_of(params)
    if stage.name == "report":  # It is all presentation, so there is nothing to keep when that changes
        inputs["look"] = look
    file = settings.file(call)
    is_home = file == settings.file(Call())
    record = Record(
        code=versions.method_digest(),
        settings=freshness.settings_of(stage.keys, params),
        inputs=inputs,
        flags={key: value for key, value in call.flags.items() if stage.owns(key)},
        params_file=str(file) if call.params_file else None,
        table=earlier[0].record.table if earlier else inputs["data"],
        home=path_from(call.out, file) if file and is_home else None,
        out=call.out.absolute().name,
        look=look,
    )
    return Step(stage, call, params, record, tuple(each.stage.name for each in earlier), unchanged)


def as_used(params: Params, stage: Stage, earlier: Sequence[Step]) -> Params:
    """Earlier stages may have inherited flags. Where two differ, the answer's value stands over the papers'."""
    theirs: dict[str, object] = {}
    for step in sorted(earlier, key=lambda step: not step.stage.of_papers):
        tree = step.params.model_dump()
        theirs |= {key: value_at(tree, key) for key in step.stage.keys if key not in stage.keys}
    return overridden(params, theirs)


def look_of(params: Params) -> str:
    """Equal wherever equal results are drawn alike."""
    names = params.data.model_dump(mode="json", include={"names"})
    return sha256(dumps([versions.presentation_digest(), names]).encode()).hexdigest()
