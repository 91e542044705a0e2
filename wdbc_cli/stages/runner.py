"""Running stages, after any earlier one that is missing or stale."""

import hashlib
import json
import platform
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any

from filelock import FileLock, Timeout

import wdbc_cli
from wdbc_cli import workers
from wdbc_cli.params import Params
from wdbc_cli.params_file import as_typed, given_keys, load_params
from wdbc_cli.report.results import Results
from wdbc_cli.report.sentences import data_messages
from wdbc_cli.stages import store
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.graph import STAGES, Stage
from wdbc_cli.stages.store import Record
from wdbc_cli.tables.limits import check_limit

LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas", "matplotlib")


@dataclass(frozen=True)
class Call:
    """What the user asked for."""

    params_file: Path | None = None  # If None, ./params.yaml where there is one
    flags: dict[str, Any] = field(default_factory=dict)
    out: Path = Path("artifacts")
    jobs: int | None = None
    scheduler: str | None = None

    def params(self) -> Params:
        default = Path("params.yaml").absolute()
        return load_params(self.params_file or (default if default.exists() else None), self.flags)

    def inheriting(self, record: Record) -> "Call":
        """With the flags of an earlier run, except those that this call overrides, itself or by naming another file."""
        overridden = set(self.flags)
        if self.params_file and self.params_file.resolve() != Path(record.params_file or "params.yaml").resolve():
            overridden |= given_keys(self.params_file)
            if "data.path" in overridden:  # The file describes another table, whose columns the old flags do not
                overridden |= {key for key in record.flags if key.startswith("data.")}
        kept = {key: value for key, value in record.flags.items() if key not in overridden}
        recorded_file = Path(record.params_file) if record.params_file else None
        return replace(self, params_file=self.params_file or recorded_file, flags=kept | self.flags)


def run_stages(
    names: Sequence[str],
    call: Call,
    say: Callable[[str], None] = lambda message: None,
    tracker: workers.Tracker = workers.untracked,
    force: bool = True,
) -> Results:
    """Run the named stages with this call's settings alone. Without `force`, one that is up to date is passed over."""

    def track(name: str, total: float) -> AbstractContextManager[Callable[[float], None]]:
        catalogue()
        return tracker(name, total)

    call.params()  # Any fault in them is reported before a folder is made
    call.out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(call.out / ".wdbc.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say(f'Waiting for another wdbc that is writing to "{call.out}".')
        lock.acquire()
    try:
        with workers.using(call.jobs, call.scheduler, track):
            runner = Runner(call, names, say, force)
            for name in names:
                runner.ensure(STAGES[name])
    finally:
        lock.release()
    return Results(call.out)


@dataclass
class Runner:
    call: Call
    named: Sequence[str]
    say: Callable[[str], None]
    force: bool
    done: dict[str, Record] = field(default_factory=dict)

    def ensure(self, stage: Stage) -> Record:
        if stage.name in self.done:
            return self.done[stage.name]
        folder, named = self.call.out / stage.name, stage.name in self.named
        store.recover(folder)
        old = store.read_record(folder)
        call = self.call if named or old is None else self.call.inheriting(old)
        params = call.params()
        new = self.record_for(stage, call, params)
        reason = staleness(old, new, folder)
        if named and old and (self.force or (old.flags, old.params_file) != (new.flags, new.params_file)):
            reason = reason or "it was asked for"
        if reason:
            self.say(f"Running {stage.name}." if named else f"Running {stage.name} first: {reason}.{self.kept(new)}")
            self.build(stage, params, new)
        elif named or self.kept(new):
            self.say(f"{stage.name} is up to date.{self.kept(new)}")
        if stage.name == "preprocess":
            for line in data_messages(Results(self.call.out)):
                self.say(line)
        self.done[stage.name] = new
        return new

    def kept(self, record: Record) -> str:
        options = [
            f"--set {key}={as_typed(value)}" for key, value in record.flags.items() if key not in self.call.flags
        ]
        if record.params_file and not self.call.params_file:
            options.insert(0, f"--params {record.params_file}")
        return f" It keeps {' '.join(options)}" if options else ""

    def record_for(self, stage: Stage, call: Call, params: Params) -> Record:
        inputs = {earlier.name: self.ensure(earlier).fingerprint for earlier in stage.needs(params)}
        tree = params.model_dump(mode="json")
        if stage.owns("data"):
            path = Path(params.data.path) if params.data.path else None
            inputs["data"] = data_digest(path)
            tree["data"]["path"] = path and path.name  # A study that moves to another folder is the same study
        settings = {key: reduce(dict.__getitem__, key.split("."), tree) for key in stage.keys}
        flags = {key: value for key, value in call.flags.items() if stage.owns(key)}
        return Record(
            code_digest(), settings, inputs, flags, str(call.params_file.resolve()) if call.params_file else None
        )

    def build(self, stage: Stage, params: Params, record: Record) -> None:
        with store.replacing(self.call.out / stage.name) as folder:
            context = Context(params, Results(self.call.out, {stage.name: folder}), folder, self.say)
            metrics = import_module(f"wdbc_cli.stages.{stage.name.replace('-', '_')}").run(context)
            context.write_result(metrics)
            catalogue().draw(stage.name, context.results, folder / "figures", "png")
            versions = {"wdbc": wdbc_cli.__version__, "python": platform.python_version()}
            versions |= {name: version(name) for name in LIBRARIES}
            store.write_record(folder, replace(record, notes=context.notes, versions=versions))


def catalogue() -> ModuleType:
    """Matplotlib takes half a second to import, which is best spent while the workers are busy."""
    return import_module("wdbc_cli.report.catalogue")


def staleness(old: Record | None, new: Record, folder: Path) -> str | None:
    if old is None:
        return "it has no results yet"
    for changed, reason in (
        (json.dumps(old.settings) != json.dumps(new.settings), "its settings have changed"),
        (old.inputs != new.inputs, "its inputs have changed"),
        (old.code != new.code, "another version of wdbc made it"),
    ):
        if changed:
            return reason
    return None if old.intact(folder) else "its files were changed or removed"


def data_digest(path: Path | None) -> str:
    if path is None:
        return "bundled"
    if not path.is_file():
        return ""  # The reader will say what is wrong
    check_limit(path.name, path.stat().st_size / 1e6, "megabytes")
    return store.digest(path)


@cache
def code_digest() -> str:
    package = Path(wdbc_cli.__file__).parent
    files = sorted(path for path in package.rglob("*.*") if path.suffix in (".py", ".html", ".csv"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
