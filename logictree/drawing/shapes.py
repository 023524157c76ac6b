"""What a picture is made of. SVG, PNG and PDF all paint these same shapes.

Lengths are in pixels, and y runs downward.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from logictree.drawing.palette import INK, PAPER, blend
from logictree.drawing.typesetting import Font

Point: TypeAlias = tuple[float, float]
Step: TypeAlias = tuple[str, tuple[Point, ...]]
"""A command of an SVG path (M, L, Q, C or Z) and its points."""
Align: TypeAlias = Literal["left", "centre", "right"]

_SLACK_BEFORE = {"left": 0.0, "centre": 0.5, "right": 1.0}
_FADE = 0.6


class Path(NamedTuple):
    steps: tuple[Step, ...]
    fill: str | None = None
    stroke: str | None = None
    thickness: float = 1
    dashed: bool = False

    def moved(self, dx: float, dy: float) -> "Path":
        steps = ((name, tuple((x + dx, y + dy) for x, y in points)) for name, points in self.steps)
        return self._replace(steps=tuple(steps))

    def faded(self) -> "Path":
        fill, stroke = (each and blend(each, PAPER, _FADE) for each in (self.fill, self.stroke))
        return self._replace(fill=fill, stroke=stroke)


class Text(NamedTuple):
    """One line, which starts at `x` on the baseline `y`."""

    x: float
    y: float
    text: str
    font: Font
    colour: str = INK

    @property
    def width(self) -> float:
        return self.font.width(self.text)

    def moved(self, dx: float, dy: float) -> "Text":
        return self._replace(x=self.x + dx, y=self.y + dy)

    def faded(self) -> "Text":
        return self._replace(colour=blend(INK, PAPER, 0.35))


Shape: TypeAlias = Path | Text


@dataclass(frozen=True)
class Block:
    """Shapes within a rectangle whose top left corner is the origin."""

    width: float = 0
    height: float = 0
    shapes: Sequence[Shape] = ()

    def at(self, x: float, y: float) -> list[Shape]:
        return [shape.moved(x, y) for shape in self.shapes]


@dataclass(frozen=True)
class Group:
    """Shapes that stand for one thing; `role` is its class in SVG."""

    role: str
    shapes: Sequence[Shape]
    tooltip: str = ""


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    title: str
    description: str
    groups: Sequence[Group] = field(repr=False)


def polyline(*points: Point) -> tuple[Step, ...]:
    return (("M", points[:1]), *(("L", (point,)) for point in points[1:]))


def rectangle(
    x: float, y: float, width: float, height: float, top: float = 0, bottom: float = 0
) -> tuple[Step, ...]:
    """A rectangle's outline; `top` and `bottom` are the radii of its corners."""
    right, low = x + width, y + height
    if not (top or bottom):
        return (*polyline((x, y), (right, y), (right, low), (x, low)), ("Z", ()))
    return (
        *polyline((x + top, y), (right - top, y)),
        ("Q", ((right, y), (right, y + top))),
        ("L", ((right, low - bottom),)),
        ("Q", ((right, low), (right - bottom, low))),
        ("L", ((x + bottom, low),)),
        ("Q", ((x, low), (x, low - bottom))),
        ("L", ((x, y + top),)),
        ("Q", ((x, y), (x + top, y))),
        ("Z", ()),
    )


def paragraph(
    lines: Iterable[str], font: Font, colour: str = INK, align: Align = "centre"
) -> Block:
    baseline = font.leading / 2 + 0.35 * font.size
    rows = [
        Block(font.width(line), font.leading, [Text(0, baseline, line, font, colour)])
        for line in lines
    ]
    return column(rows, align=align)


def column(blocks: Iterable[Block], gap: float = 0, align: Align = "centre") -> Block:
    """Blocks one below another. Empty ones take no room."""
    blocks = [block for block in blocks if block.height]
    width, y = max((block.width for block in blocks), default=0), 0.0
    shapes: list[Shape] = []
    for block in blocks:
        shapes += block.at((width - block.width) * _SLACK_BEFORE[align], y)
        y += block.height + gap
    return Block(width, max(y - gap, 0), shapes)


def row(blocks: Sequence[Block], gap: float = 0) -> Block:
    """Blocks side by side, with their middles in line."""
    height, x = max((block.height for block in blocks), default=0), 0.0
    shapes: list[Shape] = []
    for block in blocks:
        shapes += block.at(x, (height - block.height) / 2)
        x += block.width + gap
    return Block(max(x - gap, 0), height, shapes)
