"""A limit on nesting. The parsers recurse, and much deeper input would overflow their stack."""

import re
from itertools import accumulate

from factloom.errors import Error

MAX_DEPTH = 200

# Each pattern skips what is quoted, and captures an opening or a closing bracket.
_STRING = r'"(?:[^"\\]|\\.)*+"?'
PARENTHESES = re.compile(_STRING + r"|<[^<>\s]*+>|#[^\n]*+|(\()|(\))", re.DOTALL)
JSON_BRACKETS = re.compile(_STRING + r"|([\[{])|([]}])", re.DOTALL)
TRIPLE_QUOTES = re.compile(_STRING + r"|(<<)|(>>)|<[^<>\s]*+>|#[^\n]*+", re.DOTALL)


def text_depth(text: str, brackets: re.Pattern[str]) -> int:
    return max(accumulate(bool(match[1]) - bool(match[2]) for match in brackets.finditer(text)), default=0)


def refuse_depth(depth: int, name: str) -> None:
    if depth > MAX_DEPTH:
        raise Error(f"{name} is nested more than {MAX_DEPTH} deep. Give the inner parts names of their own.")
