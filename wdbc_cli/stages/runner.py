"""Running stages, after any earlier one that is missing or stale."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from wdbc_cli import versions, workers
from wdbc_cli.errors import InputError
from wdbc_cli.params import Params
from wdbc_cli.record import Record, read_record, write_record
from wdbc_cli.stages import dvc_file, freshness, guards, store
from wdbc_cli.stages.call import PARAMS, Call, Settings, default_file, option
from wdbc_cli.stages.graph import STAGES, Stage, stage_named, study_stages
from wdbc_cli.stages.step import Step, plan_step
from wdbc_cli.stages.store import Say, quiet
from wdbc_cli.yaml_text import as_typed

if TYPE_CHECKING:
    from wdbc_cli.report.results import Results

__all__ = ["Call", "run_stages", "run_study"]
PREPROCESS, VALIDATE, REPORT = STAGES["preprocess"], STAGES["validate"], STAGES["report"]
Answered = Callable[["Results"], None]
UPDATE = 'Run "wdbc init --update"'


def run_stages(
    names: Sequence[str],
    call: Call | None = None,
    say: Say = quiet,
    tracker: workers.Tracker = workers.untracked,
    force: bool = True,
) -> "Results":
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
    answered: Answered | None = None,
) -> "Results":
    """Run every stage of the study with this call's settings alone. `answered` is called as soon as `panel` is done."""
    runner = Runner(call or Call(), named=list(STAGES.values()), say=say, force=force, answered=answered)
    return runner.run([REPORT], tracker)


