"""A decision is the same decision in every form."""

import duckdb
import pytest

import logictree as lt
from tests.support.executed import (
    assert_same,
    column_types,
    in_duckdb,
    in_logictree,
    in_python,
    in_sqlite,
)
from tests.support.paths import (
    CLASSIFICATION_TABLES,
    LEARNABLE_CASES,
    REGRESSION_TABLES,
    needs_data,
    table,
)
from tests.support.probes import (
    hard_model,
    promised_outcome,
    telling_rows,
    typed_rows,
    with_blanks,
)

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")


@pytest.fixture(scope="module")
def runners():
    with duckdb.connect(config={"threads": 1}) as connection:
        yield [in_logictree, in_sqlite, in_duckdb(connection), in_python]


def reread(rules):
    return lt.parse_rules(str(rules))


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(12, 400))]
)
def test_every_form_of_a_random_model_gives_the_same_outcome(runners, seed):
    model = hard_model(seed)
    types, rows = column_types(model.schema), telling_rows(model, seed, 100)
    expected = [promised_outcome(model, row) for row in rows]
    for run in runners:
        assert_same(run(model, types, rows), expected, rows)

    # A converted form may test fewer attributes, and so refuse fewer rows.
    accepted = [row for row, outcome in zip(rows, expected, strict=True) if outcome is not None]
    expected = [outcome for outcome in expected if outcome is not None]
    forms = [lt.to_tree(model), reread(lt.to_rules(model, "paths")), reread(lt.to_rules(model))]
    for form in forms if accepted else []:
        for run in runners:
            assert_same(run(form, types, accepted), expected, accepted)


def assert_forms_agree(runners, tree, path):
    types, rows = column_types(tree.schema), typed_rows(tree.schema, path)
    expected = lt.predict(tree, path).tolist()
    assert lt.predict(reread(lt.to_rules(tree, "paths")), path).tolist() == expected
    for run in runners:
        assert_same(run(tree, types, rows), expected, rows)


@pytest.mark.parametrize("path", LEARNABLE_CASES, ids=lambda path: path.stem)
@pytest.mark.slow
def test_every_form_agrees_on_an_awkward_case(runners, path):
    tree = lt.learn(path, prune="none")
    assert_forms_agree(runners, tree, path)
    assert_forms_agree(runners, lt.to_rules(tree), path)


@pytest.mark.slow
def test_every_form_agrees_on_a_learned_chain_of_1200_rows(runners, tmp_path):
    path = tmp_path / "planks.csv"
    path.write_text("plank,colour\n" + "".join(f"{at},{'wb'[at % 2]}\n" for at in range(1200)))
    tree = lt.learn(path, prune="none")
    assert tree.depth == 1199
    assert_forms_agree(runners, tree, path)


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSIFICATION_TABLES + REGRESSION_TABLES)
def test_every_form_agrees_on_a_real_table_with_blanks(runners, name, tmp_path):
    blanked = with_blanks(table(name), tmp_path / "blanked.csv", seed=0)
    # The first tree reads most blanks as defaults; the second has learned where to send them.
    assert_forms_agree(runners, lt.learn(table(name), prune="none", unknown="default"), blanked)
    assert_forms_agree(
        runners, lt.learn(blanked, prune="none", splits="binary", max_depth=8), blanked
    )
