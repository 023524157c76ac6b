"""Models to and from JSON, sympy, SQL, Python, scikit-learn and PMML."""
