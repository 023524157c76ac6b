"""The paths through a Python function, as steps whose expressions name only its parameters."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from logictree.formats.python.function_source import (
    MAX_DEPTH,
    Module,
    assignment,
    names_bound,
    parameters_of,
    refusal,
    substituted,
    too_large,
)

MAX_PATHS = 500
"""The most combinations of values that the local names may have at one statement."""
MAX_WORK = 200_000
"""The most parts of expressions in all the steps, with names written out on every path."""
_NO_ANSWER = ast.Constant(None)

StepKind: TypeAlias = Literal["test", "compute", "return"]


@dataclass(eq=False)
class Step:
    """A test, a value that is computed and so may raise, or a return."""

    kind: StepKind
    code: ast.expr
    line: int
    words: str = ""
    after: "dict[bool, Step]" = field(default_factory=dict)
    """The next step if a test is true or false. After a computed value it is under True."""


Exit: TypeAlias = tuple[Step, bool]
"""A way out of a step that is still to be joined to the next."""


class _Path(NamedTuple):
    """The ways that reach a statement with the same values in the local names."""

    exits: list[Exit]
    names: dict[str, ast.expr | None]
    assigned: frozenset[tuple[str, str]] = frozenset()


def steps_of(function: ast.FunctionDef, module: Module) -> list[Step]:
    """Every step, each after all that lead to it."""
    names: dict[str, ast.expr | None] = {**module.names}
    names |= {name: None for statement in function.body for name in names_bound(statement)}
    names |= {each.arg: None for each in (function.args.vararg, function.args.kwarg) if each}
    for each in parameters_of(function):
        names[each.arg] = ast.copy_location(ast.Name(each.arg), each)
    flow = _Flow()
    start = flow.add("compute", _NO_ANSWER, [], function.lineno)
    for path in flow.block(function.body, [_Path([(start, True)], names)], depth=0):
        flow.add("return", _NO_ANSWER, path.exits, function.end_lineno or function.lineno)
    return flow.steps


class _Flow:
    """Gathers the steps of a function, statement by statement."""

    def __init__(self) -> None:
        self.steps, self.work = list[Step](), 0

    def add(self, kind: StepKind, code: ast.expr, exits: list[Exit], line: int) -> Step:
        """A new step, to which the `exits` of earlier ones now lead."""
        step = Step(kind, code, line)
        for earlier, way in exits:
            earlier.after[way] = step
        self.steps.append(step)
        self.spend(sum(1 for _ in ast.walk(code)), code)
        return step

    def spend(self, work: int, node: ast.AST) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise too_large(node, f"the function's paths have over {MAX_WORK:,} parts in all")

    def block(self, statements: Sequence[ast.stmt], paths: list[_Path], depth: int) -> list[_Path]:
        """Add the steps of some statements, and return the paths that run past the last."""
        for statement in statements:
            if depth > MAX_DEPTH:
                raise too_large(statement, f"`if`s nest over {MAX_DEPTH} deep")
            if len(paths) > MAX_PATHS:
                raise too_large(
                    statement, f"the names have over {MAX_PATHS} combinations of values"
                )
            self.spend(len(paths), statement)
            if isinstance(statement, ast.If):
                paths = self.if_statement(statement, paths, depth)
            elif any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(statement)):
                raise refusal(statement, "makes the function a generator.")
            else:
                paths = [
                    later for path in paths for later in self.simple_statement(statement, path)
                ]
        return paths

    def if_statement(self, statement: ast.If, paths: list[_Path], depth: int) -> list[_Path]:
        """Add the steps of an `if` with its `elif`s and `else`, and return the paths past it."""
        finished: list[_Path] = []
        rest: Sequence[ast.stmt] = [statement]
        while len(rest) == 1 and isinstance(clause := rest[0], ast.If):
            passed, failed = [], []
            for path in paths:
                test = substituted(clause.test, path.names)
                yes, no = self.ask(test, path.exits, clause.lineno, ast.unparse(clause.test))
                passed.append(path._replace(exits=yes))
                failed.append(path._replace(exits=no))
            finished += self.block(clause.body, _joined(passed), depth + 1)
            paths, rest = _joined(failed), clause.orelse
        return _joined(finished + self.block(rest, paths, depth + 1))

    def simple_statement(self, statement: ast.stmt, path: _Path) -> list[_Path]:
        """Add the steps of a statement that is no `if`, and return the paths past it."""
        line = statement.lineno
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return [path]
            case ast.Raise() | ast.Return(None):
                self.add("return", _NO_ANSWER, path.exits, line)
                return []
            case ast.Return(ast.Name(name)) if name in path.names and path.names[name] is None:
                self.add("return", _NO_ANSWER, path.exits, line)  # Python raises.
                return []
            case ast.Return(ast.expr() as written):
                code = substituted(written, path.names)
                for exits, value in self.values(code, path.exits, line):
                    self.add("return", value, exits, line)
                return []
        found = assignment(statement)
        if isinstance(statement, ast.AugAssign) or (found and path.names.get(found[0])):
            # A local name hides a constant, so one that has a value here was assigned before.
            raise refusal(statement, "assigns a name again.", "Assign it once on each path.")
        if found is None:
            raise refusal(
                statement,
                "cannot be read.",
                "A function may hold if, elif, else, return, raise and names assigned once.",
            )
        (name, written), paths = found, []
        code = substituted(written, path.names)
        for exits, value in self.values(code, path.exits, line):
            computed = [(self.add("compute", value, exits, line), True)]
            self.spend(len(path.names) // 10, statement)  # For copying them.
            assigned = path.assigned | {(name, ast.dump(value))}
            paths.append(_Path(computed, path.names | {name: value}, assigned))
        return paths

    def values(
        self, code: ast.expr, exits: list[Exit], line: int, is_truth: bool = False
    ) -> Iterator[tuple[list[Exit], ast.expr]]:
        """Each value of an expression, free of conditional expressions, with the ways to it.

        With `is_truth`, it matters only whether a value is true.
        """
        pending = [(exits, code)]
        while pending:
            exits, code = pending.pop()
            if not exits:
                continue
            # A choice in a later operand is not run once the answer is known.
            if (choice := _first_choice(code)) or not (is_truth or is_test(code)):
                choice = _first_choice(code := _as_choice(code, is_truth))
            if not choice:
                yield exits, code
                continue
            yes, no = self.ask(choice.test, exits, line)
            for ways, side in ((no, choice.orelse), (yes, choice.body)):
                self.spend(sum(1 for _ in ast.walk(code)), code)
                pending.append((ways, substituted(code, {}, {choice: side})))

    def ask(
        self, test: ast.expr, exits: list[Exit], line: int, words: str = ""
    ) -> tuple[list[Exit], list[Exit]]:
        """The ways on which a test is true, and those on which it is false."""
        yes: list[Exit] = []
        no: list[Exit] = []
        for ways, code in self.values(test, exits, line, is_truth=True):
            if isinstance(code, ast.Constant):
                (yes if code.value else no).extend(ways)
                continue
            step = self.add("test", code, ways, line)
            step.words = (words if code is test else "") or ast.unparse(code)
            yes.append((step, True))
            no.append((step, False))
        return yes, no


def is_test(code: ast.expr) -> bool:
    """Whether an expression gives True or False, whatever the types of the parameters."""
    match code:
        case ast.BoolOp(_, operands):
            return all(map(is_test, operands))
        case ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Attribute()):
            return True
    return False


def _as_choice(code: ast.expr, is_truth: bool) -> ast.expr:
    """`a or b` as `a if a else b`, and `and` and `not` likewise. Other code is left as it is."""
    if isinstance(code, ast.UnaryOp) and isinstance(code.op, ast.Not):
        choice = ast.IfExp(code.operand, ast.Constant(False), ast.Constant(True))
        return ast.fix_missing_locations(ast.copy_location(choice, code))
    if not isinstance(code, ast.BoolOp):
        return code
    first, *others = code.values
    rest = ast.copy_location(ast.BoolOp(code.op, others), code) if others[1:] else others[0]
    is_and = isinstance(code.op, ast.And)
    own = (
        ast.copy_location(ast.Constant(not is_and), first) if is_truth or is_test(first) else first
    )
    return ast.copy_location(ast.IfExp(first, *((rest, own) if is_and else (own, rest))), code)


def _first_choice(code: ast.expr) -> ast.IfExp | None:
    return next((node for node in ast.walk(code) if isinstance(node, ast.IfExp)), None)


def _joined(paths: Iterable[_Path]) -> list[_Path]:
    """The paths that some way reaches, as one for each set of values in the local names."""
    joined: dict[frozenset[tuple[str, str]], _Path] = {}
    for path in paths:
        if path.exits:
            joined.setdefault(path.assigned, path._replace(exits=[])).exits.extend(path.exits)
    return list(joined.values())
