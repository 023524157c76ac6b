"""Whether a bare word in a comparison is a value, a name or a blank."""

from collections.abc import Container, Mapping

from logictree.language.syntax import ORDERS, Side, Test
from logictree.language.terms import Term, as_date_or_time, as_name
from logictree.model.expression import MIRRORED
from logictree.model.schema import Attribute

_NULLS = ("null", "NULL")
_NULLS_AFTER_IS = (*_NULLS, "Null", "None", "nil", "nan", "NaN", "blank")


def settle_words(
    test: Test, attributes: Mapping[str, Attribute], defined: Container[str], *, is_typed: bool
) -> None:
    """Decide in place whether each bare word of a test is a value, a name or a blank.

    A word is, in this order: a value of the attribute; an attribute or a `let`; a name, if it is
    dotted, beside arithmetic or beside `<`; a blank, if it was typed as `null`; else a value.
    """
    subject = test.subject
    attribute = None if test.name is None else attributes.get(test.name)
    if test.operator in MIRRORED and isinstance(word := test.values[0], Term) and word.can_be_name:
        if word.form == "WORD" and attribute and attribute.index_of(word.value) is not None:
            return
        name = as_name(word)
        other = attributes.get(str(name.value))
        if other and not attribute and _is_value_of(other, subject):
            test.subject, test.operator, test.values = name, MIRRORED[test.operator], (subject,)
            return
        is_ordered = test.operator in ORDERS and not (attribute and attribute.kind == "category")
        is_computed = not isinstance(subject, Term) and not _is_null(word, test, attribute)
        if other or name.value in defined or "." in word.text or is_ordered or is_computed:
            test.values = (name._replace(form="QUOTED_NAME"),)
    if any(each.form in ("WORD", "TEXT") for each in test.terms):
        test.values = tuple(_settled(each, test, attribute, is_typed) for each in test.values)


def _is_value_of(attribute: Attribute, side: Side) -> bool:
    if not isinstance(side, Term) or side.form != "WORD":
        return False
    return attribute.index_of(side.value) is not None


def _settled(value: Side, test: Test, attribute: Attribute | None, is_typed: bool) -> Side:
    """A value as a blank if it is a word such as `null`, or as the date or time that it quotes."""
    if not isinstance(value, Term) or (attribute and attribute.index_of(value.value) is not None):
        return value
    if is_typed and _is_null(value, test, attribute):
        return value._replace(form="MISSING")
    is_dated = attribute.kind in ("date", "time") if attribute else test.operator in ORDERS
    return as_date_or_time(value) if is_dated else value


def _is_null(word: Term, test: Test, attribute: Attribute | None) -> bool:
    """Whether a word that the attribute does not list can only stand for a blank."""
    if word.form != "WORD" or test.operator in ORDERS:
        return False
    has_no_text = not isinstance(test.subject, Term) or (attribute and attribute.kind != "category")
    return word.value in (_NULLS_AFTER_IS if test.sign == "is" or has_no_text else _NULLS)
