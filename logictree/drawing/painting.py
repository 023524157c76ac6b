"""A picture as PNG or PDF, painted by matplotlib, which brings a font of its own."""

import io
import logging
import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib import font_manager, path
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from logictree.drawing.palette import PAPER
from logictree.drawing.shapes import Path, Picture, Text
from logictree.drawing.typesetting import FONTS
from logictree.model.errors import LimitError, note

MAX_PNG_PIXELS = 50_000_000
MAX_PNG_SIDE = 60_000
_PIXELS_PER_INCH, _POINTS_PER_PIXEL, _PNG_SCALE = 96, 0.75, 2
_CODES = {
    "M": path.Path.MOVETO,
    "L": path.Path.LINETO,
    "Q": path.Path.CURVE3,
    "C": path.Path.CURVE4,
    "Z": path.Path.CLOSEPOLY,
}
# With no date and no random ids, a file has the same bytes on every run.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}
_SETTINGS: dict[Any, Any] = {
    "svg.hashsalt": "logictree",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "pdf.use14corefonts": False,
    "savefig.bbox": "standard",
    "savefig.transparent": False,
    "text.hinting": "no_hinting",
}
FIGURE_FORMATS = tuple(_METADATA)


def figure_bytes(figure: Figure, kind: str, dpi: float = 160, title: str = "") -> bytes:
    """A matplotlib figure as the content of a file of one of the `FIGURE_FORMATS`."""
    stream, metadata = io.BytesIO(), _METADATA[kind] | ({"Title": title} if title else {})
    with matplotlib.rc_context(_SETTINGS):
        figure.savefig(stream, format=kind, dpi=dpi, metadata=metadata, facecolor=PAPER)
    return stream.getvalue()


def painted(picture: Picture, kind: str) -> bytes:
    """The picture as `png` or `pdf`."""
    scale = _png_scale(picture) if kind == "png" else 1
    figure = Figure(figsize=(picture.width / _PIXELS_PER_INCH, picture.height / _PIXELS_PER_INCH))
    with _quiet_fonts():
        figure.add_artist(_Painter(picture))
        return figure_bytes(figure, kind, _PIXELS_PER_INCH * scale, picture.title)


@contextmanager
def _quiet_fonts() -> Iterator[None]:
    """Hush matplotlib on each absent weight and letter; `_families` gives one note instead."""
    logger = logging.getLogger("matplotlib.font_manager")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            yield
    finally:
        logger.setLevel(level)


def _png_scale(picture: Picture) -> float:
    width, height = picture.width, picture.height
    room = min(math.sqrt(MAX_PNG_PIXELS / (width * height)), MAX_PNG_SIDE / max(width, height))
    if room < 1:
        raise LimitError(
            f"The picture is {width:,} by {height:,} pixels; the limit for PNG is "
            f"{MAX_PNG_PIXELS:,} in all and {MAX_PNG_SIDE:,} a side. "
            "Draw fewer levels with --depth, or write SVG or HTML."
        )
    return min(room, _PNG_SCALE)


def _families(texts: Iterable[str]) -> list[str]:
    """The usual fonts that are installed, then any others that have letters which those lack."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    lacking, families = {ord(character) for text in texts for character in text}, []
    # Last Resort has a placeholder for every letter.
    others = sorted(name for name in installed if not name.startswith(("Last Resort", "cm")))
    for name in [*(name for name in FONTS if name in installed), *others]:
        if not lacking:
            break
        found = font_manager.findfont(font_manager.FontProperties(family=[name]))
        if covered := lacking & font_manager.get_font(found).get_charmap().keys():
            families.append(name)
            lacking -= covered
    if lacking:
        letters = " ".join(map(chr, sorted(lacking)[:8]))
        note(
            f"No installed font has {letters}{' and more' * (len(lacking) > 8)}, so boxes stand in "
            "for them. SVG and HTML keep the text, for any viewer that has such a font."
        )
    return families


class _Painter(Artist):
    """Paints every shape straight onto the renderer, which is far quicker than an artist each."""

    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self._height = picture.height
        self._shapes = [shape for group in picture.groups for shape in group.shapes]
        self._families = _families(each.text for each in self._shapes if isinstance(each, Text))

    def draw(self, renderer: RendererBase) -> None:
        scale = float(renderer.points_to_pixels(_POINTS_PER_PIXEL))  # type: ignore[arg-type]
        upward = Affine2D().translate(0, -self._height).scale(scale, -scale)
        for shape in self._shapes:
            if isinstance(shape, Text):
                self._write(renderer, shape, scale)
            else:
                self._paint(renderer, shape, upward)

    def _paint(self, renderer: RendererBase, shape: Path, upward: Affine2D) -> None:
        steps = [(point, name) for name, points in shape.steps for point in points or [(0, 0)]]
        outline = path.Path([point for point, _ in steps], [_CODES[name] for _, name in steps])
        pen = renderer.new_gc()
        pen.set_snap(False)
        pen.set_foreground(shape.stroke or PAPER)
        pen.set_linewidth(shape.thickness * _POINTS_PER_PIXEL if shape.stroke else 0)
        pen.set_dashes(0, [3 * _POINTS_PER_PIXEL, 2 * _POINTS_PER_PIXEL] if shape.dashed else None)
        renderer.draw_path(pen, outline, upward, to_rgba(shape.fill) if shape.fill else None)
        pen.restore()

    def _write(self, renderer: RendererBase, text: Text, scale: float) -> None:
        font = font_manager.FontProperties(
            family=self._families,
            style="normal",
            weight="bold" if text.font.bold else "normal",
            size=text.font.size * _POINTS_PER_PIXEL,
        )
        # A font that runs wider than the one measured is shrunk to the room left for it.
        room = text.width * scale
        width = renderer.get_text_width_height_descent(text.text, font, False)[0]
        if width > 1.02 * room > 0:
            font.set_size(font.get_size_in_points() * room / width)
        pen = renderer.new_gc()
        pen.set_foreground(text.colour)
        y = text.y if renderer.flipy() else self._height - text.y
        renderer.draw_text(pen, text.x * scale, y * scale, text.text, font, 0)
        pen.restore()
