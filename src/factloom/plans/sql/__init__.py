"""A checked plan over tables, as a query for DuckDB."""
