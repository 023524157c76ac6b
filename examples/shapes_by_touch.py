"""Recognise a curve from a few touches, however it is turned and wherever it lies.

A touch gives the curvature k at one point and its derivative k_s along the curve. Neither changes
under rotation or shift. For each family of curves some expression in them has the same value at
every point, so asking which expression stays constant tells the families apart.

The method is that of Rinat Ibrayev and Yan-Bin Jia, "Tactile Recognition of Algebraic Shapes
Using Differential Invariants" (ICRA 2004). With r = |k|^(-2/3) and w = k_s² / 9k⁴, sympy
eliminates the parameter from each conic and finds what stays constant:

    line, circle          k                        0; 1 / radius
    parabola (at², 2at)   P = (w + 1) / r          (2a)^(-2/3)
    ellipse, hyperbola    (P1 - P2) / (r1 - r2)    -(ab)^(-2/3); +(ab)^(-2/3)

Curves are turned and shifted at random, and k and k_s are estimated at six contacts from nearby
points. Each curve becomes a row that says to how many digits each invariant stays constant.
shapes.rules asks for four, and the learned tree finds its own tolerances. The positions carry
rounding error only; a real sensor would need smoothing.

Run: python examples/shapes_by_touch.py [FOLDER for the picture]
"""

import sys
from pathlib import Path

import numpy as np
import sympy as sp
from numpy.polynomial import polynomial

import logictree as lt

RULES = Path(__file__).with_name("shapes.rules")
CONTACTS = 6

t, a, b = sp.symbols("t a b", positive=True)
# Each touch is put as r = |k|^(-2/3) and w = k_s^2 / (9 k^4), in which the algebra is polynomial.
r, w, r1, w1, r2, w2 = sp.symbols("r w r1 w1 r2 w2", positive=True)

CONICS = {
    "parabola": (a * t**2, 2 * a * t),
    "ellipse": (a * sp.cos(t), b * sp.sin(t)),
    "hyperbola": (a * sp.cosh(t), b * sp.sinh(t)),
}
OTHERS = [
    (a * t, b * t**3),
    (a * t, b * sp.sin(t)),
    (a * t, b * sp.exp(t)),
    (a * t, a * sp.cosh(t)),
    (a * t * sp.cos(t), a * t * sp.sin(t)),
    (a * (t - sp.sin(t)), a * (1 - sp.cos(t))),
]
CURVES = {
    "line": [(a * t, b * t)],
    "circle": [(a * sp.cos(t), a * sp.sin(t))],
    **{shape: [curve] for shape, curve in CONICS.items()},
    "other": OTHERS,
}


def signature(x, y):
    """w as a polynomial in r along a conic: what is left once the parameter t is eliminated."""
    speed = sp.sqrt(x.diff(t) ** 2 + y.diff(t) ** 2)
    turning = sp.Abs(sp.simplify(x.diff(t) * y.diff(t, 2) - y.diff(t) * x.diff(t, 2)))
    k = turning / speed**3
    k_s = k.diff(t) / speed

    # Both r and w depend on t only through one square: t^2, sin(t)^2 or sinh(t)^2.
    q = sp.Symbol("q", positive=True)
    in_q = {sp.sin(t): sp.sqrt(q), sp.cos(t): sp.sqrt(1 - q), t: sp.sqrt(q)}
    in_q |= {sp.sinh(t): sp.sqrt(q), sp.cosh(t): sp.sqrt(1 + q)}
    r_of_q = (speed**2 / turning ** sp.Rational(2, 3)).xreplace(in_q)
    w_of_q = sp.cancel((k_s**2 / (9 * k**4)).xreplace(in_q))
    (q_of_r,) = sp.solve(r_of_q - r, q, check=False, simplify=False)
    return sp.Poly(sp.factor(w_of_q.subs(q, q_of_r)), r)


def derive_invariants():
    """The parabola's invariant, from one touch, and that of ellipses and hyperbolas, from two.

    A signature's coefficients depend on the curve's size and not on the point touched. So take
    them as unknowns, write the signature at as many touches, and solve for the leading one.
    """
    found = {}
    for shape, curve in CONICS.items():
        *coefficients, constant = signature(*curve).all_coeffs()
        unknowns = sp.symbols(f"c:{len(coefficients)}")
        form = sp.Poly([*unknowns, constant], r).as_expr()
        touches = [(r1, w1), (r2, w2)][: len(unknowns)]
        solution = sp.solve([form.subs(r, at) - height for at, height in touches], unknowns)
        found[shape] = sp.simplify(solution[unknowns[0]]), sp.simplify(coefficients[0])
    return found


