"""The embedder, the local reader model and the language-model client."""
