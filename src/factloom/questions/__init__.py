"""Questions in plain language, answered from the graph or the tables."""
