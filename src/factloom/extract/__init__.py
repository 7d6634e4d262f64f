"""Extractors: text to candidate facts. None of them writes to a store."""
