"""The one query plan: its tree, the vocabulary that it speaks, its check and its renderers."""
