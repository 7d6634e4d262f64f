"""Limits on depth. The parsers recurse, and the work on a hierarchy grows with the square of its depth."""

import re
from collections.abc import Iterable
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate

from factloom.errors import Error

MAX_DEPTH = 200
MAX_LEVELS = 1000

# Each pattern skips what is quoted, and captures an opening or a closing bracket.
_STRING = r'"(?:[^"\\]|\\.)*+"?'
PARENTHESES = re.compile(_STRING + r"|<[^<>\s]*+>|#[^\n]*+|(\()|(\))", re.DOTALL)
JSON_BRACKETS = re.compile(_STRING + r"|([\[{])|([]}])", re.DOTALL)
_TURTLE_STRING = r"""(?P<quotes>"{3}|'{3}|["'])(?:(?!(?P=quotes))\\?+.)*+(?P=quotes)?"""
TRIPLE_QUOTES = re.compile(r"(<<)|(>>)|<[^>]*+>?|#[^\r\n]*+|\\.|" + _TURTLE_STRING, re.DOTALL)


def text_depth(text: str, brackets: re.Pattern[str]) -> int:
    """How deep the brackets nest, by one of the patterns above."""
    steps = (bool(match[1]) - bool(match[2]) for match in brackets.finditer(text))
    return max(accumulate(steps), default=0)


def refuse_depth(depth: int, name: str) -> None:
    if depth > MAX_DEPTH:
        raise Error(f"{name} is nested more than {MAX_DEPTH} deep. Give the inner parts names of their own.")


def refuse_deep_hierarchy(links: Iterable[tuple[str, str]], name: str) -> None:
    levels = TopologicalSorter[str]()
    for child, parent in links:
        levels.add(child, parent)
    with suppress(CycleError):  # It still gives all that lies above a cycle.
        levels.prepare()
    for _ in range(MAX_LEVELS):
        levels.done(*levels.get_ready())
    if levels.get_ready():
        raise Error(f"{name} has a hierarchy of more than {MAX_LEVELS:,} levels. Remove the links that chain it.")
