"""Plain words for a syntax error: what was expected, what was found, and the likely mend."""

import re
from collections.abc import Sequence

from lark import Token

from logictree.language.mistakes import MistakeError, shortened
from logictree.language.terms import character_name
from logictree.model.errors import suggestion
from logictree.model.values import RESERVED_WORDS

_FOUND = re.compile(r"""\w+|"[^"\n]*"|`[^`\n]*`|<->|->|[<>=!]=|\.\.\.|[-+]?[0-9.]+|.""", re.DOTALL)
_UNBROKEN = re.compile(r"[^\s(){},=#]*")

_KEYWORDS = {
    "_THEN": ["then"],
    "IF": ["if"],
    "ELSE": ["else"],
    "_AND": ["and", "or", "xor", "implies"],
    "_IN": ["in"],
    "MISSING": ["missing"],
    "KIND": ["boolean", "number", "integer", "date"],
    "_FROM": ["from"],
    "_TO": ["to"],
    "_DEFAULT": ["default"],
}
_DATE_HINT = "A date is written year-month-day, as in 2024-03-01, with no time of day."
_NUMBER_HINT = "A number has a decimal point and no thousands marks, as in 1234.5."
# Habits from other languages, matched against the text from the start of the last good token.
_HABITS = [
    (r"&&", "Write and, or a single &."),
    (r"\|\|", "Write or, or a single |."),
    (r"<>|!==|=!", "Write != for 'is not'."),
    (r"===", "Write = or ==."),
    (r"=>", "Write >= for 'at least', or -> for 'implies'."),
    (r"<=>", "Write <-> for 'if and only if'."),
    (r"=<", "Write <= for 'at most'."),
    (r"[<>!] +=", "Write the sign with no space inside it."),
    (r"(?:!?=+|≠)\s*missing\b", "Write 'is missing' or 'is not missing'."),
    (r"[{,]\s*missing\b", "Add 'or missing' after a declaration, or 'or x is missing' to a test."),
    (r"(?:is|not)\s+(?:null|none|nan?|blank|empty)\b", "Write 'is missing' or 'is not missing'."),
    (r"is\s+(?!not\b)\S", "To compare with a value, write =."),
    (r"in\s*[^\s{]", "The values go in braces, as in {a, b}."),
    (r"\S+\s+between\b", "Write a range as 2 <= x <= 6."),
    (r"\S+\s+(?:elif|elsif|elseif)\b", "Write 'else if'."),
    (r"then\s+if\b", "Rules do not nest. Join the conditions with and."),
    (r"\w+\.(?:rules|json|pmml|txt)\s*\Z", "This looks like a file's name, not like its text."),
    (r"(?:\W*|\w+\s+)\d{1,4}([-/.])\d{1,2}\1\d", _DATE_HINT),
    (r"\d{4}-\d\d-\d\d +\d\d?:", _DATE_HINT),
    (r"[-+]?\d+[,'’_ \u00a0\u202f]\d", _NUMBER_HINT),
    (r"\S*\s*(?://|/\*|--)", "A comment starts with #."),
    (r"\S*\s*;", "Start a new line in place of the semicolon."),
    (r"\S*\s*['‘’]", 'A value goes in "double quotes", and a name in `backticks`.'),
    (r"\S*\s*\[", "Conditions are grouped with ( ), and values are listed in { }."),
    (r"\S+ +[-+*/] ", "There is no arithmetic: a comparison holds one name against values."),
]


def diagnosis(
    text: str, place: int, expected: set[str], last: Token | None, stack: Sequence[object]
) -> MistakeError:
    """The mistake at `place`, where only the `expected` terminals could have come after `last`."""
    wanted = _wanted(expected, last)
    if place >= len(text):
        return _early_end(wanted, expected, last, stack)
    found = next(_FOUND.finditer(text, place))[0]
    if found in ('"', "“", "”", "„", "`"):
        closed = found not in '"`' and "”" in text[place + 1 :].partition("\n")[0]
        if not closed:
            return MistakeError(
                place,
                f"This {found} is not closed on its line. Inside quotes, a backslash is written "
                "twice.",
            )
    if not found.isprintable() and found != "\n":
        return MistakeError(place, f"{character_name(found)} cannot stand here.")
    shown = "the end of the line" if found == "\n" else f"'{shortened(found)}'"
    hint = (
        _habit(text, (last.start_pos or 0) if last else place)
        or _misplaced(found.lower(), expected, last)
        or _misspelt(found, expected)
        or _unquoted(text, place, expected, last)
    )
    return MistakeError(place, f"Expected {wanted}, but found {shown}. {hint}".rstrip())


