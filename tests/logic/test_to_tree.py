import random

import pytest

import logictree as lt
from logictree.model.tree import Tree
from tests.support.brute_force import all_rows, outcome_of
from tests.support.random_models import random_rules, random_schema


@pytest.mark.parametrize("classes", [2, 3, 0])
def test_random_rules_become_trees_that_agree(classes):
    for seed in range(40):
        rng = random.Random(seed)
        schema = random_schema(rng, classes=classes)
        rules = random_rules(rng, schema)
        tree = Tree.from_networkx(lt.to_tree(rules).copy())
        paths = lt.to_rules(tree, form="paths")
        for row in all_rows(schema):
            assert outcome_of(tree, row) == outcome_of(rules, row) == outcome_of(paths, row)
