"""The attribute for each parameter of a Python function, from its annotation and from its uses."""

import ast
from collections.abc import Sequence
from typing import Any

from logictree.formats.python.function_flow import Step
from logictree.formats.python.function_source import parameters_of, refusal
from logictree.model.computed import shared_kinds
from logictree.model.reading import Reading
from logictree.model.schema import Attribute

_KINDS = {"bool": "boolean", "str": "category", "int": "integer", "float": "number"}
_WORDS = {"boolean": "True or False", "category": "text", "number": "a number"}
_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def attributes_of(function: ast.FunctionDef, steps: Sequence[Step]) -> dict[str, Attribute]:
    """The parameters that the steps use. One may be *missing* if the source allows for None."""
    uses = _Uses()
    for step in steps:
        uses.add_expression(step.code, is_truth=step.kind == "test")
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = dict(zip(positional[::-1], given.defaults[::-1], strict=False))
    defaults |= {a: d for a, d in zip(given.kwonlyargs, given.kw_defaults, strict=True) if d}
    used = [each for each in parameters_of(function) if each.arg in uses.names]
    annotated = {each.arg: uses.annotate(each, defaults.get(each)) for each in used}
    uses.settle_kinds()
    returned = [step.code for step in steps if step.kind == "return"]
    # As in `return age >= 18 and citizen`, a parameter is returned among True and False.
    if all(isinstance(c.value, bool | None) for c in returned if isinstance(c, ast.Constant)):
        for code in returned:
            if isinstance(code, ast.Name) and returned[1:]:
                uses.kinds.setdefault(code.id, "boolean")
    attributes = {}
    for name, kind in annotated.items():
        settled: Any = kind or uses.kinds.get(name, "category")
        is_text = settled == "category"
        # `if text` is about the empty text, and a file's empty cell is missing.
        may_be_empty = is_text and name in uses.truths
        attributes[name] = Attribute(
            name,
            settled,
            (*uses.texts.get(name, ()), "") if may_be_empty else tuple(uses.texts.get(name, ())),
            open=is_text,
            nullable=name in uses.nullable or may_be_empty,
            declared=kind == "boolean",  # An annotation gives a kind, but no range.
            reading=Reading(keep_case=is_text, verbatim=is_text),
        )
    return attributes


