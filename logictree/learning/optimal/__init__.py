"""Trees that are provably the best for a table, by branch and bound over sets of rows."""
