"""Whether a Cypher text only reads the graph, told from its tokens. It errs on the side of refusing."""

import re
from itertools import takewhile

_LONGEST = 1_000_000
_TOKEN = re.compile(
    r"""(?P<blank>\s++|//[^\r\n]*+|/\*(?:[^*]|\*(?!/))*+\*/)"""
    r"""|(?P<text>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
    r"""|(?P<name>`[^`]*+`|\$[A-Za-z_]\w*+)|(?P<word>[A-Za-z_]\w*+)|(?P<unclosed>['"`]|/\*)"""
    r"""|0[xX][0-9a-fA-F]++|\d++(?:[eE]\d++)?|.""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*+\\[uU]")
_WRITES = "CREATE INSERT MERGE SET DELETE DETACH NODETACH REMOVE FOREACH DROP ALTER RENAME GRANT DENY REVOKE"
_REFUSED = dict.fromkeys(_WRITES.split(), "it changes the graph") | {
    "LOAD": "it reads files and URLs",
    "USE": "it reaches another database",
    "SHOW": "it reads the server's state",
    "TERMINATE": "it stops other queries",
}
_STARTS = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL")
_NAMESPACES = ("DATE", "DATETIME", "LOCALDATETIME", "TIME", "LOCALTIME", "DURATION", "POINT")


def why_not_read_only(query: str) -> str | None:
    """The reason to refuse a query, or None if it only reads."""
    if len(query) > _LONGEST:
        return f"The query has {len(query):,} characters, and the limit is {_LONGEST:,}."
    if _ESCAPE.search(query):
        # Neo4j replaces these before it reads tokens, so that one could end a string or a comment.
        return "A \\u escape is refused. Write the character itself, or use a parameter."
    tokens = []
    for token in _TOKEN.finditer(query):
        if token.lastgroup == "unclosed":
            return "A string, name or comment in the query is never closed."
        if token.lastgroup != "blank":
            tokens.append(token[0].upper() if token.lastgroup in ("word", None) else "`")
    if tokens[-1:] == [";"]:
        tokens.pop()
    for index in range(len(tokens)):
        if reason := _refusal(tokens, index):
            return reason
    return None if tokens and tokens[0] in _STARTS else f"A query must start with one of {', '.join(_STARTS)}."


def as_sent(query: str, most_rows: int) -> str:
    """A read-only query without its comments, which servers end differently, and with a limit where one fits."""
    pieces, outermost, depth = [], [], 0
    for token in _TOKEN.finditer(query):
        pieces.append(" " if token[0].startswith(("//", "/*")) or token[0] == ";" else token[0])
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if not depth:
            outermost.append(token[0].upper())
    text = "".join(pieces)
    return f"{text}\nLIMIT {most_rows}" if _takes_a_limit(outermost) else text


def _takes_a_limit(outermost: list[str]) -> bool:
    """Whether a query with these tokens outside all brackets ends in one RETURN that has no limit yet."""
    if "RETURN" not in outermost or "UNION" in outermost:
        return False
    after_return = list(takewhile(lambda token: token != "RETURN", reversed(outermost)))
    return bool(after_return) and "LIMIT" not in after_return


def _refusal(tokens: list[str], index: int) -> str | None:
    token = tokens[index]
    before, after = tokens[max(index - 2, 0) : index], tokens[index + 1 : index + 2]
    if token == ";":
        return "Only one query can be run at a time."
    if token == "(" and _is_foreign_function(tokens[max(index - 4, 0) : index]):
        return "A function of a plug-in is refused, as it could do anything."
    # A property's key, a map's key and a label are names, whatever they spell.
    is_key = before[-1:] == ["."] and not before[0][0].isdigit()
    if is_key or before[-1:] == [":"] or after == [":"]:
        return None
    if token == "CALL" and after not in (["{"], ["("]):
        return "A procedure call is refused, as it could do anything."
    return f"{token} is refused: {_REFUSED[token]}. Cypher is read-only here." if token in _REFUSED else None


def _is_foreign_function(name: list[str]) -> bool:
    """Given the tokens before a bracket. Cypher's own have no namespace, or one such as `duration`."""
    outer, namespace, dot, last = ["", "", "", "", *name][-4:]
    return last == "`" or (dot == "." and (outer == "." or namespace not in _NAMESPACES))
