"""Which code makes a result. The version number alone would miss an edited checkout."""

import hashlib
import platform
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from wdbc_cli import __version__

PACKAGE = Path(__file__).parent
LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas", "matplotlib")
# These show results, and cannot change one.
PRESENTATION = ("cli/", "report/", "stages/report.py")


@cache
def _sources() -> list[str]:
    files = (path for path in PACKAGE.rglob("*.*") if path.suffix in (".py", ".html", ".css", ".csv", ".yaml"))
    return sorted(path.relative_to(PACKAGE).as_posix() for path in files)


def _digest(names: Iterable[str]) -> str:
    # Read as text, so that a checkout with Windows line endings is the same code.
    texts = (name + (PACKAGE / name).read_text(encoding="utf-8") for name in names)
    return hashlib.sha256("".join(texts).encode()).hexdigest()


@cache
def method_digest() -> str:
    """Of the code that results depend on."""
    return _digest(name for name in _sources() if not name.startswith(PRESENTATION))


@cache
def presentation_digest() -> str:
    return _digest(name for name in _sources() if name.startswith(PRESENTATION))


@cache
def installed() -> dict[str, str]:
    libraries = {name: version(name) for name in LIBRARIES}
    return {"wdbc": __version__, "python": platform.python_version(), **libraries}
