"""From a picture to its files."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any, cast

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from wdbc_cli.report.figures.fonts import lend_fonts
from wdbc_cli.report.figures.style import STYLE
from wdbc_cli.report.picture import Picture

NEARLY_WHITE = 250
UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def drawn(picture: Picture) -> Iterator[Figure]:
    """In our own style, whatever the user's is. Save it within the block."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((picture.width, picture.height), layout="constrained")
        FigureCanvasAgg(figure)
        picture.draw(figure)
        lend_fonts(figure.findobj(Text))
        # Laid out here, once. Left to `savefig`, that would cost a second drawing of everything.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        yield figure


def save(picture: Picture, folder: Path, extensions: Sequence[str] = ("png",)) -> None:
    with drawn(picture) as figure:
        for extension in extensions:
            path = folder / f"{picture.name}.{extension}"
            if extension == "png":
                write_png(figure, path)
            else:
                figure.savefig(path, metadata=UNDATED[extension])


def write_png(figure: Figure, destination: Path | BytesIO) -> None:
    """Without transparency, which journals refuse, and lightly compressed, which takes a third of the time."""
    canvas = cast(FigureCanvasAgg, figure.canvas)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image.save(destination, "png", dpi=(figure.dpi, figure.dpi), compress_level=2)


def lighter(png: Path) -> bytes:
    """For the page: half the resolution, and a palette."""
    with Image.open(png) as image:
        small = image.reduce(2).quantize(method=Image.Quantize.FASTOCTREE)
    # A colour of the palette is the mean of those near it, which would leave the background a shade off the page's.
    palette = np.reshape(small.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) >= NEARLY_WHITE] = 255
    small.putpalette(palette.ravel().tolist())
    content = BytesIO()
    small.save(content, "png")
    return content.getvalue()
