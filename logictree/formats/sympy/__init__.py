"""Formulas to and from sympy expressions."""
