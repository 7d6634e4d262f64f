"""Rows, in DuckDB files that never change once the record points at them."""
