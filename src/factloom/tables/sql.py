"""Pieces of DuckDB's SQL in which a user's text stays text."""

import glob
from collections.abc import Iterable
from pathlib import Path

BLANKS = " \t\n\r\f\xa0\0"


def literal(text: str) -> str:
    quoted = "'" + text.encode(errors="replace").decode().replace("'", "''") + "'"
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else quoted


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literals(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


def file_literal(path: Path) -> str:
    """DuckDB takes every path for a pattern."""
    return literal(glob.escape(str(path.absolute())))


def matches(text: str, pattern: str) -> str:
    return f"regexp_full_match({text}, {literal(pattern)})"


def trimmed(text: str) -> str:
    """NULL if nothing is left. Trimming is slow, so it is kept for the texts that need it."""
    is_padded = f"{text} < '!' OR ({text})[-1] < '!' OR contains({text}, '\xa0')"
    return f"CASE WHEN {is_padded} THEN nullif(trim({text}, {literal(BLANKS)}), '') ELSE {text} END"


def let(name: str, value: str, body: str) -> str:
    """`body`, in which `name` stands for a value that is computed once."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"
