"""Formulas and values as Python expressions."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache

from logictree.formats.clauses import Clause, joined
from logictree.model.arithmetic import keeps_case
from logictree.model.condition import Condition, RangeCondition, SetCondition, Span
from logictree.model.expression import NEGATIVE, Expression, Operand, kind_of
from logictree.model.floats import is_in_floats
from logictree.model.formula import Compound, Formula, fold_nodes
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS
from logictree.model.values import Value, number_text

PREDICT_DOCSTRING = (
    '"""The outcome for a row, a dict with None for a blank.',
    "",
    "A row that the model does not accept raises ValueError.",
    '"""',
)
_TEXT_TESTS = {
    "=": "{} == {}",
    "starts with": "{}.startswith({})",
    "ends with": "{}.endswith({})",
    "contains": "{1} in {0}",
}


class Expressions:
    """Spells formulas, given the variable of each name and the constant for some bounds."""

    def __init__(
        self, variables: Mapping[str, str], constants: Mapping[tuple[str, Value], str]
    ) -> None:
        self._variables, self._constants = variables, constants
        self._condition = cache(self._spelt_condition)
        self.used: set[str] = set()
        """The constants in the expressions so far."""

    def text(self, formula: Formula) -> str:
        return fold_nodes(formula, self._condition, self._node, into_names=False).text

    def computed(self, expression: Expression, keep_case: bool, in_floats: bool) -> str:
        """A computed attribute's value: a fraction or a float, NaN for missing, or a boolean."""
        operator, operands = expression.operator, expression.operands
        if kind_of(operands[0]) == "text":
            return self._text_test(expression, keep_case or keeps_case(expression))
        texts = [self._number(each, in_floats) for each in operands]
        if operator in ("min", "max"):
            return f"_extreme({operator}, {', '.join(texts)})"
        if operator in ("abs", "/"):
            return f"{'abs' if operator == 'abs' else '_divided'}({', '.join(texts)})"
        for at, operand in enumerate(operands):
            is_infix = isinstance(operand, Expression) and operand.operator in ("+", "-", "*")
            if is_infix and expression.kind == "number":
                texts[at] = f"({texts[at]})"
        if operator == NEGATIVE:
            return f"-{texts[0]}"
        return f" {'==' if operator == '=' else operator} ".join(texts)

    def _number(self, operand: Operand, in_floats: bool) -> str:
        """An operand of arithmetic as Python: a fraction or a float, or a date's count of days."""
        if isinstance(operand, Expression):
            return self.computed(operand, False, in_floats)
        if isinstance(operand, Decimal):
            return literal(float(operand)) if in_floats else _exact(operand)
        if not isinstance(operand, Attribute):
            return f"_point({literal(operand)})"
        variable = self._variables[operand.name]
        if operand.expression or in_floats:
            return variable
        return f"{'_exact' if operand.is_numeric else '_point'}({variable})"

    def _text_test(self, test: Expression, keep_case: bool) -> str:
        def text(operand: Operand) -> str:
            if not isinstance(operand, Attribute):
                return literal(str(operand) if keep_case else str(operand).lower())
            option = ", keep_case=True" if keep_case else ""
            if operand.reading.verbatim:
                option += ", verbatim=True"
            return f"_text({self._variables[operand.name]}, row[{literal(operand.name)}]{option})"

        left, right = map(text, test.operands)
        form = _TEXT_TESTS[test.operator].format(left, right)
        if nullable := [each for each in test.attributes if each.nullable]:
            return f"{self._variables[nullable[0].name]} is not None and {form}"
        return form

    def _node(self, node: Compound, parts: list[Clause]) -> Clause:
        """A formula's node as Python, given its operands as Python."""
        if node.name:
            return Clause(self._variables[node.name])
        if node.connective == "let":
            return parts[0]
        if node.connective == "count":
            return Clause(f"sum([{', '.join(part.text for part in parts)}])")
        if node.connective == "sum":
            terms = [text if text.isidentifier() else f"({text})" for text, _ in parts]
            products = map("{} * {}".format, map(_exact, node.numbers), terms)
            return Clause(joined("+", list(products) or ["0"]).text)
        if node.connective in COMPARISONS:
            sign, (bound,) = "==" if node.connective == "=" else node.connective, node.numbers
            # A constant is a float, which would not compare exactly with a fraction.
            is_whole = bound == int(bound)
            name = is_whole and self._constant(getattr(node.operands[0], "name", ""), int(bound))
            return Clause(f"{parts[0].text} {sign} {name or _exact(bound)}")
        return _compound(node.connective, parts)

    def _spelt_condition(self, test: Condition) -> Clause:
        if test.is_empty or test.is_full:
            return Clause(str(test.is_full))
        variable = self._variables[test.attribute.name]
        if isinstance(test, SetCondition):
            return _set_test(test, variable)
        assert isinstance(test, RangeCondition)
        return _range_test(test, variable, [self._span(test, span) for span in test.spans])

    def _span(self, test: RangeCondition, span: Span) -> str:
        attribute, (first, last) = test.attribute, test.ends(span)
        variable = self._variables[attribute.name]
        bounds = [("==", attribute.value_at(first))] if first == last else test.bounds(span)
        spelt = [self._bound(attribute, *bound) for bound in bounds]
        opening = "".join(f"{low} {above.replace('>', '<')} " for above, low in spelt[:-1])
        return f"{opening}{variable} {' '.join(spelt[-1])}" if spelt else "True"

    def _bound(self, attribute: Attribute, sign: str, value: Value) -> tuple[str, str]:
        """A comparison's sign and its number, which is the author's constant if there is one."""
        if attribute.expression and not is_in_floats(attribute):
            # A constant is a float, and the value is a fraction.
            return sign, _exact(Decimal(repr(value)))
        if attribute.is_numeric and (name := self._constant(attribute.name, value)):
            return sign, name
        if attribute.kind == "integer" and isinstance(value, int) and sign != "==":
            beyond = value + 1 if sign == "<=" else value - 1
            if name := self._constant(attribute.name, beyond):
                return sign[0], name
        return sign, literal(value)

    def _constant(self, subject: str, value: Value) -> str | None:
        if (name := self._constants.get((subject, value))) is None:
            return None
        self.used.add(name)
        return self._variables[name]


