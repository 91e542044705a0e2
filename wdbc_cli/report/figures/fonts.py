"""Letting another font of this machine draw the letters that ours lacks, such as Chinese and Japanese ones."""

from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.text import Text

FONT = "DejaVu Sans"  # Matplotlib brings it along


def lend_fonts(texts: Iterable[Text]) -> None:
    own = letters_of(font_manager.findfont(FONT))
    lacking = {text: {ord(letter) for letter in text.get_text() if letter.isprintable()} - own for text in texts}
    families = [FONT, *families_with(frozenset().union(*lacking.values()))] if any(lacking.values()) else []
    for text, letters in lacking.items():
        if letters:
            text.set(fontfamily=families, fontweight="normal")  # Many such fonts have no bold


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
