"""The likely mend for a syntax error."""

import re
from dataclasses import dataclass

from logictree.language.diagnostics.mistakes import NO_ARITHMETIC, shortened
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
    "_IN": ["in"],
    "MISSING": ["missing"],
    "KIND": ["boolean", "number", "integer", "date", "time"],
    "_FROM": ["from"],
    "_TO": ["to"],
    "_DEFAULT": ["default"],
}
_DATE_HINT = "A date is written year-month-day, as in 2024-03-01, with no time of day."
_TIME_HINT = "A time is written on the 24-hour clock, to the second, as in 09:30 or 17:45:30."
_NUMBER_HINT = "A number has a decimal point, and no unit or thousands mark, as in 1234.5."
AT_LEAST_HINT = "Write >= for 'at least', since => is 'implies'."
_ALGEBRA_HINT = "use --notation algebra (notation='algebra')."
_MISSING_HINT = "Write 'is missing' or 'is not missing'."
# Habits from other languages, matched against the text from the start of the last good token.
_HABITS = [
    (r"<>|!==|=!|not\s*=", "Write != for 'is not'."),
    (r"===", "Write = or ==."),
    (r"[-+]?\d\S*\s*=>", AT_LEAST_HINT),
    (r"\S*\s*\$[^\n$]*\\|\$[^\n]*\\", "Leave out the $ signs around a LaTeX formula."),
    (r"(?:\S*\s*)?\\(?:overline|bar)\b", "Write \\neg before what the bar covers."),
    (r"\w+_\{", "Write a subscript without braces, as in p_1."),
    (r"=<", "Write <= for 'at most'."),
    (r"[<>!] +=", "Write the sign with no space inside it."),
    (r"(?:!?=+|≠)\s*missing\b", _MISSING_HINT),
    (r"(?:is|not)\s+(?:null|none|nan?|blank|empty)\b", _MISSING_HINT),
    (r"[{,]\s*missing\b", "Add 'or missing' after a declaration, or 'or x is missing' to a test."),
    (r"is\s+\S", "To compare with a value, write =."),
    (r"in\b\s*[^\s{]", "The values go in braces, as in {a, b}."),
    (r":\s*(?:float|real|double|decimal|numeric)\b", "Did you mean number?"),
    (r":\s*(?:str|string|text|category)\b", "List its values, as in {a, b}, or {...} for any."),
    (r"\S+\s+between\b", "Write a range as 2 <= x <= 6."),
    (r"\S+\s+(?:elif|elsif|elseif)\b", "Write 'else if'."),
    (r"then\s+if\b", "Rules do not nest. Join the conditions with 'and'."),
    (r"else\s+if\b", "The first rule starts with a plain 'if'."),
    (r"\S+\.(?:rules|json|pmml|txt)\s*\Z", "This looks like a file's name, not like its text."),
    (r"\d{1,4}([-/.])\d{1,2}\1\d|\d{4}-\d\d-\d\d +\d\d?:", _DATE_HINT),
    (r"\d\d?(?::\d\d)*(?:\s*[ap]\.?m\b|:\d(?!\d)|:\d\d:\d\d\.)", _TIME_HINT),
    (r"[-+]?\d+[,'’_ \u00a0\u202f]\d", _NUMBER_HINT),
    (r"\S*\s*(?://|/\*|--)", "A comment starts with #."),
    (r"[^\s;]*\s*;", "Start a new line in place of the semicolon."),
    (
        r"(?:[^\W\d]{1,3}\d*|\))['’′](?-i:(?![a-z]{2}|[st]\b|[A-Z][a-z]))",
        f"For a prime, {_ALGEBRA_HINT}",
    ),
    (r"\S*\s*['‘’]", 'A value goes in "double quotes", and a name in `backticks`.'),
    (r"\S*\s*\[", "Conditions are grouped with ( ), and values are listed in { }."),
    (
        r"(?-i:(?:[A-Z]\d*)+|[a-z]\d*|\))\s*[+⋅∙]\s*(?-i:[(A-Za-z](?![a-z]))",
        f"For + as or, {_ALGEBRA_HINT} {NO_ARITHMETIC}",
    ),
    (r"(?-i:[A-Z]\d*\s*\*\s*[(A-Z](?![a-z]))", f"For * as and, {_ALGEBRA_HINT} {NO_ARITHMETIC}"),
    (r"\S+ +[-/] |[\w`.)]+\s*[+*×÷]\s*[\w`(]|\S*\w +-\d", NO_ARITHMETIC),
    (r"(?:abs|min|max|round|sqrt|log|mean|avg)\(", NO_ARITHMETIC),
]
_UNBROKEN = re.compile(r"[^\s(){},=#]*")
_STARTS_TEST = re.compile(r"(?:,\s*)?(?:\w+|`[^`\n]*`)\s*(?:[=<>≠≤≥]|!=|in\b|is\b)")
_SIGNS = ("=", "==", "!=", "<", "<=", ">", ">=", "≠", "≤", "≥")


def hint(error: ErrorContext) -> str:
    """One sentence, or nothing if no cause is likely."""
    return (
        _reserved(error)
        or _in_score(error)
        or _in_definition(error)
        or _habit(error)
        or _misplaced(error)
        or _misspelt(error)
        or _unquoted(error)
    )


def _wants_name(error: ErrorContext) -> bool:
    only_words = "WORD" in error.expected and "NUMBER" not in error.expected
    return only_words or bool(error.expected & {"_IS", "COLON", "OPEN"})


def _reserved(error: ErrorContext) -> str:
    could_be_name = (
        error.last.lower() in ("attribute", "target", "not") and "WORD" in error.expected
    )
    if could_be_name and error.found.lower() in (*_SIGNS, "in", "is"):
        return f"{error.last} is a reserved word: write `{error.last}` if it is a name."
    return ""


