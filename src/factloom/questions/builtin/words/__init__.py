"""From the words of a question to all that they may mean."""
