"""The graph as the target of questions."""