def _in_score(error: ErrorContext) -> str:
    word = error.found.lower()
    if error.open_score and word == ";":
        return "Put commas between the terms."
    if error.open_score == "count" and word == "if" and "COMMA" not in error.expected:
        return "A count takes conditions alone. For points, write sum(2 if a, 1 if b)."
    if error.open_score == "sum" and "IF" in error.expected and word in (",", ")"):
        return f"A sum adds points, as in sum(2 if a, 1 if b). {NO_ARITHMETIC}"
    is_last_term = not re.match(r"[^\n()]*\)", error.text[error.place : error.place + 200])
    if error.open_score == "sum" and word == "else" and not is_last_term:
        return "Give the other points a term of their own, as in sum(2 if a, 1 if not a)."
    return ""


def _in_definition(error: ErrorContext) -> str:
    line = error.text[error.text.rfind("\n", 0, error.place) + 1 : error.place]
    if not (value := re.fullmatch(r"(?i)\s*let\s+\S+\s*=\s*([-+]?[\d.]+)?", line)):
        return ""
    if error.found == "{" and not value[1]:
        return "A constant is one value. For a list, name the test: let name = x in {a, b}"
    return _NUMBER_HINT if error.found in ("%", "$", "€", "£") else ""


def _habit(error: ErrorContext) -> str:
    near = error.text[error.last_start : error.last_start + 200]
    return next((mend for habit, mend in _HABITS if re.match(habit, near, re.IGNORECASE)), "")


def _misplaced(error: ErrorContext) -> str:
    """A hint for a sign or a reserved word that belongs elsewhere."""
    word, expected = error.found.lower(), error.expected
    if word in RESERVED_WORDS and "WORD" in expected:
        quote, role = ("`", "name") if _wants_name(error) else ('"', "value")
        return f"It is a reserved word: write {quote}{error.found}{quote} if it is a {role}."
    if error.open_bracket and word in ("then", "if", "else", "attribute", "target"):
        return f"A {error.open_bracket} before it is still open."
    if word in ("nand", "nor", "xnor") or (word in ("and", "or", "xor") and _has_unchained(error)):
        return "nand, nor and xnor join just two operands. Add brackets."
    if word == "let" or error.last.lower() == "let":
        return "Each let has its own line above the rules, as in: let name = FORMULA"
    if word == ")" and not error.open_bracket:
        return "No ( is open here."
    if word in ("attribute", "target"):
        return "Declarations come first, each on its own line."
    if "END_OF_LINE" in expected and word in ("from", "to", "or", "default"):
        return "The order is: from, to, or missing, default."
    if "END_OF_LINE" in expected and word == "if":
        return "Start the rules on a new line."
    if word == "then" and "$END" in expected:
        return "A rule starts with 'if'."
    if word in ("if", "else") and "$END" in expected:
        return "Nothing comes after a bare formula or the closing 'else'."
    if word == "=" and "$END" in expected and "_AND" not in expected:
        return "Give the outcome alone, as in 'then Yes'."
    if word == "...":
        return "Only a declaration's list can end with it."
    return ""


def _has_unchained(error: ErrorContext) -> bool:
    line = error.text[error.text.rfind("\n", 0, error.place) + 1 : error.place]
    return bool(re.search(r"\b(?:nand|x?nor)\b", line, re.IGNORECASE))


def _misspelt(error: ErrorContext) -> str:
    if not error.found.isalpha() or error.found.lower() in RESERVED_WORDS:
        return ""
    keywords = [word for terminal in error.expected for word in _KEYWORDS.get(terminal, ())]
    if "_IS" in error.expected and error.text[error.last_start - 1 : error.last_start] in "\n":
        # The line's first word was taken for a name.
        opener = "if" if error.last.lower() == "fi" else error.last
        if nearest := suggestion(opener, ["attribute", "target", "if"]):
            return nearest.strip()
    near = sorted(word for word in keywords if word[0] == error.found[0].lower())
    return suggestion(error.found, near).strip()


def _unquoted(error: ErrorContext) -> str:
    """A hint for a name or a value that holds spaces or punctuation."""
    text, expected = error.text, error.expected
    if "_THEN" in expected and re.match(r":\s", text[error.place : error.place + 2]):
        return "Write 'then' in place of the colon."
    if "_AND" in expected and "_IS" not in expected and _STARTS_TEST.match(text, error.place):
        return "Join conditions with 'and' or 'or'."
    start = error.last_start if error.last_is_term else error.place
    whole = text[start : next(_UNBROKEN.finditer(text, error.place)).end()]
    is_one = error.found[0] not in '(){},="`“' and not re.search(r'[\n"`“]', whole)
    if not is_one or not (error.last_is_term or "WORD" in expected) or error.found in _SIGNS:
        return ""
    kinds = _KEYWORDS["KIND"] if "COLON" in expected else []
    if not whole.strip() or whole.split()[-1].lower() in (*RESERVED_WORDS, *kinds):
        return ""
    if text[max(0, start - 10) : start].rstrip().endswith(("<", ">", "<=", ">=", "≤", "≥")):
        if re.fullmatch(r"-[^\W\d]\w*", whole):
            return "A name takes no sign. Define the negative number with a let of its own."
        return "" if error.last_is_term and " " in whole else _NUMBER_HINT
    if _wants_name(error):
        mend = f"If it is one name, write it in backticks: `{shortened(whole.rstrip(':'))}`."
        return f"{mend} {NO_ARITHMETIC}" if error.found[0] in "-/" else mend
    return f'If it is one value, write it in quotes: "{shortened(whole)}".'
