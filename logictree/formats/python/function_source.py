"""A Python file's function and constants, found in its syntax tree. Nothing is run."""

import ast
import operator
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from logictree.runtime.errors import LimitError, ModelError, OptionError, ParseError, suggestion
from logictree.runtime.phrases import Option, Phrase

MAX_DEPTH = 60
"""How deep `if`s, or the parts of an expression, may nest. An `elif` adds no depth."""
MAX_PARTS = 12_000
"""The most parts in one expression, with its names written out."""
COLLECTIONS = (ast.Tuple, ast.List, ast.Set)
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_LARGEST_CONSTANT, _LARGEST_POWER = 1e300, 100
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_BUILT_IN = ("abs", "min", "max", "frozenset")


def refusal(node: ast.AST, cause: str, remedy: str = "") -> ParseError:
    """An error that gives a node's line and its code, followed by `cause`."""
    line = getattr(node, "lineno", None)
    code = "this"
    with suppress(RecursionError, ValueError):
        code = ast.unparse(node).partition("\n")[0]
    shown = code if len(code) <= MAX_DEPTH else code[:MAX_DEPTH] + "..."
    return ParseError(f"line {line}: `{shown}` {cause}", line, remedy=remedy)


def too_large(node: ast.AST, what: str) -> LimitError:
    return LimitError(f"line {getattr(node, 'lineno', 1)}: {what}, which is the limit.")


class Module:
    """A parsed file, and the names at its top that keep one value."""

    def __init__(self, content: bytes) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):  # Such as of "\d" in other code.
                self._tree = ast.parse(content)
        except (SyntaxError, ValueError) as error:
            line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            raise ParseError(f"line {line}: this is not Python: {cause}.", line) from None
        except (RecursionError, MemoryError):
            raise LimitError("the code nests more deeply than Python can parse.") from None
        if "exported by logictree" in (ast.get_docstring(self._tree) or ""):
            cause = "this is a module that logictree exported, whose helpers cannot be read."
            raise ModelError(cause, "Load the model that it came from.")
        everything = list(ast.walk(self._tree))
        self._bound = Counter(name for node in self._tree.body for name in names_bound(node))
        self._bound.update(
            name for n in everything if isinstance(n, ast.Global) for name in n.names
        )
        searched = {id(n.comparators[-1]) for n in everything if isinstance(n, ast.Compare)}
        self._handled = {
            node.id
            for node in everything
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
            if id(node) not in searched
        }
        hidden = [name for name in _BUILT_IN if name in self._bound or "*" in self._bound]
        self.names: dict[str, ast.expr | None] = dict.fromkeys(hidden)
        """Each constant's value, and None for a built-in that the file may have replaced."""
        for statement in self._tree.body:
            if "*" in names_bound(statement):  # It may bind any name again.
                self.names = dict.fromkeys(hidden)
            with suppress(ParseError, LimitError):
                self._take_constant(statement)

    def _take_constant(self, statement: ast.stmt) -> None:
        if (assigned := assignment(statement)) is None or self._bound[assigned[0]] > 1:
            return
        name, written = assigned
        value = substituted(written, self.names)
        # A list or a set that is more than searched might be changed.
        if isinstance(written, ast.List | ast.Set) and name in self._handled:
            return
        parts = value.elts if isinstance(value, COLLECTIONS) else [value]
        if all(isinstance(part, ast.Constant) for part in parts):
            self.names[name] = value

    def function(self, decision: str | None) -> ast.FunctionDef:
        """The function of that name, or else the only public one that takes parameters."""
        functions = {n.name: n for n in self._tree.body if isinstance(n, ast.FunctionDef)}
        public = [name for name in functions if not name.startswith("_")] or list(functions)
        public = [name for name in public if parameters_of(functions[name])] or public
        if not functions:
            raise ModelError("no function is defined at the top level.", "Put the rules in a def.")
        if decision is None and public[1:]:
            raise OptionError(
                f"there are several functions: {', '.join(public)}.",
                Phrase("Choose one, as in {}.", Option("decision", public[0])),
            )
        if decision is not None and decision not in functions:
            hint = suggestion(decision, functions) or f" It has {', '.join(public)}."
            raise OptionError(f"there is no function {decision}.{hint}")
        function = functions[decision or public[0]]
        for decorator in function.decorator_list:
            raise refusal(decorator, "is a decorator, which may change what the function returns.")
        if self._bound[function.name] > 1:
            raise refusal(function, "has a name that the file also gives to something else.")
        return function


def parameters_of(function: ast.FunctionDef) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]


