"""The options that every stage takes, and the one way in which a stage command runs."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from wdbc_cli.cli import terminal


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

    given = dict(map(parse_assignment, assignments or [])) | {key: v for key, v in flags.items() if v is not None}
    if isinstance(path := given.get("data.path"), str | Path):
        given["data.path"] = str(Path(path).expanduser().absolute())
    return given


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
    from wdbc_cli.report.summary import summary
    from wdbc_cli.stages.graph import PIPELINE
    from wdbc_cli.stages.runner import Call, run_stages

    names = [stage.name for stage in PIPELINE] if name == "run" else [name]
    call = Call(params, overrides(assignments, {**request.flags, "data.path": data}), out, jobs, scheduler)
    results = run_stages(names, call, terminal.say, terminal.progress, request.force)
    folder = results.folder(names[-1])
    if json:
        sys.stdout.write((folder / "metrics.json").read_text(encoding="utf-8"))
    else:
        terminal.show(summary(names[-1], results))
    terminal.say(
        f"\nThe report is {folder / 'report.html'}" if names[-1] == "report" else f"\nThe results are in {folder}"
    )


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
