import runpy
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy

import logictree as lt
from tests.support.paths import EXAMPLES


@pytest.fixture
def run(tmp_path, capsys):
    """Run an example, check that it draws its pictures, and give what it prints."""

    def run_example(name, pictures):
        runpy.run_path(EXAMPLES / f"{name}.py")["main"](tmp_path)
        assert len([ElementTree.parse(path) for path in tmp_path.glob("*.svg")]) == pictures
        return capsys.readouterr().out

    return run_example


@pytest.fixture(scope="module")
def shapes():
    return runpy.run_path(EXAMPLES / "shapes_by_touch.py")


def test_the_restaurant(run):
    printed = run("restaurant", pictures=2)
    assert "Gain(Patrons) = 0.541 bits" in printed
    assert "equivalent: True" in printed
    assert "wrong: 143/768" in printed


@pytest.mark.slow
def test_every_cure_for_overfitting_beats_the_full_tree(run):
    lines = run("overfitting", pictures=3).splitlines()[-6:]
    full, *cured = [[float(word) for word in line.split()[-3:]] for line in lines]
    for leaves, training_error, true_error in cured:
        assert leaves < full[0] / 4
        assert training_error > full[1]
        assert true_error < full[2] / 2


@pytest.mark.slow
def test_pruned_regression_comes_near_the_noise(run):
    lines = run("regression", pictures=2).splitlines()
    full, pruned = [float(line.split()[3]) for line in lines if line.startswith("mean square")]
    assert 3.5 < pruned < 5.5 < 7 < full


def test_rules_and_a_learned_tree_both_recognise_every_shape(run):
    assert run("shapes_by_touch", pictures=1).count("error 0.000: 0 of 600 rows") == 2
    assert lt.check(lt.load(EXAMPLES / "shapes.rules")).ok


def test_the_derived_invariants_have_their_known_values(shapes):
    a, b, third = shapes["a"], shapes["b"], sympy.Rational(1, 3)
    found = shapes["derive_invariants"]()
    assert found["ellipse"][0] == found["hyperbola"][0]
    assert sympy.simplify(found["parabola"][1] - (2 * a) ** (-2 * third)) == 0
    assert found["hyperbola"][1] == -found["ellipse"][1] == (a * b) ** (-2 * third)


@pytest.mark.parametrize("angle", [0, 1, 4])
def test_a_touch_feels_neither_rotation_nor_shift(shapes, angle):
    # On y = x² at x = 1, the curvature is 2 / 5^1.5 and its derivative along the curve -24 / 125.
    felt = shapes["touch"](lambda x: (x + 1j * x**2) * np.exp(1j * angle) + angle * (3 - 2j), 1.0)
    assert felt == pytest.approx((2 / 5**1.5, -24 / 125))
