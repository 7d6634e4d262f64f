"""Text to the rows of a schema, by the built-in extractor or a language model."""
