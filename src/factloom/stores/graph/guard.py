"""What a query would reach, be it another server or a named graph, and what is wrong with one that is not valid."""

import os
import re
from collections.abc import Mapping

from pyoxigraph import Store

_UPDATE = re.compile(r"\b(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|COPY|MOVE|ADD)\s", re.IGNORECASE)
_ESCAPE = re.compile(r"\\\\|\\u([0-9A-Fa-f]{4})|\\U(000[0-9A-Fa-f]{5})")
# Each matches the start of its keywords, up to the place for a typo.
_SERVICE = re.compile("serv(?=ice)", re.IGNORECASE)
_GRAPH = re.compile("gr(?=aph)|fr(?=om)", re.IGNORECASE)
_KEYWORD_LETTERS = "servicegraphfromSERVICEGRAPHFROM"
# Unforeseeable, so that no query can declare a prefix that exists only once it is misspelt.
_TYPO = os.urandom(6).hex()


def refuse_service(query: str, prefixes: Mapping[str, str]) -> None:
    """Raises SyntaxError if the query has the keyword SERVICE, which Oxigraph would follow."""
    if _SERVICE.search(_unescaped(query)):
        _parse_without(_SERVICE, query, prefixes)


def may_name_graph(query: str) -> bool:
    return bool(_GRAPH.search(_unescaped(query)))


def names_graph(query: str, prefixes: Mapping[str, str]) -> bool:
    """Whether it is a valid query with the keyword GRAPH or FROM. No other can read a named graph."""
    try:
        _parse_without(_SERVICE, query, prefixes)
    except (SyntaxError, UnicodeEncodeError):
        return False
    try:
        _parse_without(re.compile(f"{_SERVICE.pattern}|{_GRAPH.pattern}", re.IGNORECASE), query, prefixes)
    except SyntaxError:
        return True
    return False


def _parse_without(keywords: re.Pattern[str], query: str, prefixes: Mapping[str, str]) -> None:
    """Raises SyntaxError if the query has one of these keywords, by the word of Oxigraph's own parser.

    Oxigraph shows no syntax tree. So the query is parsed with those words misspelt wherever they occur: in a name,
    an IRI, a string or a comment that is harmless, and in a keyword it is an error.
    """
    Store().query(_misspelt(keywords, query), prefixes={_misspelt(keywords, name): prefixes[name] for name in prefixes})


def _misspelt(keywords: re.Pattern[str], text: str) -> str:
    return keywords.sub(lambda start: start[0] + _TYPO, _unescaped(text))


def _unescaped(query: str) -> str:
    """With the letters that a keyword may be hidden behind."""

    def letter(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2]
        return chr(int(code, 16)) if code and chr(int(code, 16)) in _KEYWORD_LETTERS else escape[0]

    return _ESCAPE.sub(letter, query)


def syntax_advice(query: str, prefixes: Mapping[str, str], error: SyntaxError) -> str:
    if re.search(rf"(?i)(?<![\w?$:/#])serv{_TYPO}ice\s*(silent\b|[<?$]|[\w-]*:)", _misspelt(_SERVICE, query)):
        return "SERVICE is refused: a query can read only this collection. Add the other data with `factloom add`."
    code = re.sub(r'"[^"\n]*"|<[^<>\s]*>|#.*', " ", query)
    if _UPDATE.search(code) and not re.search(r"(?i)\b(SELECT|ASK|CONSTRUCT|DESCRIBE)\b", code):
        return "SPARQL is read-only here. Change the graph with `factloom add`, `remove` or `review`."
    declared = {*prefixes, *re.findall(r"(?i)\bPREFIX\s+([\w.-]*):", code)}
    if unknown := [name for name in re.findall(r"(?<![\w:.-])([A-Za-z][\w-]*|):", code) if name not in declared]:
        known = " ".join(f"{name}:" for name in sorted(prefixes))
        return f'The prefix "{unknown[0]}:" is not declared. Declare it with PREFIX, or use one of: {known}'
    where = str(error).partition(": ")[0].replace("error at ", "").replace(":", ", column ")
    return f"This is not a valid SPARQL query: parsing stopped at line {where}."
