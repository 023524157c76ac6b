"""The syntax of declarations and rules, built by one callback for each rule of the grammar."""

from itertools import pairwise
from typing import Any, TypeAlias

from lark import Token, v_args

from logictree.language.formula_builder import (
    FormulaBuilder,
    Part,
    as_formula,
    require_pair,
    start_of,
)
from logictree.language.mistakes import MistakeError
from logictree.language.syntax import (
    Arithmetic,
    Block,
    Clause,
    Declaration,
    Definition,
    Ending,
    Join,
    Node,
    RuleFile,
    Test,
    is_score,
)
from logictree.language.terms import Term, as_name, read_term
from logictree.model.values import value_text

_Domain: TypeAlias = tuple[str, list[Term], bool, bool]
"""A declaration's kind, its values, whether it is open, and whether it is ranked."""

_KINDS = {
    **dict.fromkeys(["numeric", "float", "real", "double", "decimal"], "number"),
    **dict.fromkeys(["text", "str", "string"], "category"),
    "int": "integer",
    "bool": "boolean",
}
_CONSTANT_FORMS = ("NUMBER", "TEXT", "DATE", "TIME")


@v_args(inline=True)
class FileBuilder(FormulaBuilder):
    setting = staticmethod(read_term)

    def rule_file(self, head: list[Any], body: Part | Block) -> RuleFile:
        return RuleFile(
            [each for each in head if isinstance(each, Declaration)],
            [each for each in head if isinstance(each, Definition)],
            [each for each in head if isinstance(each, Test | Join)],
            body if isinstance(body, Block) else as_formula(body),
        )

    def name(self, token: Token) -> Term:
        return as_name(read_term(token))

    def declarations(self, *statements: Declaration | Definition | Node) -> list[Any]:
        return list(statements)

    def declaration(
        self, keyword: Token, name: Term, domain: _Domain, *settings: Any
    ) -> Declaration:
        low, high, missing, default, positive, reading, line_break = settings
        return Declaration(
            keyword.type == "TARGET",
            name,
            *domain,
            low,
            high,
            bool(missing),
            default,
            positive,
            reading or [],
            keyword.line or 1,
            start_of(keyword),
            start_of(line_break),
        )

    def reading(self, *parts: Any) -> list[tuple[Term, Term]]:
        options = (read_term(each.update("WORD", each.lower())) for each in parts[::2])
        return list(zip(options, parts[1::2], strict=True))

    def kind(self, word: Token) -> _Domain:
        kind = _KINDS.get(word.lower(), word.lower())
        return kind, [], kind == "category", False

    def categories(self, *listed: Any) -> _Domain:
        opening, *listed_values, closing = listed
        if opening != "{":
            raise MistakeError(
                start_of(opening),
                "A category lists its values in braces, as in {a, b}. A range is written as "
                "number from 0 to 100.",
            )
        require_pair(opening, closing)
        values = [each for each in listed_values if isinstance(each, Term)]
        return "category", values, "OTHERS" in (getattr(each, "type", "") for each in listed), False

    def ranking(self, *listed: Any) -> _Domain:
        kind, values, is_open, _ = self.categories(*listed)
        for sign in listed:
            if isinstance(sign, Token) and sign.type == "COMPARATOR" and sign != "<":
                raise MistakeError(
                    start_of(sign), "An order runs upwards, as in {low < mid < high}."
                )
        seen = set()
        for term in values:
            if (key := value_text(term.value)) in seen:
                raise MistakeError(term.start, f"{key} stands twice in this order.")
            seen.add(key)
        return kind, values, is_open, True

    def definition(
        self, keyword: Token, name: Term, sign: Token, body: Part, line_break: Token
    ) -> Definition:
        if sign not in ("=", ":="):
            raise MistakeError(start_of(sign), "A let takes a single =.")
        is_constant = isinstance(body, Term) and body.form in _CONSTANT_FORMS
        if not (is_constant or isinstance(body, Arithmetic) or is_score(body)):
            body = as_formula(body)
        return Definition(name, body, keyword.line or 1, start_of(keyword), start_of(line_break))

    def dont_care(self, formula: Part, _line_break: Token) -> Node:
        return as_formula(formula)

    def rules(self, *clauses: Clause | None) -> Block:
        """The block of some clauses, in which a clause after a `return` counts as its `else`."""
        present = [clause for clause in clauses if clause]
        for above, clause in pairwise(present):
            if not clause.follows_else and (above.body.has_return or clause.formula is None):
                if not above.body.is_complete:
                    raise MistakeError(
                        clause.start,
                        "Rows could fall through to here from the nested 'if' above. Give that "
                        "its own 'else', or load the whole function from a .py file.",
                    )
                clause.follows_else = True
        has_else = bool(present) and present[-1].formula is None
        return Block(
            present,
            has_return=any(each.body.has_return for each in present),
            is_complete=has_else and all(each.body.is_complete for each in present),
        )

    nested = rules

    def rule(self, keyword: Token, formula: Part, body: Ending | Block) -> Clause:
        return Clause(start_of(keyword), keyword.line, as_formula(formula), body)

    def tier(self, keyword: Token, rule: Clause) -> Clause:
        return Clause(start_of(keyword), keyword.line, rule.formula, rule.body, follows_else=True)

    def short_tier(self, keyword: Token, formula: Part, body: Ending | Block) -> Clause:
        return self.tier(keyword, self.rule(keyword, formula, body))

    def otherwise(self, keyword: Token, body: Ending | Block) -> Clause:
        return Clause(start_of(keyword), keyword.line, None, body, follows_else=True)

    def last_return(self, keyword: Token, term: Term) -> Clause:
        return Clause(start_of(keyword), keyword.line, None, self.returned(keyword, term))

    def enclosed(self, opening: Token, body: Ending | Block, closing: Token) -> Ending | Block:
        require_pair(opening, closing)
        if isinstance(body, Ending):
            return body
        if not body.clauses or body.clauses[0].formula is None:
            raise MistakeError(start_of(opening), "Expected an outcome or an 'if' in the brackets.")
        body.is_bracketed = True
        return body

    def ternary(self, formula: Part, sign: Token, outcome: Part, rest: Part | Block) -> Block:
        if not isinstance(rest, Block):
            rest = Block([Clause(rest.start, sign.line, None, _as_ending(rest))])
        rest.clauses[0].follows_else = True
        start = min(formula.start, outcome.start)
        rest.clauses.insert(0, Clause(start, sign.line, as_formula(formula), _as_ending(outcome)))
        return rest

    def conditional(
        self, outcome: Part, keyword: Token, formula: Part, _else: Token, rest: Part | Block
    ) -> Block:
        return self.ternary(formula, keyword, outcome, rest)

    def if_call(self, keyword: Token, opening: Token, formula: Part, *rest: Any) -> Block:
        yes, no, closing = rest
        require_pair(opening, closing)
        first = self.rule(keyword, formula, yes if isinstance(yes, Block) else Ending(yes))
        later = (
            no.clauses
            if isinstance(no, Block)
            else [Clause(no.start, closing.line, None, Ending(no))]
        )
        later[0].follows_else = True
        return Block([first, *later], is_bracketed=True)

    def ending(self, term: Term) -> Ending:
        return Ending(term)

    def returned(self, _keyword: Token, term: Term) -> Ending:
        return Ending(term, has_return=True)

    def assignment(self, target: Term, sign: Token, term: Term) -> Ending:
        if sign.lower() not in ("=", ":=", "==", "is") or not target.can_be_name:
            raise MistakeError(start_of(sign), "An outcome is one value, as in 'then Yes'.")
        return Ending(term, as_name(target))


def _as_ending(part: Part) -> Ending:
    if not isinstance(part, Term):
        raise MistakeError(part.start, "An outcome is one value, such as Yes or 2.")
    return Ending(part)
