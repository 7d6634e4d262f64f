"""From one sense for each word to a sketch of what the question says."""
