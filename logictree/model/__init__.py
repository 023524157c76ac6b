"""What every other package shares: schemas, conditions, trees, rule sets and typed columns."""
