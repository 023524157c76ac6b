import pytest

import logictree as lt
from tests.support.paths import RESTAURANT, TRUE_DECISION, case


def test_rules_prints_the_shortest_rules(cli):
    done = cli("rules", "-e", "a and b or a and not b")
    assert (done.code, done.err) == (0, "")
    assert done.out.endswith("\nif a then true\nelse false\n")
    assert "attribute b" not in done.out


@pytest.mark.parametrize("assumed", ["A' + B", "A implies B"])
def test_an_assumption_may_be_in_the_notation_of_the_model(cli, assumed):
    done = cli("rules", "-e", "AB", "--notation", "algebra", "--assume", assumed, "--for", "true")
    assert done.out.endswith("\nif A then true\nelse false\n")


def test_the_else_follows_the_form_unless_asked(cli):
    def has_else(*flags):
        return "\nelse " in cli("rules", "-", *flags, stdin="a and b").out

    assert has_else()
    assert not has_else("--no-else")
    assert not has_else("--form", "paths")
    assert has_else("--form", "paths", "--use-else")


@pytest.mark.parametrize("name", ["out.rules", "out.json"])
def test_saved_rules_load_back(cli, tmp_path, name):
    done = cli("rules", TRUE_DECISION, "--data", RESTAURANT, "-o", tmp_path / name)
    assert (done.code, done.out) == (0, "")
    assert lt.equivalent(lt.load(tmp_path / name), lt.load(TRUE_DECISION))


def test_data_adds_comments(cli):
    assert (
        "# covers 2 rows (16.7%), precision 100%"
        in cli("rules", TRUE_DECISION, "--data", RESTAURANT).out
    )


def test_unproven_rules_get_a_note(cli):
    assert "not proven" in cli("rules", TRUE_DECISION, "--time-limit", 0).err


@pytest.mark.parametrize("flags", [[], ["--smallest"]])
def test_parse_prints_and_saves_the_tree(cli, tmp_path, flags):
    done = cli("parse", "-e", "s and a or not s and b", "-o", tmp_path / "tree.json", *flags)
    assert done.code == 0
    assert "not s" in done.out
    assert len(lt.load(tmp_path / "tree.json").leaves) == 4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["parse", "-e", case(18).read_text()], "--max-nodes"),
        (["parse", "-e", "a and b", "--order", "b,c"], "no attribute c"),
        (["parse", "-e", "a and b", "--order", "b,b"], "twice"),
        (["parse", "-e", "a and b", "--order", "b", "--smallest"], "--order"),
        (["rules", "-e", "if x > 1 then a if x > 2 then b else c"], "conflict"),
        (["rules", "-e", "a", "--form", "path"], "Did you mean paths?"),
        (["rules", "-e", "a", "-o", "tree.svg"], "draw"),
        (["parse", "-e", "a", "--time-limit", "3"], "--smallest"),
        (["rules"], "Give one model"),
    ],
)
def test_bad_input_is_explained(cli, arguments, words):
    done = cli(*arguments)
    assert (done.code, done.out) == (2, "")
    assert words in done.err


def test_parse_tests_attributes_in_the_order_given(cli, tmp_path):
    cli("parse", "-e", "a and b and c", "--order", "c, b", "-o", tmp_path / "tree.json")
    tested = lt.load(tmp_path / "tree.json").nodes(data="attribute")
    assert [name for _, name in tested if name] == ["c", "b", "a"]


def test_algebra_is_read_from_a_formula_a_file_or_standard_input(cli, tmp_path):
    (tmp_path / "f.txt").write_text("F = A'B + AB'")
    (tmp_path / "xor.rules").write_text("A xor B")
    expected = cli("parse", "-e", "F = A'B + AB'", "--notation", "algebra").out
    assert expected.startswith("F\n")
    assert cli("parse", tmp_path / "f.txt", "--notation", "algebra").out == expected
    assert cli("parse", "-", "--notation", "algebra", stdin="F = A'B + AB'").out == expected
    assert cli("diff", tmp_path / "xor.rules", "-e", "A'B + AB'", "--notation", "algebra").code == 0


@pytest.mark.parametrize(
    "formula", ["country = US and count > 3", "mode = auto or model in {p, q}"]
)
def test_rules_with_an_open_word_are_saved_beside_a_name_spelt_nearly_alike(tmp_path, formula):
    lt.save(tree := lt.parse(formula), saved := tmp_path / "saved.rules")
    assert lt.equivalent(lt.load(saved), tree)
    with pytest.raises(lt.LogicTreeError, match="could be text or another column"):
        lt.to_sql(lt.load(saved))


@pytest.mark.parametrize("command", ["rules", "parse"])
@pytest.mark.parametrize("suffix", [".rules", ".json"])
def test_saving_never_settles_a_word_that_could_be_a_column(cli, tmp_path, command, suffix):
    saved = tmp_path / f"saved{suffix}"
    assert cli(command, case(42), "-o", saved).code == 0
    done = cli("export", saved, "--to", "sql")
    assert done.code == 2
    assert '"reviewer" for the text, or `reviewer` for the column' in done.err


@pytest.mark.parametrize("command", ["rules", "formula"])
def test_printed_rules_pass_the_question_on(cli, command):
    printed = cli(command, "-e", 'author != reviewer and region = "NA"').out
    done = cli("export", "-", "--to", "sql", stdin=printed)
    assert done.code == 2
    assert "`reviewer` for the column" in done.err


@pytest.mark.parametrize("command", ["rules", "formula"])
def test_rules_that_need_a_doubtful_words_declaration_keep_it(cli, command):
    text = "(hue is missing or a) and hue = red"
    assert lt.equivalent(lt.parse_rules(cli(command, "-e", text).out), lt.parse_rules(text))
