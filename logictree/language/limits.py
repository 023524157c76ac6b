"""Limits on rule text. They are checked in one quick pass, before any parsing."""

import re

from logictree.language.mistakes import MistakeError
from logictree.language.terms import QUOTED

MAX_TEXT_LENGTH = 64_000_000
MAX_FORMULA_LENGTH = 2_000_000
MAX_NESTING = 5_000

_LANDMARK = re.compile(
    r"""(?=["“„`'‘#()\[\]{}aeiltwAEILTW])(?:"""
    rf"(?P<quoted>{QUOTED}|#.*)"
    r"""|(?P<unclosed>["“„`].*)|(?P<open>[(\[{])|(?P<close>[)\]}])"""
    r"|\b(?ai:attribute|target|let|if|else|elif|when)\b)"
)


def require_within_limits(text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise MistakeError(
            0,
            f"The text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}. "
            "A tree this large can still be saved as .json.",
            is_limit=True,
        )
    start = depth = 0
    for landmark in _LANDMARK.finditer(text):
        _require_short(start, landmark.start())
        if landmark.lastgroup is None:
            start, depth = landmark.start(), 0
        depth += (landmark.lastgroup == "open") - (landmark.lastgroup == "close")
        require_shallow(depth, landmark.start())
    _require_short(start, len(text))


def require_shallow(depth: int, start: int) -> None:
    if depth > MAX_NESTING:
        raise MistakeError(
            start,
            f"This formula nests past the limit of {MAX_NESTING:,} levels. "
            "Split it into several rules.",
            is_limit=True,
        )


def require_small(parts: int, start: int, remedy: str) -> None:
    """Refuse a formula with too many parts once it is written out, as nested scores may have."""
    if parts > 2 * MAX_FORMULA_LENGTH:
        raise MistakeError(
            start,
            f"This formula is past the limit of {2 * MAX_FORMULA_LENGTH:,} parts. {remedy}",
            is_limit=True,
        )


def _require_short(start: int, end: int) -> None:
    if end - start > MAX_FORMULA_LENGTH:
        raise MistakeError(
            start,
            f"One formula or declaration is past the limit of {MAX_FORMULA_LENGTH:,} characters. "
            "Split it into several rules.",
            is_limit=True,
        )
