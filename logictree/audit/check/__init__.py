"""Gaps, conflicts and dead rules."""
