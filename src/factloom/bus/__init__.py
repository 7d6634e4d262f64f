"""The broker: its messages, and how work is handed to workers through it.

One `add` is a *load*. Each of its sources has a *ticket* in the record, which says how far that source has come. A
worker looks at the ticket before it acts on a message, so one that comes twice, or late, does no harm.
"""
