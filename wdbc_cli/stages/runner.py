"""Running stages, after any earlier one that is missing or stale."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path

from wdbc_cli import versions, workers
from wdbc_cli.errors import InputError
from wdbc_cli.files import path_from
from wdbc_cli.params import Params
from wdbc_cli.params_file import overridden, value_at
from wdbc_cli.report.results import Results
from wdbc_cli.report.sentences import data_messages
from wdbc_cli.stages import drawing, dvc_file, freshness, guards, store
from wdbc_cli.stages.call import PARAMS, Call, Settings, default_file
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.graph import STAGES, Stage, stage_named, study_stages
from wdbc_cli.stages.record import Record, digests, read_record, write_record
from wdbc_cli.stages.store import Say, quiet
from wdbc_cli.yaml_text import as_typed

__all__ = ["Call", "run_stages", "run_study"]
PREPROCESS, VALIDATE, REPORT = STAGES["preprocess"], STAGES["validate"], STAGES["report"]
UPDATE = 'Run "wdbc init --update"'


def run_stages(
    names: Sequence[str],
    call: Call | None = None,
    say: Say = quiet,
    tracker: workers.Tracker = workers.untracked,
    force: bool = True,
) -> Results:
    """Run the named stages with this call's settings alone. Without `force`, one that is up to date is passed over."""
    stages = [stage_named(name) for name in ([names] if isinstance(names, str) else names)]
    runner = Runner(call or Call(), named=stages, say=say, force=force)
    return runner.run(stages, tracker)


def run_study(
    call: Call | None = None,
    *,
    say: Say = quiet,
    tracker: workers.Tracker = workers.untracked,
    force: bool = False,
    answered: Callable[[Results], None] = lambda results: None,
) -> Results:
    """Run every stage of the study with this call's settings alone. `answered` is called as soon as `panel` is done."""
    runner = Runner(call or Call(), named=list(STAGES.values()), say=say, force=force, answered=answered)
    return runner.run([REPORT], tracker)


@dataclass(frozen=True)
class Step:
    """A stage as this run needs it."""

    stage: Stage
    call: Call  # With the flags that it inherits
    params: Params  # With the values that the earlier stages used, for the keys that are theirs
    record: Record  # What its folder must answer to
    earlier: tuple[str, ...]
    inputs: guards.Unchanged


