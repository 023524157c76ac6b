"""Plain words for a syntax error: what was expected, and what was found."""

import re
from collections.abc import Sequence

from lark import Token

from logictree.language.diagnostics.hints import ErrorContext, hint
from logictree.language.mistakes import MistakeError, shortened
from logictree.language.terms import character_name
from logictree.model.values import either

_FOUND = re.compile(
    r"""\.\.\.|[-+]?\w+(?:\.[0-9]+)*|"(?:[^"\\\n]|\\.)*+"|`(?:[^`\\\n]|\\.)*+`|[“„][^”“\n]*+[”“]
        |<->|->|[<>=!]=|[\s\S]""",
    re.VERBOSE,
)
_OPENING = ("OPEN", "BRACE")
_PHRASES = {
    "_AND": "'and', 'or'",
    "_THEN": "'then'",
    "IF": "'if'",
    "ELSE": "'else'",
    "MISSING": "'missing'",
    "_FROM": "'from'",
    "_TO": "'to'",
    "_OR": "'or missing'",
    "_DEFAULT": "'default'",
    "IN": "'in'",
    "COLON": "':'",
    "COMMA": "','",
    "CLOSE": "a closing bracket",
    "END_OF_LINE": "the end of the line",
    "END_OF_DEFINITION": "the end of the line",
    "$END": "the end of the text",
}


def diagnosis(
    text: str, place: int, expected: set[str], last: Token | None, stack: Sequence[object]
) -> MistakeError:
    """The mistake at `place`, where only the `expected` terminals could have come after `last`."""
    opened = [each for each in stack if isinstance(each, Token) and each.type in _OPENING]
    wanted = _wanted(expected)
    if last and last.type == "PLAIN_TESTS":
        last = Token("_AND", "and", (last.end_pos or 0) - len("and "))
    if place >= len(text):
        if opened and "CLOSE" in expected:
            return MistakeError(opened[-1].start_pos or 0, f"This {opened[-1]} is never closed.")
        end = (last.end_pos or 0) if last else 0
        return MistakeError(end, f"Expected {wanted}, but the text ends here.")
    found = next(_FOUND.finditer(text, place))[0]
    if found in ('"', "“", "”", "„", "`", "'", "‘") and "TEXT" in expected:
        cause = f"This {found} is not closed on its line."
        if "\\" in text[place : text.find("\n", place)]:
            cause += " A backslash inside quotes is written twice."
        return MistakeError(place, cause)
    if found != "\n" and not found[0].isprintable():
        return MistakeError(place, f"{character_name(found[0])} cannot stand here.")
    error = ErrorContext(
        text,
        place,
        found,
        expected,
        last=str(last or ""),
        last_start=(last.start_pos or 0) if last else place,
        last_is_term=last is not None and last.type in ("WORD", "NUMBER", "DATE", "TIME"),
        open_bracket=str(opened[-1]) if opened else "",
        open_score=_score_before(text, opened[-1].start_pos or 0) if opened else "",
    )
    return MistakeError(
        place, f"Expected {wanted}, but found {_shown(found)}. {hint(error)}".strip()
    )


def _score_before(text: str, bracket: int) -> str:
    found = re.search(r"(?i)\b(count|sum) *\($", text[max(0, bracket - 20) : bracket + 1])
    return found[1].lower() if found else ""


def _shown(found: str) -> str:
    names = {"\n": "the end of the line", **dict.fromkeys("'‘’", "a single quote")}
    return names.get(found, f"'{shortened(found)}'")


def _wanted(expected: set[str]) -> str:
    """The expected terminals in plain words, such as "a value or a name"."""
    if "WORD" in expected and "NOT" in expected and "IN" not in expected:
        return "a condition or a rule" if "IF" in expected else "a condition or a name"
    if "NUMBER" in expected:
        if "FUNCTION" in expected:
            return "a value or a name"
        return "a value or 'if'" if "IF" in expected else "a value"
    if "OPEN" in expected and "KIND" not in expected:
        return "a list of values in braces"
    if "WORD" in expected:
        return "a name"
    if "READ_OPTION" in expected:
        return "a setting such as percent, unit, missing, decimal or date_order"
    if "KIND" in expected:
        return "boolean, number, integer, date, time or a list of values in braces"
    if "COMPARATOR" in expected and "CLOSE" in expected and "_AND" not in expected:
        return "',', '<' or '}'" if "COMMA" in expected else "a closing bracket"
    phrases = []
    # After a whole comparison the grammar would also take a chain, which is seldom what was meant.
    if "IS" in expected and "_AND" in expected:
        phrases.append("a comparison such as '='")
    said_already = {"IN", "_OR"} if "_AND" in expected else set()
    if "QUERY" in expected:  # A conditional expression is seldom what was meant.
        said_already.add("IF")
    plain_or = {"_OR": "'or'"} if "END_OF_LINE" not in expected else {}
    phrases += [
        phrase for each, phrase in (_PHRASES | plain_or).items() if each in expected - said_already
    ]
    return either(phrases or ["something else"])
