"""Whether two models agree, and where they do not."""
