"""Whether a claim holds on every row."""
