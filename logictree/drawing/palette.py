"""Colours, as `#rrggbb`: one for each class, and a scale for numbers."""

from collections.abc import Sequence

INK = "#1c2430"
MUTED = "#566070"
RULE = "#b9c1cc"
FAINT = "#e6e9ee"
PAPER = "#ffffff"
ACCENT = "#c2185b"

# The first eight differ in lightness as well as in hue, so they stay apart in grey and under
# each kind of colour blindness. No twenty colours can; every leaf also spells out its class.
CLASS_COLOURS = (
    *("#eda338", "#2362a8", "#37a08c", "#6e1e4c", "#f3e79b", "#a3d2f2", "#c4512a", "#26230a"),
    *("#d98cb3", "#3f6b2a", "#8c7ae0", "#b5cf6b", "#8a5a33", "#4cc3d9", "#f5c1ad", "#12524f"),
    *("#9c9122", "#a23fa0", "#bfe8d2", "#5d7288"),
)
OTHER_CLASSES = "#a8adb5"
NO_COLOUR = "#d4d4d4"
"""The grey of a leaf with no answer."""
_SCALE = ("#f7f0b8", "#b5dfb0", "#56b7b8", "#2a7ab0", "#253a85")


def blend(first: str, second: str, share: float) -> str:
    """The colour that lies `share` of the way from the first to the second.

    >>> blend("#000000", "#ff8000", 0.5)
    '#804000'
    """
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(start + (end - start) * share) for start, end in pairs).hex()


def scale_colour(position: float) -> str:
    """The colour of a position from 0 to 1, which darkens steadily."""
    along = min(max(position, 0.0), 1.0) * (len(_SCALE) - 1)
    step = min(int(along), len(_SCALE) - 2)
    return blend(_SCALE[step], _SCALE[step + 1], along - step)


def luminance(colour: str) -> float:
    """Relative luminance, as WCAG defines it."""
    red, green, blue = (
        level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4
        for level in (channel / 255 for channel in bytes.fromhex(colour[1:]))
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def ink_on(colour: str) -> str:
    """The colour of text whose contrast with a background is at least 4.5 to 1."""
    level = luminance(colour)
    return PAPER if level < 0.183 else INK if level > 0.26 else "#000000"


def class_colours(importance: Sequence[float]) -> list[str]:
    """A colour for each class. Where they are too many, the least important share a grey."""
    ranked = sorted(range(len(importance)), key=lambda index: -importance[index])
    chosen = dict(zip(sorted(ranked[: len(CLASS_COLOURS)]), CLASS_COLOURS, strict=False))
    return [chosen.get(index, OTHER_CLASSES) for index in range(len(importance))]
