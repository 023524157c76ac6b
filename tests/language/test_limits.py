import os
from pathlib import Path

import pytest

import logictree as lt
from benchmarks.rule_language import chain, random_tree
from logictree.language import limits
from logictree.language.grammar import cache_in
from logictree.language.limits import MAX_FORMULA_LENGTH, MAX_NESTING


def nested(depth):
    return "".join(f"x{level} {'and' if level % 2 else 'or'} (" for level in range(depth - 1)) + (
        "a xor b" + ")" * (depth - 1)
    )


@pytest.mark.parametrize(
    "text",
    [nested(MAX_NESTING), " iff ".join(["a"] * (MAX_NESTING + 1)), "not " * 20_000 + "a"],
    ids=["brackets", "iff", "not"],
)
@pytest.mark.slow
def test_the_deepest_formula_saves_and_loads(text, tmp_path):
    rules = lt.parse_rules(text)
    for name in ("deep.rules", "deep.json"):
        lt.save(rules, tmp_path / name)
        assert str(lt.load(tmp_path / name)) == str(rules)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("(" * 1_000_000, MAX_NESTING),
        (nested(MAX_NESTING + 1), MAX_NESTING),
        (" -> ".join(["a"] * (MAX_NESTING + 2)), MAX_NESTING),
        ("a or " * (MAX_FORMULA_LENGTH // 5) + "a", MAX_FORMULA_LENGTH),
        ("x in {" + ", ".join(f"v{index}" for index in range(10_001)) + "}", 10_000),
        ("".join(f"if a then {index}\n" for index in range(1_001)), 1_000),
    ],
    ids=["brackets", "and-or", "implies", "length", "categories", "classes"],
)
@pytest.mark.slow
def test_past_a_limit(text, limit):
    with pytest.raises(lt.LimitError, match=f"{limit:,}"):
        lt.parse_rules(text)


def test_brackets_in_quotes_and_comments_do_not_nest():
    brackets = "(" * (MAX_NESTING + 1)
    assert len(lt.parse_rules(f'`{brackets}` = "{brackets}" # {brackets}').rules) == 1


@pytest.mark.parametrize("limit", ["MAX_TEXT_LENGTH", "MAX_FORMULA_LENGTH"])
def test_rules_that_could_not_be_loaded_are_not_saved(limit, tmp_path, monkeypatch):
    rules = lt.parse_rules(" and ".join(f"x{index}" for index in range(100)))
    monkeypatch.setattr(limits, limit, 500)
    with pytest.raises(lt.LimitError, match="500"):
        lt.save(rules, tmp_path / "long.rules")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("build", [lambda: random_tree(20_000), lambda: chain(1_200)])
def test_the_rules_of_a_large_tree_parse_back(build):
    rules = lt.to_rules(build(), form="paths", use_else=False)
    back = lt.parse_rules(str(rules))
    assert [rule.conditions for rule in back.rules] == [rule.conditions for rule in rules.rules]


@pytest.mark.skipif(os.name != "posix", reason="Only POSIX has these modes.")
def test_parser_tables_are_not_unpickled_from_where_anyone_can_write(tmp_path):
    tables = Path(cache_in(tmp_path))
    tables.touch()
    tables.chmod(0o666)
    assert cache_in(tmp_path) is False
    tables.chmod(0o644)
    assert cache_in(tmp_path) == str(tables)
    tmp_path.chmod(0o777)
    assert cache_in(tmp_path) is False
