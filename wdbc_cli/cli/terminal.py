"""Results go to standard output; messages and progress go to standard error. Users' text is never markup."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table as Grid

if TYPE_CHECKING:
    from wdbc_cli.report.table import Table

PIPE_WIDTH = 120


class SteadyConsole(Console):
    def on_broken_pipe(self) -> None:
        """A reader that has seen enough, such as `head`, must not stop a study that is still running."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


def console(stderr: bool = False) -> Console:
    made = SteadyConsole(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = max(made.width, PIPE_WIDTH)
    return made


def printable(text: str) -> str:
    """Without the control characters that would let a cell of a file drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def say(message: str) -> None:
    console(stderr=True).print(printable(message), soft_wrap=True)


def show(blocks: Iterable["str | Table"], stderr: bool = False) -> None:
    out = console(stderr)
    for block in blocks:
        if isinstance(block, str):
            out.print(f"\n{printable(block)}", soft_wrap=not out.is_terminal)
        elif block.rows:
            out.print(f"\n{printable(block.title)}", style="bold")
            out.print(grid(block))
            if block.shown_note:
                out.print(printable(block.shown_note), style="dim")


def grid(table: "Table") -> Grid:
    made = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(table.header):
        made.add_column(printable(name), justify="left" if index < table.text_columns else "right", overflow="fold")
    for row in table.shown_rows:
        made.add_row(*(printable(str(cell)) for cell in row))
    return made


@contextmanager
def progress(name: str, total: float) -> Iterator[Callable[[float], None]]:
    out = console(stderr=True)
    columns = TextColumn("  {task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=out, transient=True, disable=not out.is_terminal, refresh_per_second=4) as bar:
        task = bar.add_task(name, total=total)
        yield lambda done: bar.advance(task, done)
