"""The record, and the indexes that are derived from it."""
