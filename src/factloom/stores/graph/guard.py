"""Keeps SPARQL from reaching other servers, and says what is wrong with a query that cannot be parsed."""

import os
import re
from collections.abc import Mapping

from pyoxigraph import Store

_UPDATE = re.compile(r"\b(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|COPY|MOVE|ADD)\s", re.IGNORECASE)
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\U(000[0-9A-Fa-f]{5})")
# Unforeseeable, so that no query can declare a prefix that exists only once it is misspelt.
_TYPO = os.urandom(6).hex()


def refuse_service(query: str, prefixes: Mapping[str, str]) -> None:
    """Raises SyntaxError, by the word of Oxigraph's own parser.

    Oxigraph follows SERVICE, and shows no syntax tree. So the query is first parsed with that word misspelt
    wherever it occurs: in a name, an IRI, a string or a comment that is harmless, and as a keyword it is an error.
    """
    if _TYPO in (misspelt := _misspelt(query)):
        Store().query(misspelt, prefixes={_misspelt(name): iri for name, iri in prefixes.items()})


def _misspelt(query: str) -> str:
    def letter(escape: re.Match[str]) -> str:
        character = chr(int(escape[1] or escape[2], 16))
        return character if character in "serviceSERVICE" else escape[0]

    return re.sub("(?i)serv(?=ice)", lambda start: start[0] + _TYPO, _ESCAPE.sub(letter, query))


def syntax_advice(query: str, prefixes: Mapping[str, str], error: SyntaxError) -> str:
    if re.search(rf"(?i)(?<![\w?$:/#])serv{_TYPO}ice\s*(silent\b|[<?$]|[\w-]*:)", _misspelt(query)):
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
