"""From a sketch to a plan."""
