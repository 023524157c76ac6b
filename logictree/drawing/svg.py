"""A picture as self-contained SVG with real text."""

from html import escape

from logictree.drawing.palette import PAPER
from logictree.drawing.shapes import Group, Path, Picture, Text
from logictree.drawing.typesetting import FONTS


def svg_text(picture: Picture) -> str:
    width, height = picture.width, picture.height
    fonts = ", ".join(f"'{name}'" if " " in name else name for name in FONTS)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="{fonts}, sans-serif" '
        'text-rendering="geometricPrecision">',
        f"<title>{_escaped(picture.title)}</title>",
        f"<desc>{_escaped(picture.description)}</desc>",
        f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
        *(_group(group) for group in picture.groups if group.shapes),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _escaped(text: str) -> str:
    return escape(text, quote=False)


def _number(length: float) -> str:
    return f"{round(length, 1) + 0.0:.1f}".removesuffix(".0")


def _group(group: Group) -> str:
    lines = [f'<g class="{group.role}">']
    if group.tooltip:
        lines.append(f"<title>{_escaped(group.tooltip)}</title>")
    lines += [_text(each) if isinstance(each, Text) else _path(each) for each in group.shapes]
    return "\n".join([*lines, "</g>"])


def _path(path: Path) -> str:
    steps = "".join(
        name + " ".join(f"{_number(x)},{_number(y)}" for x, y in points)
        for name, points in path.steps
    )
    paint = f'fill="{path.fill or "none"}"'
    if path.stroke:
        paint += f' stroke="{path.stroke}" stroke-width="{_number(path.thickness)}"'
        paint += ' stroke-dasharray="3 2"' * path.dashed
    return f'<path d="{steps}" {paint}/>'


def _text(text: Text) -> str:
    style = f'font-size="{_number(text.font.size)}" fill="{text.colour}"'
    style += ' font-weight="bold"' * text.font.bold + ' xml:space="preserve"' * ("  " in text.text)
    # A viewer that has only some other font fits it to the room that was left for it.
    return (
        f'<text x="{_number(text.x)}" y="{_number(text.y)}" {style} '
        f'textLength="{_number(text.width)}" lengthAdjust="spacingAndGlyphs">'
        f"{_escaped(text.text)}</text>"
    )
