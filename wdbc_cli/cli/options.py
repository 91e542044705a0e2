"""The options that every stage takes, and the one way in which a stage command runs."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wdbc_cli.cli import terminal

if TYPE_CHECKING:
    from wdbc_cli.report.results import Results


def common(help: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=help, rich_help_panel="Common options", **more)


def flag(key: str, help: str, metavar: str = "N") -> Any:
    """An option that stands for `--set KEY=...`. It stays text, so that the schema alone checks it."""
    return Option(help=f"{help} ({key})", metavar=metavar)


Assignments = Annotated[list[str] | None, common("Override one dotted key; repeatable", "--set", metavar="KEY=VALUE")]


@dataclass(frozen=True)
class Request:
    """What a stage command's own options come to."""

    flags: dict[str, Any] = field(default_factory=dict)
    force: bool = True


def overrides(assignments: list[str] | None, flags: dict[str, Any]) -> dict[str, Any]:
    from wdbc_cli.params_file import parse_assignment

    assigned = dict(map(parse_assignment, assignments or []))
    return assigned | {key: value for key, value in flags.items() if value is not None}


def run_request(
    name: str,
    request: Request,
    *,
    params: Annotated[Path | None, common("Parameter file; ./params.yaml if there is one", metavar="FILE")] = None,
    data: Annotated[Path | None, common("The table; short for --set data.path=FILE", metavar="FILE")] = None,
    assignments: Assignments = None,
    out: Annotated[Path, common("Where the stages' folders go", metavar="DIR")] = Path("artifacts"),
    jobs: Annotated[
        int | None, common("Cores to use; all by default. Never changes a result", min=1, metavar="N")
    ] = None,
    scheduler: Annotated[str | None, common("Train on this Dask cluster", metavar="ADDRESS")] = None,
    json: Annotated[bool, common("Print metrics.json and nothing else", "--json")] = False,
) -> None:
    from wdbc_cli.stages.runner import Call, run_stages, run_study

    def show(stage: str, results: "Results") -> None:
        from wdbc_cli.report.summary import summary

        if not json:
            terminal.show(summary(stage, results))

    call = Call(params, overrides(assignments, {**request.flags, "data.path": data}), out, jobs, scheduler)
    if name == "run":
        answered = partial(show, "answer")
        results = run_study(call, say=terminal.say, tracker=terminal.progress, force=request.force, answered=answered)
    else:
        results = run_stages([name], call, say=terminal.say, tracker=terminal.progress, force=request.force)
    if name == "report":
        show("answer", results)
    last = "report" if name == "run" else name
    show(last, results)
    folder = results.folder(last)
    if json:
        sys.stdout.write((folder / "metrics.json").read_text(encoding="utf-8"))
    terminal.say(f"\nThe report is {folder / 'report.html'}" if last == "report" else f"\nThe results are in {folder}")


def stage_command(own_options: Callable[..., Request]) -> Callable[..., None]:
    """Make a command from a function of its own options, by adding the keyword options of `run_request`."""
    shared = [each for each in inspect.signature(run_request).parameters.values() if each.kind is each.KEYWORD_ONLY]

    @wraps(own_options)
    def command(**given: Any) -> None:
        common_options = {each.name: given.pop(each.name) for each in shared}
        run_request(own_options.__name__.replace("_", "-"), own_options(**given), **common_options)

    parameters = [*inspect.signature(own_options).parameters.values(), *shared]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command
