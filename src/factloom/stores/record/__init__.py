"""The record: ontologies, sources, claims and review decisions, in SQL. All else is derived from it."""
