"""Scoring every split of some runs at once, in numpy, and listing those that may be the best."""
