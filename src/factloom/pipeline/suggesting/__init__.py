"""Proposing terms: from refused claims, from schemas, and from the phrases of documents."""