class _Uses:
    """What a function's expressions show of the types of its parameters."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.kinds: dict[str, str] = {}
        self.texts: dict[str, list[str]] = {}
        self.nullable: set[str] = set()
        self.truths: set[str] = set()
        """The parameters that are tested by themselves, as in `if member`."""
        self._alike: list[tuple[str, str, ast.expr]] = []
        """Two parameters that `==` compares, or twice one that `in` searches; and where."""

    def add_expression(self, code: ast.expr, is_truth: bool) -> None:
        """Record each use of a parameter. `is_truth` says that the code is tested, as by `if`."""
        if is_truth and isinstance(code, ast.Name):
            self.truths.add(code.id)
        match code:
            case ast.Name(name):
                self.names.add(name)
            case ast.BoolOp(_, operands):
                for operand in operands:
                    self.add_expression(operand, True)
            case ast.UnaryOp(ast.Not(), operand):
                self.add_expression(operand, True)
            case ast.Compare(left, [sign], [right]):
                for other in right.elts if isinstance(right, ast.Tuple) else [right]:
                    self._add_pair(left, sign if other is right else ast.Eq(), other, code)
                    self.add_expression(other, False)
                self.add_expression(left, False)
            case ast.Call(ast.Attribute(text), _):
                self._set_kind(text, "category", code)
                self.add_expression(text, False)
            case ast.Call(_, operands):
                self._add_numbers(operands, code)
            case ast.BinOp(left, _, right):
                self._add_numbers([left, right], code)
            case ast.UnaryOp(_, operand):
                self._add_numbers([operand], code)

    def _add_numbers(self, operands: Sequence[ast.expr], code: ast.expr) -> None:
        for operand in operands:
            self._set_kind(operand, "number", code)
            self.add_expression(operand, False)

    def _add_pair(self, left: ast.expr, sign: ast.cmpop, right: ast.expr, code: ast.expr) -> None:
        """Record what a comparison shows of the parameters on its two sides."""
        if isinstance(sign, ast.In | ast.NotIn):
            if isinstance(right, ast.Name):
                self._alike.append((right.id, right.id, code))
            return
        for one, other in ((left, right), (right, left)):
            if not isinstance(one, ast.Name):
                continue
            if isinstance(other, ast.Constant):
                self._add_constant(one, other.value, code)
            elif isinstance(sign, _ORDERS) or not isinstance(other, ast.Name):
                self._set_kind(one, "number", code)
            else:
                self._alike.append((one.id, other.id, code))

    def _add_constant(self, name: ast.Name, constant: object, code: ast.expr) -> None:
        if constant is None:
            self.nullable.add(name.id)
            return
        self._set_kind(name, _KINDS[type(constant).__name__], code)
        if isinstance(constant, str):
            self.texts.setdefault(name.id, []).append(constant)

    def _set_kind(self, node: ast.expr, kind: str, code: ast.AST) -> None:
        kind = "number" if kind == "integer" else kind
        if isinstance(node, ast.Name) and self.kinds.setdefault(node.id, kind) != kind:
            elsewhere = _WORDS[self.kinds[node.id]]
            cause = f"takes {node.id} for {_WORDS[kind]}, but elsewhere it is {elsewhere}."
            raise refusal(code, cause, "Use it one way.")

    def annotate(self, parameter: ast.arg, default: ast.expr | None) -> str | None:
        """The kind that a parameter's annotation gives, if any. Its default is a use of it."""
        name, kinds = ast.Name(parameter.arg), set()
        if isinstance(default, ast.Constant) and default.value is None:
            self.nullable.add(name.id)
        elif isinstance(default, ast.Constant) and name.id not in self.kinds:
            self._set_kind(name, _KINDS.get(type(default.value).__name__, "category"), parameter)
        pending = [parameter.annotation] if parameter.annotation else []
        while pending:
            match part := pending.pop():
                case ast.Constant(None):
                    self.nullable.add(name.id)
                case ast.BinOp(left, ast.BitOr(), right):
                    pending += [left, right]
                case ast.Subscript(head, inside) if _last_word(head) in ("Optional", "Union"):
                    pending += inside.elts if isinstance(inside, ast.Tuple) else [inside]
                    if _last_word(head) == "Optional":
                        self.nullable.add(name.id)
                case ast.Subscript(head, inside) if _last_word(head) == "Literal":
                    items = inside.elts if isinstance(inside, ast.Tuple) else [inside]
                    pending += [ast.Name(type(getattr(i, "value", i)).__name__) for i in items]
                case _ if _last_word(part) in _KINDS:
                    kinds.add(_KINDS[_last_word(part)])
                case _ if _last_word(part) not in ("Any", "object"):
                    raise refusal(parameter, "is of a type other than bool, int, float and str.")
        for kind in sorted(kinds):
            self._set_kind(name, kind, parameter)
        return max(kinds, default=None)  # Of a number and an integer, that is the number.

    def settle_kinds(self) -> None:
        """Give a kind to the parameters that only others show, or refuse a test that needs one."""
        self.kinds = shared_kinds(self.kinds, (each[:2] for each in self._alike))
        for name, other, code in self._alike:
            if name not in self.kinds:
                cause = f"depends on the type of {name}, which the source does not show."
                raise refusal(code, cause, f"Annotate it, as in {name}: str.")
            self._set_kind(ast.Name(other), self.kinds[name], code)
        for name in self.truths:
            self.kinds.setdefault(name, "boolean")


def _last_word(node: ast.expr) -> str:
    """`Optional` for both Optional and typing.Optional, and `int` for "int"."""
    match node:
        case ast.Name(word) | ast.Attribute(_, word) | ast.Constant(str() as word):
            return word
    return ""
