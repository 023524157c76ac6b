"""Learning from counts that a SQL engine takes. Only SELECT statements are ever run."""
