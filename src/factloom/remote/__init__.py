"""A knowledge base that a server holds."""
