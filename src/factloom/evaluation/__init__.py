"""Scoring extraction, search and answers against gold sets."""
