"""Table files to rows of text cells, each with its line."""
