"""The broker: its messages, and how work is handed to workers through it."""