def _early_end(
    wanted: str, expected: set[str], last: Token | None, stack: Sequence[object]
) -> MistakeError:
    if last is None:
        return MistakeError(0, "Expected a formula, but the text is empty.")
    opened = [each for each in stack if isinstance(each, Token) and each.value in ("(", "{")]
    if opened and expected & {"RPAR", "RBRACE"}:
        return MistakeError(opened[-1].start_pos or 0, f"This {opened[-1]} is never closed.")
    return MistakeError(last.end_pos or 0, f"Expected {wanted}, but the text ends here.")


def _wanted(expected: set[str], last: Token | None) -> str:
    """The expected terminals, as a person would sum them up."""
    if "OPEN" in expected:
        return "a condition or a rule" if "IF" in expected else "a condition or a name"
    if "NUMBER" in expected:
        return "a value or 'if'" if "IF" in expected else "a value"
    if "WORD" in expected:
        return "a name"
    if "KIND" in expected:
        return "boolean, number, integer, date or a list of values in braces"
    # After a whole comparison the grammar would also take a chain, which is seldom what was meant.
    compares = "COMPARATOR" in expected and ("_IS" in expected or "_AND" not in expected)
    phrases = ["a comparison such as '='"] * compares
    for terminal, phrase in [
        ("_AND", "'and', 'or'"),
        ("_THEN", "'then'"),
        ("IF", "'if'"),
        ("ELSE", "'else'"),
        ("_IN", "'in'" * (not compares)),
        ("MISSING", "'missing'"),
        ("_FROM", "'from'"),
        ("_TO", "'to'"),
        ("_OR", "'or missing'" * ("_AND" not in expected)),
        ("_DEFAULT", "'default'"),
        ("COLON", "':'"),
        ("COMMA", "','"),
        ("LBRACE", "'{'"),
        ("RBRACE", "'}'"),
        ("RPAR", "')'"),
        ("_END_OF_LINE", "the end of the line"),
        ("$END", "the end of the text"),
    ]:
        if terminal in expected and phrase:
            phrases.append(phrase)
    return " or ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _habit(text: str, start: int) -> str:
    near = text[start : start + 200]
    return next((hint for habit, hint in _HABITS if re.match(habit, near, re.IGNORECASE)), "")


def _misplaced(found: str, expected: set[str], last: Token | None) -> str:
    """A hint for a sign or a reserved word that belongs elsewhere."""
    if expected == {"$END"}:
        return "The closing 'else' comes last." + " Rules cannot test outcomes." * (found == "=")
    if found in RESERVED_WORDS and "WORD" in expected:
        mend = f"`{found}` if it is a name" if "OPEN" in expected else f'"{found}" if it is a value'
        if "NUMBER" not in expected:
            mend = f"`{found}` to use it as a name"
        return f"It is a reserved word: write {mend}."
    if found in ("attribute", "target"):
        return "Declarations come first, each on its own line."
    if "_END_OF_LINE" in expected and found in ("from", "to", "or", "default"):
        return "The order is: from, to, or missing, default."
    if "_END_OF_LINE" in expected and found == "if":
        return "Start the rules on a new line."
    if found == "then" and "_AND" in expected and "RPAR" not in expected:
        return "A rule starts with 'if'."
    if found in ("then", "if", "else") and "RPAR" in expected:
        return "A ( before it is still open."
    if found == ")" and "_AND" in expected:
        return "No ( is open here."
    if found == "=" and "ELSE" in expected:
        return "Give the outcome alone, as in 'then Yes'."
    if found == "..." and last is not None:
        return "Only a declaration's list can end with it."
    return ""


def _misspelt(found: str, expected: set[str]) -> str:
    keywords = [
        word for terminal in _KEYWORDS if terminal in expected for word in _KEYWORDS[terminal]
    ]
    if not found.isalpha() or found.lower() in RESERVED_WORDS:
        return ""
    near = [word for word in keywords if word[0] == found[0].lower()]
    return suggestion(found, near).strip()


def _unquoted(text: str, place: int, expected: set[str], last: Token | None) -> str:
    """A hint for a name or a value that holds spaces or punctuation."""
    start = place
    if last is not None and last.type in ("WORD", "NUMBER", "DATE"):
        start = last.start_pos or 0
        if "\n" in text[start:place] or text[place] in "(){},\n":
            return ""
        if hint := _misspelt(last.value, {"IF"}) or suggestion(last.value, ["attribute"]).strip():
            return hint if "_IS" in expected else ""
    elif "WORD" not in expected or text[place] in "<>=!&|^~≠≤≥" * ("OPEN" in expected):
        return ""
    whole = text[start : next(_UNBROKEN.finditer(text, place)).end()]
    if not whole or whole.split()[-1].lower() in RESERVED_WORDS:
        return ""
    if (
        "_IS" in expected
        or "COLON" in expected
        or ("WORD" in expected and "NUMBER" not in expected)
    ):
        return f"If it is one name, write it in backticks: `{shortened(whole.rstrip(':'))}`."
    return f'If it is one value, write it in quotes: "{shortened(whole)}".'
