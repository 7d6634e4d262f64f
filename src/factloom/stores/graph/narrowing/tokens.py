"""A query as tokens. Oxigraph has already found it valid."""

import re
from typing import NamedTuple

_NAME = r"\w\u00b7\u0300-\U000effff"
_LOCAL = rf"(?:[{_NAME}:%-]|\\.)"
_TOKEN = re.compile(
    r"(?:[ \t\r\n]|#[^\r\n]*+)*+(?:"
    r'''(?P<string>"""(?:[^"\\]|\\.|"(?!""))*+"""|\'\'\'(?:[^'\\]|\\.|'(?!\'\'))*+\'\'\''''
    r"""|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
    r"|(?P<number>[+-]?(?:[0-9]++\.?[0-9]*+[eE][+-]?[0-9]++|[0-9]*+\.[0-9]++(?:[eE][+-]?[0-9]++)?|[0-9]++))"
    rf"|(?P<variable>[?$][{_NAME}]++)"
    rf'|(?P<iri><[^<>"{{}}|^`\x00-\x20]*+>|(?:[{_NAME}][{_NAME}.-]{{0,200}}+)?:(?:{_LOCAL}(?:\.*+{_LOCAL})*+)?)'
    r"|(?P<word>\w++)|(?P<language>@[A-Za-z0-9-]++)|(?P<sign>\^\^|&&|\|\||.)|(?P<end>\Z))",
    re.DOTALL,
)


class Unreadable(Exception):
    """The query goes beyond SPARQL 1.1, or could be read in two ways. It can then touch anything."""


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class Tokens:
    def __init__(self, query: str) -> None:
        self.query = query
        self.next = self._at(0)

    @property
    def key(self) -> str:
        """The next keyword or sign, or else the kind of the next token."""
        return self.next.text.upper() if self.next.kind in ("word", "sign") else self.next.kind

    def take(self, in_expression: bool = False) -> Token:
        token = self.next
        if token.kind == "end":
            raise Unreadable
        self.next = self._at(token.end)
        # After an operand, < compares.
        is_operand = token.kind != "sign" or token.text in ")}"
        if in_expression and is_operand and self.next.text.startswith("<") and token.text.upper() != "DISTINCT":
            self.next = Token("sign", "<", self.next.start, self.next.start + 1)
        return token

    def accept(self, *keys: str) -> bool:
        return self.key in keys and bool(self.take())

    def expect(self, *keys: str) -> Token:
        if self.key not in keys:
            raise Unreadable
        return self.take()

    def _at(self, position: int) -> Token:
        match = _TOKEN.match(self.query, position)
        assert match and match.lastgroup
        kind, text = match.lastgroup, match[match.lastgroup]
        return Token(kind, "?" + text[1:] if kind == "variable" else text, *match.span(kind))
