"""From a picture to its files."""

import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from PIL import Image

from wdbc_cli.report.picture import Picture
from wdbc_cli.report.style import STYLE

FONT = "DejaVu Sans"  # Matplotlib brings it along
UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def save(picture: Picture, folder: Path, extensions: Sequence[str] = ("png",)) -> None:
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((picture.width, picture.height), layout="constrained")
        canvas = FigureCanvasAgg(figure)
        picture.draw(figure)
        lend_fonts(figure)
        # Laid out here, once. Left to `savefig`, that would cost a second drawing of everything.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        for extension in extensions:
            path = folder / f"{picture.name}.{extension}"
            if extension == "png":
                write_png(canvas, path)
            else:
                figure.savefig(path, metadata=UNDATED[extension])


def write_png(canvas: FigureCanvasAgg, path: Path) -> None:
    """Without transparency, which journals refuse, and lightly compressed, which takes a third of the time."""
    canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    image.save(path, dpi=(canvas.figure.dpi, canvas.figure.dpi), compress_level=2)


def lend_fonts(figure: Figure) -> None:
    """Let another font of this machine draw the letters that ours lacks, such as Chinese and Japanese ones."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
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