@dataclass
class Runner:
    call: Call
    named: Sequence[Stage]
    say: Say
    force: bool
    answered: Callable[[Results], None] = lambda results: None
    done: dict[str, Step] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.out = self.call.out
        self.dvc = dvc_file.DvcRun.current()
        self.has_cheap = False
        self.pipeline_is_outdated = False

    def run(self, stages: Sequence[Stage], tracker: workers.Tracker) -> Results:
        freshness.recover_study(self.out)
        self.settings = Settings(self.call, default_file(self.call))
        self.settings.params(self.call)  # Any fault in them is reported before a folder is made
        if not self.call.params_file and self.settings.default and not Path(PARAMS).exists():
            self.say(f'Using "{self.settings.default}", the parameters of the study in "{self.out}".')
        self.out.mkdir(parents=True, exist_ok=True)
        with store.locked(self.out, self.say), workers.using(self.call.jobs, self.call.scheduler, tracker):
            self.tidy()
            steps = [self.ensure(stage) for stage in stages]
        current = tuple(name for name in STAGES if name in self.done and name != REPORT.name)
        return Results(self.out, params=steps[-1].params if steps else Params(), stages=current)

    def tidy(self) -> None:
        for folder in (self.out / name for name in STAGES):
            store.recover(folder, self.say)
            if not self.dvc and read_record(folder) and store.is_writable(folder):
                store.hide_from_git(folder)  # Version 0.1 did not

    def ensure(self, stage: Stage) -> Step:
        if stage.name not in self.done:
            old = read_record(self.out / stage.name)
            step = self.plan(stage, self.call if stage in self.named else self.settings.inheriting(old))
            self.bring_up_to_date(step, old)
            self.done[stage.name] = step
            if stage is PREPROCESS:
                self.describe_study(step)
            elif stage.name == "panel":
                self.answered(self.results(step))
        return self.done[stage.name]

    def plan(self, stage: Stage, call: Call) -> Step:
        own = self.settings.params(call)
        files = freshness.input_files(stage, own).values()
        guards.require_outside_results(files, self.out)
        if stage is VALIDATE:
            guards.require_cohorts(own)
        earlier = [self.ensure(each) for each in self.needs(stage, own)]
        params = as_used(own, stage, earlier)

        unchanged = guards.Unchanged(files)
        inputs = {each.stage.name: each.record.fingerprint for each in earlier} | freshness.input_digests(stage, own)
        look = drawing.look_of(params)
        if stage is REPORT:
            inputs["look"] = look
        file = self.settings.file(call)
        is_home = file is not None and file == self.settings.file(Call())
        record = Record(
            code=versions.method_digest(),
            settings=freshness.settings_of(stage.keys, own),
            inputs=inputs,
            flags={key: value for key, value in call.flags.items() if stage.owns(key)},
            params_file=str(file) if call.params_file else None,
            table=earlier[0].record.table if earlier else inputs["data"],
            home=path_from(self.out, file) if file and is_home else None,
            out=self.out.absolute().name,
            look=look,
        )
        return Step(stage, call, params, record, tuple(each.stage.name for each in earlier), unchanged)

    def needs(self, stage: Stage, params: Params) -> list[Stage]:
        if stage is PREPROCESS:
            return []
        wants_papers = self.ensure(PREPROCESS).params.papers
        if stage.of_papers and not self.has_cheap:
            raise InputError(
                f"{stage.name} is one of the papers' stages, which start from a cheap panel. "
                f"Name one with data.cheap in {PARAMS}, or with --set data.cheap=COLUMNS."
            )
        if stage is not REPORT:
            return stage.needs(params)
        if wants_papers and not self.has_cheap:
            self.say("There is no cheap panel (data.cheap), so the papers' stages are left out.")
        if VALIDATE not in self.named and not self.dvc:  # `wdbc validate FILE` adds its cohort to the next report
            params = self.settings.params(self.settings.inheriting(read_record(self.out / VALIDATE.name)))
        if params.validate.cohorts:
            guards.require_cohorts(params)
        return study_stages(papers=wants_papers and self.has_cheap, cohorts=bool(params.validate.cohorts))

    def bring_up_to_date(self, step: Step, old: Record | None) -> None:
        name, new = step.stage.name, step.record
        is_named = step.stage in self.named
        reason = freshness.staleness(old, new, self.out / name)
        # DVC runs a command whenever any file before it has changed, be it only a figure.
        is_forced = is_named and self.force and not (self.dvc and old and old.versions == versions.installed())
        if reason or is_forced or old is None:
            if step.stage is PREPROCESS:
                guards.require_own_table(new, step.call, self.settings, alone=self.named == [PREPROCESS])
            self.require_recordable(name, reason)
            self.say(f"Running {name}." if is_named else f"Running {name} first: {reason}.{self.kept(new)}")
            self.build(step)
            return
        current = replace(new, notes=old.notes, versions=old.versions, files=old.files)
        if old.look != new.look:
            self.require_recordable(name, "its figures are out of date")
            self.say(f"Redrawing the figures of {name}.{self.kept(new)}")
            self.redraw(step, current)
            return
        if is_named and current != old and self.may_write(name):  # The same results, asked for in another way
            write_record(self.out / name, current)
        if is_named or self.kept(new):
            self.say(f"{name} is up to date.{self.kept(new)}")

    def may_write(self, stage: str) -> bool:
        return self.dvc is None or self.dvc.may_write(self.out / stage)

    def require_recordable(self, stage: str, reason: str | None) -> None:
        if not self.may_write(stage):
            mend = f'{UPDATE}, then "dvc repro --force"' if self.pipeline_is_outdated else 'Run "dvc repro --force"'
            raise InputError(
                f"DVC passed over {stage}, but {reason}. Made here, its new results would not be recorded. "
                f"{mend}, which trains only what is stale."
            )

    def kept(self, record: Record) -> str:
        inherited = {key: value for key, value in record.flags.items() if key not in self.call.flags}
        options = [f"--set {key}={as_typed(value)}" for key, value in inherited.items()]
        if record.params_file and not self.call.params_file:
            options.insert(0, f"--params {record.params_file}")
        return f" It keeps {' '.join(options)}" if options else ""

    def results(self, step: Step, unfinished: Path | None = None) -> Results:
        name = step.stage.name
        stages = step.earlier if step.stage is REPORT else (*step.earlier, name)
        # By its full path, since a worker that draws may have begun in another folder.
        return Results(self.out.absolute(), {name: unfinished} if unfinished else {}, step.params, stages)

    @contextmanager
    def replacing(self, step: Step, record: Record) -> Iterator[Context]:
        """Whatever the block writes gets its figures and its record, and becomes the stage's folder."""
        with store.replacing(self.out / step.stage.name, self.say) as folder:
            context = Context(step.params, self.results(step, folder), folder, self.say, list(record.notes))
            yield context
            drawing.draw(step.stage.name, context.results)
            write_record(folder, replace(record, notes=context.notes, files=digests(folder)))

    def build(self, step: Step) -> None:
        module = import_module(f"wdbc_cli.stages.{step.stage.name.replace('-', '_')}")
        with self.replacing(step, replace(step.record, versions=versions.installed())) as context:
            context.write_result(module.run(context))
            step.inputs.require()

    def redraw(self, step: Step, record: Record) -> None:
        with self.replacing(step, record) as context:
            for name in record.files:
                if not name.startswith(f"{drawing.FIGURES}/"):
                    (context.folder / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(self.out / step.stage.name / name, context.folder / name)

    def describe_study(self, step: Step) -> None:
        results = self.results(step)
        for line in data_messages(results):
            self.say(line)
        self.has_cheap = bool(results.data.cheap)
        file = self.settings.file(step.call)
        if file is None or file.name != PARAMS or any(key.startswith("data") for key in step.call.flags):
            return
        with suppress(InputError):  # A damaged dvc.yaml is no reason to stop wdbc
            wanted = dvc_file.pipeline(self.settings.read(file), has_cheap=self.has_cheap)
            self.pipeline_is_outdated = dvc_file.is_outdated(dvc_file.read_pipeline(file.parent), wanted)
        if self.pipeline_is_outdated:
            self.say(f"{dvc_file.DVC_YAML} no longer lists this study's stages and inputs. {UPDATE}.")


def as_used(params: Params, stage: Stage, earlier: Sequence[Step]) -> Params:
    """Earlier stages may have inherited flags. Where two differ, the answer's value stands over the papers'."""
    theirs: dict[str, object] = {}
    for step in sorted(earlier, key=lambda step: not step.stage.of_papers):
        tree = step.params.model_dump()
        theirs |= {key: value_at(tree, key) for key in step.stage.keys if key not in stage.keys}
    return overridden(params, theirs)
