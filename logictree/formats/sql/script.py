"""The text of a file as statements, with what it shows of its engine and of any templates."""

import logging
import re
from typing import Any, NamedTuple

import sqlglot
from sqlglot import ErrorLevel, exp

from logictree.runtime.errors import LimitError, ModelError, suggestion

MAX_SQL_LENGTH = 20_000_000

Node = Any
"""One of sqlglot's expressions."""

ENGINES = ("postgres", "sqlite", "spark", "duckdb")
# The first to parse decides. DuckDB's CASE reads as PostgreSQL's does.
_GRAMMARS = (*ENGINES, "tsql", "snowflake", "bigquery", "mysql", "oracle")
_SHOWN_LETTERS = 70
_QUOTED = re.compile(r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'|"[^"]*"|`[^`]*`""", re.DOTALL)
_TAG = re.compile(r"\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|\{#.*?(?:#\}|\Z)", re.DOTALL)
_NAMED_DIALECT = re.compile(r"(?:--|/\*)\s*dialect *: *([^\s*]*)", re.IGNORECASE)
# PostgreSQL would take [name] for an array, and @name for an absolute value.
_OF_SQL_SERVER = re.compile(r"(?<![\w\])\s])\s*\[|\b(?!array)\w+\s+\[|@\w", re.IGNORECASE)
# PostgreSQL would take the unit for a column. In the text that is searched, 'day' is a blank.
_UNIT_FIRST = re.compile(r"\bdate_?diff\s*\(\s*(?:day\s*)?,", re.IGNORECASE)
_CHOICE = re.compile(r"\b(?:case\b|(?:i+f+|decode|nvl2)\s*\()", re.IGNORECASE)
# SQL Server's scripts end a batch with GO on a line of its own.
_STATEMENT_END = re.compile(r";|^go(?=[ \t\r]*$)|\Z", re.IGNORECASE | re.MULTILINE)


class Script(NamedTuple):
    text: str
    """The text that was parsed, in which each template has given way to as many characters."""
    statements: list[Node]
    grammar: str
    """The dialect in which sqlglot parsed it, which may not be the one that it was written in."""
    engine: str
    """The engine that the file names; empty if it names none."""
    has_double_colons: bool
    templates: list[tuple[int, int]]
    """Where each of dbt's tags starts and ends."""

    @property
    def has_control_tags(self) -> bool:
        """Whether tags such as `{% if %}` may leave out some of the text."""
        return any(self.text[start] != "_" for start, _ in self.templates)

    def has_template(self, node: Node) -> bool:
        """Whether a tag lies in a CASE, whose meaning it may then change."""
        if not self.templates:
            return False
        places = [part.meta for part in node.walk() if part._meta and "start" in part.meta]
        if not places:
            return False
        # Only names and constants know their places, so look from the keyword before them.
        first, last = min(at["start"] for at in places), max(at["end"] for at in places)
        first = max((at.start() for at in _CHOICE.finditer(self.text, 0, first)), default=first)
        return any(start <= last and first < end for start, end in self.templates)


def parsed_script(text: str) -> Script:
    """The statements of a file, in the dialect that it names or else in the first that fits."""
    if len(text) > MAX_SQL_LENGTH:
        raise LimitError(f"it is past the limit for SQL, {MAX_SQL_LENGTH:,} characters.")
    text, templates = _without_templates(text)
    engine, text = _named_engine(text), _deciding_statements(text)
    code = _QUOTED.sub(" ", text)
    grammars: tuple[str, ...] = (engine,) if engine else _GRAMMARS
    if not engine and _OF_SQL_SERVER.search(code):
        grammars = ("tsql", "sqlite", *_GRAMMARS)
    elif not engine and _UNIT_FIRST.search(code):
        grammars = ("duckdb", "snowflake")
    places = []
    for grammar in dict.fromkeys(grammars):
        try:
            statements = _statements(text, grammar)
        except sqlglot.errors.ParseError as error:
            places += error.errors[:1]
            continue
        if not engine and grammar == "sqlite" and "`" in text:
            _require_plain_strings(statements, text)
        return Script(text, statements, grammar, engine, "::" in code, templates)
    place = max(places, key=lambda each: (each["line"], each["col"]), default=None)
    where = f"at line {place['line']}, near `{place['highlight']}`" if place else "up to its end"
    remedy = "If its templates write SQL, load what `dbt compile` makes of it." if templates else ""
    raise ModelError(f"it cannot be read as SQL {where}.", remedy)


def too_deep() -> LimitError:
    """The error for SQL that overflows Python's stack."""
    return LimitError("its brackets or its CASEs nest deeper than can be parsed, about 40 levels.")


def spelt(node: Node) -> str:
    """A node as SQL text, without its comments."""
    return str(node.sql(comments=False, unsupported_level=ErrorLevel.IGNORE))


def line_of(node: Node) -> int | None:
    """The line of a node's first name or constant."""
    parts = node.walk(bfs=False)
    return next((part.meta["line"] for part in parts if part._meta and "line" in part.meta), None)


def unreadable(node: Node, cause: str, remedy: str = "") -> ModelError:
    """An error that quotes a node, with its line, and goes on with the `cause`."""
    text, line = " ".join(spelt(node).split()), line_of(node)
    if len(text) > _SHOWN_LETTERS:
        text = text[:_SHOWN_LETTERS] + "..."
    where = f"on line {line}, " if line else ""
    return ModelError(f"{where}`{text}` {cause}.", remedy)


def _without_templates(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text with a name for each `{{ value }}` and blanks for other tags; and their places."""
    has_tags = re.search(r"\{[{%#]", _QUOTED.sub(" ", text))
    if not (has_tags or re.search(r"\{\{\s*(?:env_)?var\(", text)):
        return text, []
    places = []

    def stand_in(tag: re.Match[str]) -> str:
        blank = _blanked(tag[0])
        if re.match(r"\{#|\{\{-?\s*config\b", tag[0]):
            return blank
        places.append(tag.span())
        if tag[0].startswith("{%"):
            return blank
        first_line = blank.partition("\n")[0]
        return "_" * len(first_line) + blank[len(first_line) :]

    return _TAG.sub(stand_in, text), places


def _deciding_statements(text: str) -> str:
    """The text with blanks for each statement that has no CASE, which then need not parse."""
    code = _QUOTED.sub(lambda quoted: _blanked(quoted[0]), text)
    if "\\" in text or not _CHOICE.search(code):  # A backslash may hide where a string ends.
        return text
    kept, start = [], 0
    for end in _STATEMENT_END.finditer(code):
        statement = text[start : end.start()]
        is_needed = _CHOICE.search(code, start, end.start())
        kept += [statement if is_needed else _blanked(statement), ";".ljust(len(end[0]))]
        start = end.end()
    return "".join(kept)


def _blanked(text: str) -> str:
    """Spaces that keep later text at its place and on its line."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _named_engine(text: str) -> str:
    """The engine in a comment such as `-- dialect: spark`; empty if there is none."""
    for quoted in _QUOTED.finditer(text):
        if named := _NAMED_DIALECT.match(quoted[0]):
            engine = named[1].lower().replace("postgresql", "postgres")
            if engine in ENGINES:
                return engine
            # A block comment further down may be an author's remark, copied from their rules.
            if quoted[0].startswith("--") or not text[: quoted.start()].strip():
                raise ModelError(
                    f"it names the dialect `{named[1]}`, but the engines whose meaning is known "
                    f"are {', '.join(ENGINES)}.",
                    suggestion(engine, ENGINES).strip()
                    or "Without that comment it is read as standard SQL.",
                )
    return ""


def _statements(text: str, grammar: str) -> list[Node]:
    logger = logging.getLogger("sqlglot")  # It logs what it cannot parse, and we say so ourselves.
    was_disabled, logger.disabled = logger.disabled, True
    try:
        found = [each for each in sqlglot.parse(text, grammar) if each]
    except Exception as error:  # On some malformed text sqlglot fails with one of Python's own.
        if isinstance(error, RecursionError) or isinstance(error.__cause__, RecursionError):
            raise too_deep() from None
        raise sqlglot.errors.ParseError("", getattr(error, "errors", [])) from None
    finally:
        logger.disabled = was_disabled
    for statement in found:
        if isinstance(statement, exp.Command) and re.search(r"(?i)\bcase\b", spelt(statement)):
            raise sqlglot.errors.ParseError("")  # It gave up on this one, and kept only its text.
    return [each for each in found if not isinstance(each, exp.Semicolon)]


def _require_plain_strings(statements: list[Node], text: str) -> None:
    """Refuse a backslash in a string, an escape to Spark, unless the SQL is evidently SQLite's."""
    if "\\" not in text or re.search(r"COLLATE (?:NOCASE|BINARY)|TYPEOF\(.*\* 0", text):
        return
    for literal in (each for statement in statements for each in statement.find_all(exp.Literal)):
        is_tested = literal.is_string and literal.find_ancestor(exp.Case, exp.If)
        if is_tested and "\\" in literal.name:
            raise unreadable(
                literal,
                "has a backslash, which engines read differently",
                "Open the file with `-- dialect: spark` or `-- dialect: sqlite`.",
            )
