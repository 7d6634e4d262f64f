"""Extraction by a language model: the terms it is shown, the prompt, and the reading of its reply."""
