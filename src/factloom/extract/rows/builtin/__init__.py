"""Rows by the local reader model, from the names, descriptions, types and choices of the fields."""
