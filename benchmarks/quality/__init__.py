"""Scores on public data sets, which are not part of the project. `factloom eval` gives the other scores."""
