"""Nested `if`s: the check of their indentation, and the rules that they make."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from logictree.language.limits import require_small
from logictree.language.mistakes import MistakeError
from logictree.language.syntax import Block, Clause, Node, clauses_in
from logictree.model.formula import Formula, all_of, negation
from logictree.model.nested import Branch, End, Question, rules_from
from logictree.model.rules import Rule, RuleSet, origin_of
from logictree.model.schema import Schema


def is_nested(block: Block) -> bool:
    return any(isinstance(clause.body, Block) for clause in block.clauses)


def nested_rules(
    schema: Schema,
    top: Block,
    formulas: Mapping[Clause, Formula],
    ends: Mapping[Clause, End],
    words: Callable[[Node], str],
) -> RuleSet:
    """The flat rules of nested `if`s, one for each of the `ends`. The origin keeps the nesting."""
    branches: dict[Block, Branch] = {}
    blocks = _blocks_in(top)
    for block in reversed(blocks):
        chain: Branch = End(None)
        for clause in reversed(block.clauses):
            body = branches[clause.body] if isinstance(clause.body, Block) else ends[clause]
            if clause.formula:
                body = Question(formulas[clause], body, chain, words(clause.formula), clause.line)
            chain = body
        branches[block] = chain
    if all(clause.follows_else for block in blocks for clause in block.clauses[1:]):
        return rules_from(schema, branches[top])
    rule_set = RuleSet(schema, _rules_of_one_tier(top, formulas, ends))
    return rule_set.with_origin(replace(origin_of(rule_set), questions=branches[top]))


def _rules_of_one_tier(
    top: Block, formulas: Mapping[Clause, Formula], ends: Mapping[Clause, End]
) -> tuple[Rule, ...]:
    """A rule for each end, with every test on its way, so that `if`s side by side can conflict."""
    ways: dict[Clause, list[Formula]] = {}
    entries: dict[Block, list[Formula]] = {top: []}
    size = 0
    for block in _blocks_in(top):
        way, tier = list(entries[block]), list[Formula]()
        for clause in block.clauses:
            if clause.follows_else:
                way, tier = [*way, *map(negation, tier)], []
            own = [formulas[clause]] if clause.formula else []
            tier += own
            ways[clause] = [*way, *own]
            size += len(way)
            require_small(size, clause.start, "Start each later 'if' with 'else if'.")
            if isinstance(clause.body, Block):
                entries[clause.body] = ways[clause]
    return tuple(
        Rule(all_of(ways[clause]), end.outcome, 0, end.line, end.comment)
        for clause, end in ends.items()
        if end.outcome is not None
    )


def _blocks_in(top: Block) -> list[Block]:
    return [top, *(each.body for each in clauses_in(top) if isinstance(each.body, Block))]


def require_true_indentation(text: str, top: Block) -> None:
    """Refuse a line whose indentation gives it to another `if` than the grammar does."""
    columns, openers = _columns(text, top)
    parents: dict[Block, Clause] = {}
    for block in _blocks_in(top):
        parent, own = parents.get(block), columns[block.clauses[0]]
        above = None
        for clause in block.clauses:
            column = columns[clause]
            if above and clause in openers:
                if parent and not block.is_bracketed and column <= columns[parent] < own:
                    raise _indentation_mistake(clause, parent, above)
                inner = above.body
                first = (
                    inner.clauses[0] if type(inner) is Block and not inner.is_bracketed else None
                )
                if first and first in openers and column >= columns[first] > columns[above]:
                    raise _indentation_mistake(clause, first, above)
            if isinstance(clause.body, Block):
                parents[clause.body] = clause
            above = clause


def _columns(text: str, top: Block) -> tuple[dict[Clause, int], set[Clause]]:
    """The column of each clause, and the clauses that are the first thing on their lines."""
    columns, openers = {}, set()
    column = place = 0
    for clause in clauses_in(top):
        _, line_break, before = text[place : clause.start].rpartition("\n")
        if line_break or place == 0:
            column = 0
            if not before.strip():
                openers.add(clause)
        column, place = column + len(before.expandtabs()), clause.start
        columns[clause] = column
    return columns, openers


def _indentation_mistake(
    clause: Clause, by_indentation: Clause, by_grammar: Clause
) -> MistakeError:
    if not clause.follows_else:
        return MistakeError(
            clause.start,
            f"This 'if' is indented like the one on line {by_indentation.line}, but it starts a "
            "rule outside that branch. Write 'else if', or put the branch's rules in brackets.",
        )
    return MistakeError(
        clause.start,
        f"By its indentation this 'else' belongs to the 'if' on line {by_indentation.line}, but an "
        f"'else' goes to the nearest 'if' that lacks one, on line {by_grammar.line}. Give each "
        "nested 'if' its own 'else', or put it in brackets.",
    )
