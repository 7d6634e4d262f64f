"""Rows and the graph on Cassandra."""
