"""The public surface as lines of text: each name, argument, default, attribute and flag.

To list a release's, run `python -m tests.support.surface > tests/saved/surface-v<N>.txt`.
"""

import inspect
import typing
import warnings

import networkx as nx
import typer
from sklearn.base import BaseEstimator

import logictree as lt
import logictree.sklearn
from logictree import cli
from tests.support.paths import RESTAURANT


def surface():
    """The sorted lines."""
    lines = set()
    for name in lt.__all__:
        lines |= {name, *_described(name, getattr(lt, name))}
    for name in ("TreeClassifier", "TreeRegressor"):
        lines |= {*_described(f"sklearn.{name}", getattr(logictree.sklearn, name))}
    with warnings.catch_warnings(action="ignore"):
        for name, result in _results().items():
            lines |= {*_members(name, result)}
    return sorted(lines | {*_flags()})


def _described(name, thing):
    if isinstance(thing, type) and issubclass(thing, BaseException):
        yield from (f"{name} is a {base.__name__}" for base in thing.__mro__[1:-1])
        return
    yield from _arguments(name, thing)
    if isinstance(thing, type):
        yield from _members(name, thing)


def _arguments(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.VAR_KEYWORD:
            for keywords in typing.get_args(each.annotation):
                yield from (f"{name}({key}=)" for key in keywords.__annotations__)
        elif each.kind is not each.VAR_POSITIONAL:
            yield f"{name}({each.name}=)"
            if each.kind is not each.KEYWORD_ONLY:
                yield f"{name}({each.name}) is argument {place + 1}"
            if each.default is not each.empty:
                yield f"{name}({each.name}=) defaults to {each.default!r}"


def _members(name, thing):
    kind = thing if isinstance(thing, type) else type(thing)
    foreign = [nx.DiGraph, BaseEstimator, list, dict, tuple]
    inherited = {member for base in foreign if issubclass(kind, base) for member in dir(base)}
    for member in {*dir(thing), *getattr(kind, "__dataclass_fields__", ())} - inherited:
        if not member.startswith(("_", "set_")):
            yield f"{name}.{member}"


def _results():
    tree = lt.learn(RESTAURANT)
    rules = lt.parse_rules("if a then x\nif a and b then y\nif a and c then x")
    changes, report = lt.diff(lt.parse("a"), lt.parse("b")), lt.check(rules)
    working = lt.gains(RESTAURANT, steps=True)
    return {
        "check()": report,
        "check().gaps[0]": report.gaps[0],
        "check().conflicts[0]": report.conflicts[0],
        "depth_curve()": lt.depth_curve(RESTAURANT, depths=[1]),
        "diff()": changes,
        "diff().regions[0]": changes.regions[0],
        "evaluate()": lt.evaluate(tree, RESTAURANT),
        "explain()": lt.explain(tree, {"Patrons": "Some"}),
        "gains(steps=True)": working,
        "learning_curve()": lt.learning_curve(RESTAURANT, sizes=[4], repeats=2),
        "optimal_tree()": lt.optimal_tree(RESTAURANT, max_depth=1),
        "sample()": lt.sample(tree, 2),
        "tune()": lt.tune(RESTAURANT, grid={"max_depth": [1]}),
        "verify()": lt.verify(tree, "Patrons = Some"),
    }


def _flags():
    for name, command in typer.main.get_command(cli._application()).commands.items():
        yield f"logictree {name}"
        for each in command.params:
            if each.param_type_name == "option":
                value = "" if each.is_flag else " VALUE" + "..." * each.multiple
                for flag in (*each.opts, *each.secondary_opts):
                    yield f"logictree {name} {flag}{value}"


if __name__ == "__main__":
    print("\n".join(surface()))
