"""Backups: one archive of plain data, which says nothing of how the stores keep it."""
