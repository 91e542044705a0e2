"""The errors that the command line shows as a message, with no traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """A file, option or parameter is at fault. The message says where, what was found and what to do."""


class MissingSettingError(InputError):
    """The table does not say something that a `data` setting must; `wdbc init` asks for it on a terminal."""

    def __init__(self, found: str, key: str, question: str, choices: Sequence[str] = ()) -> None:
        super().__init__(f"{found} Say {question}: --set data.{key}=VALUE")
        self.found = found
        self.key = key
        self.question = question
        self.choices = tuple(choices)


class WorkerError(RuntimeError):
    """A worker process or a cluster was lost. The same command may work the next time."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, with a space before it, or nothing if none is near."""
    nearest = get_close_matches(word, list(known), n=1, cutoff=0.5)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""
