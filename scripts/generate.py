"""Write the files that are made from the code: `make generate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from wdbc_cli import params_faults, yaml_text
from wdbc_cli.cli.commands import app
from wdbc_cli.params import MOST_LAYERS, Params, Section
from wdbc_cli.params_file import commented, load_params
from wdbc_cli.stages import dvc_file
from wdbc_cli.stages.init import WDBC_PATH
from wdbc_cli.tables.wdbc import export_csv
from wdbc_cli.yaml_text import as_yaml

ROOT = Path(__file__).parent.parent
MADE = "<!-- Written by `make generate`. -->\n"


def option_table(options: list[Any]) -> Iterator[str]:
    if options:
        yield "| Option | Meaning |\n|---|---|"
        for option in options:
            name = (
                option.name.upper()
                if option.param_type_name == "argument"
                else f"{option.opts[0]} {option.metavar or ''}"
            )
            cell = name.strip().replace("|", "\\|")  # Markdown ends a cell at a bar, even within code
            yield f"| `{cell}` | {option.help} |"
        yield ""


def is_common(option: Any) -> bool:
    return option.rich_help_panel == "Common options"


def commands_page() -> Iterator[str]:
    commands = get_command(app).commands
    yield f"{MADE}# Commands\n"
    yield "Exit status: 0 done; 2 the input or parameters are at fault; 130 interrupted; 1 anything else."
    yield "Results go to standard output, and messages and progress to standard error."
    yield "[Stages and artifacts](artifacts.md) says what each stage writes, and when it is run again.\n"
    yield "## Common options\n\nEach stage, `run` and `reproduce` take these. A LIST is separated by commas.\n"
    yield from option_table([option for option in commands["run"].params if is_common(option)])
    for name, command in commands.items():
        summary, example = command.help.split("Example:")
        yield f"## wdbc {name}\n\n{summary.strip()}\n\n```sh\n{example.strip()}\n```\n"
        yield from option_table([option for option in command.params if name == "init" or not is_common(option)])


def parameters_page() -> Iterator[str]:
    yield f"{MADE}# Parameters\n"
    yield "Set them in `params.yaml`, or for one call with `--set KEY=VALUE`. A key that is left out takes its default."
    yield "A list may be written `[a, b]` or `a,b`; a name that holds a comma needs the first form, in quotes."
    header = "\n| Key | Default | Meaning |\n|---|---|---|"
    yield header
    for key, value, meaning in Params().walk():
        if not isinstance(value, Section):
            yield f"| `{key}` | `{as_yaml(value)}` | {meaning} |"
        elif "." in key:
            yield f"| **`{key}`** | | {meaning} |"
        else:
            yield f"\n## {key}\n\n{meaning}\n{header}"
    yield from limits_section()


def limits_section() -> Iterator[str]:
    limits = {f"Any key that ends in `{word}`": most for word, most in params_faults.MOST.items()}
    limits |= {
        "Hidden layers of a network": MOST_LAYERS,
        "Weights between them": params_faults.MOST_WEIGHTS,
        "Candidates of a search": params_faults.MOST_CANDIDATES,
        "Their weights, in all": params_faults.MOST_SEARCH_WEIGHTS,
        "Bytes of a parameter file": yaml_text.MOST_BYTES,
        "Depth of its nesting": yaml_text.MOST_DEPTH,
        "Characters that its aliases repeat": yaml_text.MOST_REPEATED,
    }
    yield "\n## Limits\n\nWork past these is refused before it starts.\n\n| What | At most |\n|---|---|"
    for what, most in limits.items():
        yield f"| {what} | {most:,} |"


def generated() -> dict[str, str]:
    params = load_params(None, {"data.path": WDBC_PATH})
    return {
        "params.yaml": commented(params),
        "dvc.yaml": dvc_file.as_text(dvc_file.pipeline(params, has_cheap=True, code=["wdbc_cli"])),
        WDBC_PATH: export_csv(),
        "docs/commands.md": "\n".join(commands_page()),
        "docs/parameters.md": "\n".join(parameters_page()) + "\n",
    }


if __name__ == "__main__":
    for name, text in generated().items():
        (ROOT / name).write_text(text, encoding="utf-8")