def _exact(number: Decimal) -> str:
    return str(int(number)) if number == int(number) else f'fractions.Fraction("{number:f}")'


def _set_test(test: SetCondition, variable: str) -> Clause:
    attribute, others = test.attribute, ~test
    if attribute.kind == "boolean" and not attribute.nullable:
        return Clause(variable if True in test else f"not {variable}")
    negated = test.others or (not attribute.open and (others.size() or 0) < (test.size() or 0))
    listed = others if negated else test
    values: list[Value | None] = [*listed.values, None] if listed.missing else [*listed.values]
    if {bool, int} <= set(map(type, attribute.values)):
        # Python would take 1 and True for the same.
        variable, values = f"repr({variable})", [repr(value) for value in values]
    if len(values) > 1:
        return Clause(
            f"{variable} {'not in' if negated else 'in'} {tuple_text(map(literal, values))}"
        )
    is_singleton = values[0] is None or isinstance(values[0], bool)
    sign = ("is", "is not")[negated] if is_singleton else ("==", "!=")[negated]
    return Clause(f"{variable} {sign} {literal(values[0])}")


def _range_test(test: RangeCondition, variable: str, spans: list[str]) -> Clause:
    blank_is_none = not test.attribute.is_numeric
    missing = f"{variable} is None" if blank_is_none else f"math.isnan({variable})"
    present = f"{variable} is not None" if blank_is_none else f"not {missing}"
    if not (~test).has_values:
        return Clause(present)
    if test.missing:
        return joined("or", [missing, *spans])
    inside = joined("or", spans)
    return joined("and", [present, inside]) if blank_is_none and test.attribute.nullable else inside


def _compound(connective: str, parts: list[Clause]) -> Clause:
    if connective in ("and", "or"):
        return joined(connective, parts or [str(connective == "and")])
    bracketed = [f"({part.text})" for part in parts]
    if connective == "not":
        return Clause(f"not {bracketed[0]}")
    if connective == "implies":
        return joined("or", [f"not {bracketed[0]}", parts[1]])
    if len(parts) == 2:
        return Clause((" == " if connective == "iff" else " != ").join(bracketed))
    return Clause(f"sum([{', '.join(part.text for part in parts)}]) % 2 == 1")


def function_text(name: str, result: str, body: Iterable[str]) -> str:
    """The source of a function of a row, given its type of result and its lines."""
    signature = f"def {name}(row: Mapping[str, Any]) -> {result}:"
    return "\n".join([signature, *(line and f"    {line}" for line in body)])


def tuple_text(items: Iterable[str]) -> str:
    items = list(items)
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def literal(value: Value | None) -> str:
    if isinstance(value, float):
        return number_text(value).replace("inf", "math.inf")
    if isinstance(value, str) and not {'"', "'"} & set(value):
        return f'"{repr(str(value))[1:-1]}"'
    return repr(str(value) if isinstance(value, str) else value)
