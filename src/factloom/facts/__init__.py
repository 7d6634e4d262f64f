"""The gate: every candidate fact is accepted, held or rejected here, with a reason."""