class Runner:
    def __init__(
        self, call: Call, *, named: Sequence[Stage], say: Say, force: bool, answered: Answered | None = None
    ) -> None:
        self.call = call
        self.out = call.out
        self.named = named
        self.say = say
        self.force = force
        self.answered = answered
        self.dvc = dvc_file.DvcRun.current()
        guards.require_no_stage(self.out)
        freshness.recover_study(self.out)
        self.settings = Settings(call, default_file(call))
        self.done: dict[str, Step] = {}
        self.has_cheap = False

    def run(self, stages: Sequence[Stage], tracker: workers.Tracker) -> "Results":
        self.settings.params(self.call)  # Any fault in them is reported before a folder is made
        if not self.call.params_file and self.settings.default and not Path(PARAMS).exists():
            self.say(f'Using "{self.settings.default}", the parameters of the study in "{self.out}".')
        self.out.mkdir(parents=True, exist_ok=True)
        with store.locked(self.out, self.say), workers.using(self.call.jobs, self.call.scheduler, tracker):
            self.tidy()
            steps = [self.ensure(stage) for stage in stages]

        from wdbc_cli.report.results import Results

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
            forerunners = freshness.forerunners(old, step.record, settings=self.settings, call=step.call)
            step = replace(step, record=replace(step.record, forerunners=forerunners))
            self.bring_up_to_date(step, old)
            self.done[stage.name] = step
            self.announce(step)
        return self.done[stage.name]

    def plan(self, stage: Stage, call: Call) -> Step:
        params = self.settings.params(call)
        guards.require_outside_results(freshness.input_files(stage, params).values(), self.out)
        if stage is VALIDATE:
            guards.require_cohorts(params)
        earlier = [self.ensure(each) for each in self.needs(stage, params)]
        return plan_step(stage, call, self.settings, earlier=earlier)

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
        return study_stages(papers=wants_papers and self.has_cheap, cohorts=self.has_cohorts(params))

    def has_cohorts(self, params: Params) -> bool:
        if params.validate.cohorts:
            guards.require_cohorts(params)
            return True
        record = read_record(self.out / VALIDATE.name)
        if VALIDATE in self.named or self.dvc or record is None:
            return False
        # `wdbc validate FILE` adds its cohort to the next report, for as long as the file is there.
        files = freshness.input_files(VALIDATE, self.settings.params(self.settings.inheriting(record))).values()
        gone = [file for file in files if not file.is_file()]
        if gone:
            self.say(f'The cohort "{gone[0]}" is no longer there, so its validation is left out.')
        return bool(files) and not gone

    def bring_up_to_date(self, step: Step, old: Record | None) -> None:
        name, new = step.stage.name, step.record
        is_named = step.stage in self.named
        reason = freshness.staleness(old, new, self.out / name)
        # DVC runs a command whenever any file before it has changed, be it only a figure.
        is_forced = is_named and self.force and not (self.dvc and old and old.versions == versions.installed())
        if reason or is_forced or old is None:
            if step.stage is PREPROCESS:
                guards.require_own_table(new, step.call, self.settings, alone=self.named == [PREPROCESS])
            self.require_recordable(step, reason)
            self.say(f"Running {name}." if is_named else f"Running {name} first: {reason}.{self.kept(new)}")
            self.build(step)
            return
        current = replace(new, notes=old.notes, versions=old.versions, files=old.files)
        if old.look != new.look:
            self.require_recordable(step, "its figures are out of date")
            self.say(f"Redrawing the figures of {name}.{self.kept(new)}")
            self.redraw(step, current)
            return
        if is_named and current != old and self.may_write(name):  # The same results, asked for in another way
            write_record(self.out / name, current)
        if is_named or self.kept(new):
            self.say(f"{name} is up to date.{self.kept(new)}")

    def may_write(self, stage: str) -> bool:
        return self.dvc is None or self.dvc.may_write(self.out / stage)

    def require_recordable(self, step: Step, reason: str | None) -> None:
        """DVC records only the stage that it runs, and locks that stage's inputs against a `dvc commit` from here."""
        if self.may_write(step.stage.name):
            return
        mend = f'{UPDATE}, then "dvc repro --force"' if self.pipeline_is_outdated(step) else 'Run "dvc repro --force"'
        raise InputError(
            f"DVC skipped {step.stage.name}, but {reason}. {mend}, which trains only what is stale and records it."
        )

    def kept(self, record: Record) -> str:
        inherited = {key: value for key, value in record.flags.items() if key not in self.call.flags}
        options = [option("--set", f"{key}={as_typed(value)}") for key, value in inherited.items()]
        if record.params_file and not self.call.params_file:
            options.insert(0, option("--params", record.params_file))
        return f" It keeps {' '.join(options)}" if options else ""

    def build(self, step: Step) -> None:
        wants_answer = any(stage.name in ("panel", "validate", "report") for stage in self.named)
        if step.stage.name in ("preprocess", "panel") and wants_answer:
            trees = ["sklearn.tree"] if step.params.panel.learner == "auto" else []
            workers.preload(["wdbc_cli.study.panels.study", *trees])
        elif any(stage.of_papers for stage in self.named) and step.stage.name in ("preprocess", "tune"):
            workers.preload(["wdbc_cli.workers"])

        from wdbc_cli.stages import building

        building.build(step, self.say)

    def redraw(self, step: Step, record: Record) -> None:
        from wdbc_cli.stages import building

        building.redraw(step, record, self.say)

    def announce(self, step: Step) -> None:
        """Say what the table holds, and the answer, as soon as each is known."""
        from wdbc_cli.report.sentences import data_messages
        from wdbc_cli.stages.building import results_of

        results = results_of(step)
        if step.stage is PREPROCESS:
            for line in data_messages(results):
                self.say(line)
            self.has_cheap = bool(results.data.cheap)
            if self.pipeline_is_outdated(step):
                self.say(f"{dvc_file.DVC_YAML} no longer lists this study's stages and inputs. {UPDATE}.")
        elif step.stage.name == "panel" and self.answered:
            self.answered(results)

    def pipeline_is_outdated(self, step: Step) -> bool:
        file = self.settings.file(step.call)
        if file is None or file.name != PARAMS or any(key.startswith("data") for key in step.call.flags):
            return False
        try:
            tree = dvc_file.read_pipeline(file.parent)
        except InputError:  # A damaged dvc.yaml is no reason to stop wdbc
            return False
        # Until the table is read, only the pipeline shows that it is WDBC, whose cheap panel needs no naming.
        is_read = PREPROCESS.name in self.done
        has_cheap = self.has_cheap if is_read else bool(step.params.data.cheap) or "tune" in tree.get("stages", {})
        return dvc_file.is_outdated(tree, dvc_file.pipeline(self.settings.read(file), has_cheap=has_cheap))
