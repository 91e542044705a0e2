"""How few measurements diagnose as well as all of them, and how sure can we be?"""

from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = ["FoundPanels", "find_panels"]

if TYPE_CHECKING:
    from wdbc_cli.api import FoundPanels, find_panels
else:

    def __getattr__(name: str) -> object:
        """The study's libraries are imported when it is first asked for, so that commands start quickly."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from wdbc_cli import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
