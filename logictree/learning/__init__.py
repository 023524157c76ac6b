"""The learners: exact scores, split search, growth and pruning."""
