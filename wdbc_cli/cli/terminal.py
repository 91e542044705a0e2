"""Results go to standard output; messages and progress go to standard error. Users' text is never markup."""

import os
import re
import time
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
LOG_SECONDS = 15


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
    for index, row in enumerate(table.shown_rows):
        made.add_row(*(printable(str(cell)) for cell in row), style="bold" if index in table.marked else None)
    return made


@contextmanager
def progress(name: str, total: float) -> Iterator[Callable[[float], None]]:
    out = console(stderr=True)
    if not out.is_terminal:
        yield logged_progress(name, total)
        return
    columns = TextColumn("  {task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=out, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(name, total=total)
        yield lambda done: bar.advance(task, done)


def logged_progress(name: str, total: float) -> Callable[[float], None]:
    """A log cannot hold a bar, so long work gets a line now and then."""
    done, last_said = 0.0, time.monotonic()

    def advance(more: float) -> None:
        nonlocal done, last_said
        done += more
        if time.monotonic() - last_said >= LOG_SECONDS and done < total:
            say(f"  {name}: {done / total:.0%}")
            last_said = time.monotonic()

    return advance
