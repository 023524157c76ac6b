"""The likely fix for a syntax error."""

import re
from dataclasses import dataclass

from logictree.language.mistakes import shortened
from logictree.model.values import RESERVED_WORDS
from logictree.runtime.errors import suggestion


@dataclass(frozen=True)
class ErrorContext:
    """Where the parser stopped: at `found`, when only the `expected` terminals could come."""

    text: str
    place: int
    found: str
    expected: set[str]
    last: str
    """The last token that fitted, or "" at the start of the text."""
    last_start: int
    last_is_term: bool
    open_bracket: str
    open_score: str
    """The word before that bracket, if it is count or sum."""


_KEYWORDS = {
    "_THEN": ["then"],
    "IF": ["if"],
    "ELSE": ["else"],
    "_AND": ["and", "or", "xor", "nand", "nor", "xnor", "implies"],
    "IN": ["in"],
    "MISSING": ["missing"],
    "KIND": ["boolean", "number", "integer", "date", "time"],
    "_FROM": ["from"],
    "_TO": ["to"],
    "_DEFAULT": ["default"],
}
_DATE_HINT = "A date is written year-month-day, as in 2024-03-01, with no time of day."
_TIME_HINT = "A time is written on the 24-hour clock, to the second, as in 09:30 or 17:45:30."
_NUMBER_HINT = "A number has a decimal point, and no unit or thousands mark, as in 1234.5."
_ORDER_HINT = "Write <, <=, > or >=."
_POWER_HINT = "A power is a whole number from 2 to 9, as in x^2. For exclusive or, write xor."
_ARITHMETIC_HINT = "Arithmetic has + - * /, abs, min and max. Compute anything else as a column."
# Habits from other languages, matched against the text from the start of the last good token.
_HABITS = [
    (r"=!|!\s*<|!\s*>", "Write != for 'is not', and not before a comparison."),
    (r"\S*\s*\$[^\n$]*\\|\$[^\n]*\\", "Put one pair of $ signs around the whole formula, or none."),
    (r"[<>!] +=", "Write the sign with no space inside it."),
    (r"\S*\s*(?:<-+\s|[←⇐⊂])", "An implication points to the right, as in q -> p."),
    (r"\S*\s*(?:[∀∃]|\\forall|\\exists)", "The logic is propositional, with no quantifiers."),
    (
        r"\S*\s*(?:[⊢⊨∴]|\|[-=]|\\vdash|\\models)",
        "Write an argument as (p and q) -> r, and verify it.",
    ),
    (r"\S*\s*(?:\^\s*\d|\*\*)", _POWER_HINT),
    (r"else\s+if\b|elif\b", "The first rule starts with a plain 'if'."),
    (r"\S*?\s*\d{1,4}([-/.])\d{1,2}\1\d|\d{4}-\d\d-\d\d[ T]+\d\d?:", _DATE_HINT),
    (r"\d\d?(?::\d\d)*(?:\s*[ap]\.?m\b|:\d(?!\d)|:\d\d:\d\d\.)", _TIME_HINT),
    (r"[-+]?\d+[,'’_ \u00a0\u202f]\d", _NUMBER_HINT),
    (r"\S*\s*(?://|/\*|--)", "A comment starts with #."),
    (r"\S*\s*(?:%|(?:mod|div)\b)", _ARITHMETIC_HINT),
    (r"[\w.]+\(", f"There is no such function. {_ARITHMETIC_HINT}"),
    (r"distinct\s+from\b", "Write = or !=, which are never NULL here."),
    (r"\S*\s*unless\b", "Write 'or' for 'unless'."),
    (r"\S*\s*(?:greater|less|more|fewer|over|under|above|below|exceeds)\b", _ORDER_HINT),
]
_UNBROKEN = re.compile(r"[^\s(){},=#]*")
_SPACED_NAME = re.compile(r"\w+(?:[ ]\w+){0,5}?(?=\s*(?:[=<>≠≤≥:]|!=)|\s+(?:in|is)\b)")
_STARTS_TEST = re.compile(r"(?:,\s*)?(?:\w+|`[^`\n]*`)\s*(?:[=<>≠≤≥]|!=|in\b|is\b)")
_SIGNS = ("=", "==", "!=", "<", "<=", ">", ">=", "≠", "≤", "≥")


def hint(error: ErrorContext) -> str:
    """A sentence with the likely fix for a syntax error, or "" if none is likely."""
    return (
        _reserved_word_hint(error)
        or _score_hint(error)
        or _definition_hint(error)
        or _other_language_hint(error)
        or _misplaced_word_hint(error)
        or _misspelling_hint(error)
        or _missing_quotes_hint(error)
    )


def _wants_name(error: ErrorContext) -> bool:
    if "WORD" in error.expected:
        return "NUMBER" not in error.expected or "NOT" in error.expected
    return "COLON" in error.expected or {"IS", "_AND"} <= error.expected


def _reserved_word_hint(error: ErrorContext) -> str:
    could_be_name = (
        error.last.lower() in ("attribute", "target", "not") and "WORD" in error.expected
    )
    if could_be_name and error.found.lower() in (*_SIGNS, "in", "is"):
        return f"{error.last} is a reserved word: write `{error.last}` if it is a name."
    return ""


