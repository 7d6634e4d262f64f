"""The command line. Each command parses, calls the knowledge base, and prints."""
