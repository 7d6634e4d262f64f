"""The statements that a query written in SPARQL uses, where its text makes that plain.

That is so for a SELECT or ASK of triple patterns and filters whose every match reaches the result.
"""

import re
from collections.abc import Callable
from typing import Any

from factloom.errors import Error
from factloom.results import QueryResult

_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""|\'\'\'(?:[^'\\]|\\.|'(?!\'\'))*+\'\'\'|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+\''''
    r'|<[^<>"{}|^`\\\s]*+>|#[^\n\r]*+|[?$]\w++|(?:[\w:%-]|\\.|\.(?=[\w%-]))++|\S',
    re.DOTALL,
)
_NOT_PLAIN = {"HAVING", "LIMIT", "OFFSET", "FROM", "["}
_CLOSING = {"(": ")", "{": "}"}


def matched_triples(query: str, run: Callable[[str], QueryResult], most: int) -> list[tuple[Any, ...]]:
    """None, where that is not plain."""
    tokens = [token for token in _TOKEN.finditer(query) if not token[0].startswith("#")]
    words = [token[0].upper() for token in tokens]
    form = next((index for index, word in enumerate(words) if word in ("SELECT", "ASK")), None)
    if form is None or "{" not in words or not _NOT_PLAIN.isdisjoint(words):
        return []
    start = words.index("{")
    end = _after_brackets(words, start)
    if "EXISTS" in words[:start] or "{" in words[end:]:
        return []
    template, index = list[str](), start + 1
    while index < end - 1:
        if words[index] in ("FILTER", "BIND", "VALUES"):
            openers = "{" if words[index] == "VALUES" else "({"
            index = _after_brackets(words, next((i for i in range(index, end) if words[i] in tuple(openers)), end))
            index += words[index : index + 1] == ["."]
            template += [" . "] * (bool(template) and template[-1].strip() != ".")
        else:
            template.append(query[tokens[index - 1].end() : tokens[index].end()])
            index += 1
    prologue, pattern = query[: tokens[form].start()], query[tokens[start].start() : tokens[end - 1].end()]
    try:
        return run(f"{prologue} CONSTRUCT {{ {''.join(template)} }} WHERE {pattern} LIMIT {most:d}").rows
    except Error:
        # A path, a subquery, OPTIONAL or UNION is a syntax error in the template.
        return []


def _after_brackets(words: list[str], opening: int) -> int:
    depth = 0
    for index in range(opening, len(words)):
        depth += (words[index] == words[opening]) - (words[index] == _CLOSING.get(words[opening]))
        if not depth:
            return index + 1
    return len(words)