def _score_hint(error: ErrorContext) -> str:
    word = error.found.lower()
    if error.open_score and word == ";":
        return "Put commas between the terms."
    if error.open_score == "count" and word == "if" and error.last[:1].isdigit():
        return "A count takes conditions alone. For points, write sum(2 if a, 1 if b)."
    if error.open_score == "sum" and "IF" in error.expected and word in (",", ")"):
        return "A sum adds points, as in sum(2 if a, 1 if b). To add columns, write a + b."
    is_last_term = not re.match(r"[^\n()]*\)", error.text[error.place : error.place + 200])
    if error.open_score == "sum" and word == "else" and not is_last_term:
        return "Give the other points a term of their own, as in sum(2 if a, 1 if not a)."
    return ""


def _definition_hint(error: ErrorContext) -> str:
    line = error.text[error.text.rfind("\n", 0, error.place) + 1 : error.place]
    if error.found == "," and re.fullmatch(r"(?i)\s*let\s+\S+\s*=\s*[(\[{][^,]*", line):
        return "A constant is one value. For a list, name the test: let name = x in {a, b}"
    is_constant = re.fullmatch(r"(?i)\s*let\s+\S+\s*=\s*[-+]?[\d.]*", line)
    return _NUMBER_HINT if is_constant and error.found in ("$", "€", "£") else ""


def _other_language_hint(error: ErrorContext) -> str:
    near = error.text[error.last_start : error.last_start + 200]
    return next((fix for habit, fix in _HABITS if re.match(habit, near, re.IGNORECASE)), "")


def _misplaced_word_hint(error: ErrorContext) -> str:
    """A hint for a sign or a reserved word that belongs elsewhere."""
    word, expected = error.found.lower(), error.expected
    if (
        word == "if"
        and "WORD" in expected
        and "NOT" in expected
        and not _STARTS_TEST.match(error.text, error.place)
    ):
        return "A formula goes here, not a rule. Write 'a implies b' for 'if a then b'."
    if word in RESERVED_WORDS and "WORD" in expected:
        if not _wants_name(error):
            return f'It is a reserved word: write "{error.found}" if it is a value.'
        if _STARTS_TEST.match(error.text, error.place) or "NOT" not in expected:
            return f"It is a reserved word: write `{error.found}` if it is a name."
        return ""
    if error.open_bracket and word in ("then", "if", "else", "attribute", "target"):
        return f"A {error.open_bracket} before it is still open."
    if word in ("nand", "nor", "xnor", *"⊼⊽↑↓⊙") or (
        word in ("and", "or", "xor") and _follows_nand_or_nor(error)
    ):
        return "nand, nor and xnor join just two operands. Add brackets."
    if word == "let" or error.last.lower() == "let":
        return "Each let has its own line above the rules, as in: let name = FORMULA"
    if word == ")" and not error.open_bracket:
        return "No ( is open here."
    if word in ("attribute", "target"):
        return "Declarations come first, each on its own line."
    if "END_OF_LINE" in expected and word in ("from", "to", "or", "default", "positive"):
        return "The order is: from, to, or missing, default, positive."
    if "END_OF_LINE" in expected and word == "if":
        return "Start the rules on a new line."
    if word == "then" and "$END" in expected:
        return "A rule starts with 'if'."
    if word in ("if", "else") and "$END" in expected:
        return "Nothing comes after a bare formula or the closing 'else'."
    if word in ("+", "*", "/", "and") and "$END" in expected and "ELSE" in expected:
        return "An outcome is one value, as in 'then Yes'."
    if word == "...":
        return "Only a declaration's list can end with it."
    return ""


def _follows_nand_or_nor(error: ErrorContext) -> bool:
    line = error.text[error.text.rfind("\n", 0, error.place) + 1 : error.place]
    return bool(re.search(r"\b(?:nand|x?nor)\b", line, re.IGNORECASE))


def _misspelling_hint(error: ErrorContext) -> str:
    if not error.found.isalpha() or error.found.lower() in RESERVED_WORDS:
        return ""
    keywords = [word for terminal in error.expected for word in _KEYWORDS.get(terminal, ())]
    if "IS" in error.expected and error.text[error.last_start - 1 : error.last_start] in "\n":
        # The line's first word was taken for a name.
        opener = "if" if error.last.lower() == "fi" else error.last
        if nearest := suggestion(opener, ["attribute", "target", "if"]):
            return nearest.strip()
    near = sorted(word for word in keywords if word[0] == error.found[0].lower())
    return suggestion(error.found, near).strip()


def _missing_quotes_hint(error: ErrorContext) -> str:
    """A hint for a name or a value that holds spaces or punctuation."""
    text, expected = error.text, error.expected
    if "_AND" in expected and "IS" not in expected and _STARTS_TEST.match(text, error.place):
        return "Join conditions with 'and' or 'or'."
    start = error.last_start if error.last_is_term else error.place
    if _wants_name(error):
        name = _SPACED_NAME.match(text, start)
        if not name or name.end() <= error.place or RESERVED_WORDS & {*name[0].lower().split()}:
            return ""
        return (
            f"If it is one name, write it in backticks: `{shortened(name[0])}`. In a shell, put "
            "the formula in single quotes."
        )
    whole = text[start : next(_UNBROKEN.finditer(text, error.place)).end()]
    is_one = error.found[0] not in '(){},="`“' and not re.search(r'[\n"`“]', whole)
    if not is_one or not (error.last_is_term or "WORD" in expected) or error.found in _SIGNS:
        return ""
    if not whole.strip() or whole.split()[-1].lower() in RESERVED_WORDS:
        return ""
    if text[max(0, start - 10) : start].rstrip().endswith(("<", ">", "<=", ">=", "≤", "≥")):
        return "" if error.last_is_term and " " in whole else _NUMBER_HINT
    return f'If it is one value, write it in quotes: "{shortened(whole)}".'
