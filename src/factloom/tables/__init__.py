"""Schemas, and reading and typing tables."""
