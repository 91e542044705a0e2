"""Letting another font of this machine draw the letters that ours lacks, such as Chinese and Japanese ones."""

from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.text import Text

FONT = "DejaVu Sans"  # Matplotlib brings it along


def lend_fonts(texts: Iterable[Text]) -> None:
    texts = [text for text in texts if not text.get_text().isascii()]
    own = letters_of(font_manager.findfont(FONT))
    lacking = frozenset(ord(letter) for text in texts for letter in text.get_text() if letter.isprintable()) - own
    if lacking:
        families = [FONT, *families_with(lacking)]
        for text in texts:
            text.set_fontfamily(families)


@cache
def letters_of(path: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # A font that FreeType cannot open
        return frozenset()


@cache
def families_with(letters: frozenset[int]) -> list[str]:
    """The machine is searched anew, since Matplotlib's own list misses any font installed after its first use."""
    paths = sorted(font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, "Sans" not in path, path))
    families = []
    while paths:
        best = max(paths, key=lambda path: len(letters & letters_of(path)))
        if not letters & letters_of(best):
            break
        font_manager.fontManager.addfont(best)
        families.append(font_manager.get_font(best).family_name)
        letters -= letters_of(best)
    return families