def names_bound(statement: ast.AST) -> Iterator[str]:
    """The names that a statement binds or deletes in its own scope."""
    pending = [statement]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(name := getattr(node, "name", None), str):
            yield name
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def assignment(statement: ast.stmt) -> tuple[str, ast.expr] | None:
    """The name and the value in `name = value`, or None for any other statement."""
    match statement:
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if value:
            return name, value
    return None


def substituted(
    code: ast.expr,
    names: Mapping[str, ast.expr | None],
    replaced: Mapping[ast.expr, ast.expr] | None = None,
) -> ast.expr:
    """An expression with its names written out and its constant parts worked out as Python would.

    A name that maps to None has no value yet. Whatever is outside the subset is refused. With
    `replaced`, the code was written out before, and those of its parts change for others.
    """
    parts = 0

    def copy(node: ast.expr, depth: int, is_written: bool) -> ast.expr:
        nonlocal parts
        parts += 1
        if depth > MAX_DEPTH or parts > MAX_PARTS:
            raise too_large(
                code, f"an expression has over {MAX_DEPTH} levels or {MAX_PARTS:,} parts"
            )

        def inner(each: ast.expr) -> ast.expr:
            return copy(each, depth + 1, is_written)

        node = replaced.get(node, node) if replaced else node
        made: ast.expr
        match node:
            case ast.Name(name) if is_written:
                if (value := names.get(name)) is None:
                    raise refusal(node, *(_UNASSIGNED if name in names else _UNKNOWN_NAME))
                return copy(value, depth, False)
            case ast.Name(name):
                made = ast.Name(name)
            case ast.Constant(str() | int() | float() | None as constant):
                made = ast.Constant(constant)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                made = ast.Tuple(list(map(inner, items)))
            case ast.UnaryOp(sign, operand):
                made = ast.UnaryOp(sign, inner(operand))
            case ast.BinOp(_, ast.BitAnd() | ast.BitOr() | ast.BitXor()):
                raise refusal(node, "works on bits.", "Join tests with and, or and !=.")
            case ast.BinOp(left, sign, right):
                made = ast.BinOp(inner(left), sign, inner(right))
            case ast.BoolOp(word, operands):
                made = ast.BoolOp(word, list(map(inner, operands)))
            case ast.IfExp(test, yes, no):
                made = ast.IfExp(inner(test), inner(yes), inner(no))
            case ast.Compare(left, [sign], [right]):
                made = ast.Compare(inner(left), [sign], [inner(right)])
            case ast.Compare(left, signs, others):
                pairs = zip([left, *others], signs, others, strict=False)
                links = (ast.copy_location(ast.Compare(a, [s], [b]), node) for a, s, b in pairs)
                made = ast.BoolOp(ast.And(), list(map(inner, links)))
            case ast.Call(ast.Name(name), [_, *_] as given, []) if not is_written or (
                name in _BUILT_IN and name not in names
            ):
                if name == "frozenset" and isinstance(given[0], COLLECTIONS):
                    return inner(given[0])
                made = ast.Call(ast.Name(name), list(map(inner, given)), [])
            case ast.Call(ast.Attribute(text, "startswith" | "endswith" as method), [affix], []):
                made = ast.Call(ast.Attribute(inner(text), method), [inner(affix)], [])
            case ast.Call():
                raise refusal(node, "is a call, which cannot be read without running it.", _PASS_IT)
            case _:
                raise refusal(
                    node, "is no parameter, constant, comparison or arithmetic.", _PASS_IT
                )
        return ast.copy_location(_folded(ast.copy_location(made, node)), node)

    return copy(code, 0, not replaced)


_PASS_IT = "Make its value a parameter."
_UNASSIGNED = "is used on a path where it has not been assigned.", "Assign it on every path."
_UNKNOWN_NAME = (
    "is neither a parameter nor a constant that the file assigns once and leaves alone.",
    _PASS_IT,
)


def _folded(node: ast.expr) -> ast.expr:
    """Arithmetic on constants alone as its result."""
    match node:
        case ast.UnaryOp(sign, ast.Constant(int() | float() as number)):
            operands = [number]
        case ast.BinOp(
            ast.Constant(int() | float() as left), sign, ast.Constant(int() | float() as right)
        ):
            operands = [left, right]
        case _:
            return node
    if type(sign) not in _ARITHMETIC:
        return node
    with suppress(ArithmeticError):
        if not (isinstance(sign, ast.Pow) and abs(operands[1]) > _LARGEST_POWER):
            result = _ARITHMETIC[type(sign)](*operands)
            if not isinstance(result, complex) and abs(result) < _LARGEST_CONSTANT:
                return ast.Constant(result)
    raise refusal(node, "gives no number that can be held.")
