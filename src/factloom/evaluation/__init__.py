"""Scoring extraction against a gold set."""