def touch(position, at):
    """k and k_s, estimated from nothing but the positions of a few points around a contact."""
    step, offsets = 0.02, np.arange(-4, 5)
    points = position(at + step * offsets)
    # Points are complex numbers; these are three derivatives of the polynomial through them.
    fit = polynomial.polyfit(offsets, points - points[4], 8)
    z1, z2, z3 = fit[1] / step, 2 * fit[2] / step**2, 6 * fit[3] / step**3
    k = (z2 / z1).imag / abs(z1)
    k_s = ((z3 / z1).imag - 3 * (z2 / z1).real * (z2 / z1).imag) / abs(z1) ** 2
    return k, k_s


def digits(smallness):
    """How many decimal places of a small number are zero."""
    return round(float(-np.log10(max(smallness, 1e-16))), 1)


def constancy(values):
    """To how many digits some values agree."""
    return digits(np.ptp(values) / np.abs(values).max())


def describe(touches, parabola_invariant, conic_invariant):
    """One row of the table: how constant each invariant stays over the touches."""
    k, k_s = np.array(sorted(touches, key=lambda each: abs(each[0]))).T
    row = dict.fromkeys(["flat", "same_curvature", "same_parabola", "same_conic", "conic"])
    row["flat"] = digits(np.abs(k).max())
    with np.errstate(divide="ignore", invalid="ignore"):
        radii, slopes = np.abs(k) ** (-2 / 3), k_s**2 / (9 * k**4)
        # Pair gentle touches with sharp ones, since the conic invariant divides by r1 - r2.
        half = len(k) // 2
        conic = conic_invariant(radii[:half], slopes[:half], radii[-half:], slopes[-half:])
        row["same_curvature"] = constancy(k)
        row["same_parabola"] = constancy(parabola_invariant(radii, slopes))
        row["same_conic"] = constancy(conic)
        row["conic"] = round(float(np.median(conic)), 3)
    # An invariant that divides by zero, as on a line or a circle, is missing.
    return {name: value if np.isfinite(value) else None for name, value in row.items()}


def touch_curves(count, invariants, seed):
    """`count` labelled rows for each shape, of any size, turned and shifted at random."""
    random = np.random.default_rng(seed)
    parabola = sp.lambdify([r1, w1], invariants["parabola"][0])
    conic = sp.lambdify([r1, w1, r2, w2], invariants["ellipse"][0])
    rows = []
    for shape, curves in CURVES.items():
        traces = [sp.lambdify([t, a, b], x + sp.I * y) for x, y in curves]
        for index in range(count):
            size = random.uniform(0.5, 3)
            position = placed(traces[index % len(traces)], size, random)
            contacts = np.linspace(0.2, 1.4, CONTACTS) + random.uniform(-0.08, 0.08, CONTACTS)
            touches = [touch(position, at) for at in contacts]
            rows.append(describe(touches, parabola, conic) | {"shape": shape})
    return rows


def placed(trace, size, random):
    """The curve with its proportions, its rotation and its shift drawn at random."""
    other_size = size * random.uniform(1.2, 3) ** random.choice([-1, 1])
    rotation = np.exp(1j * random.uniform(0, 2 * np.pi))
    shift = complex(*random.uniform(-10, 10, 2))
    return lambda at: trace(at, size, other_size) * rotation + shift


def main(folder):
    invariants = derive_invariants()
    for shape, (invariant, value) in invariants.items():
        print(f"On any {shape}, {invariant} is {value}.")

    training, test = touch_curves(40, invariants, seed=0), touch_curves(100, invariants, seed=1)

    written = lt.load(RULES)
    print("\nThe written rules, on new curves:")
    print(lt.evaluate(written, test))

    tree = lt.learn(training, prune="none")
    print("\nA tree learned from", len(training), "curves:")
    print(lt.to_text(tree))
    print(lt.evaluate(tree, test))
    lt.draw(tree, folder / "shapes.svg")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "."))
