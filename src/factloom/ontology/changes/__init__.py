"""Comparing, merging and extending ontologies."""
