"""The ways to say that a number or a date is not there. In a text column they are values: NA is Namibia."""

MISSING = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "-", "--", "–", "—", "?", ".")


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING
