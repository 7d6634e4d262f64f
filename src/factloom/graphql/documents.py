"""Parsing and validating take longer than a look-up, so they are done once for each shape of query.

Queries have one shape when they differ only in their numbers and strings. Those are checked as they are used.
"""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any

from graphql import (
    DocumentNode,
    FloatValueNode,
    GraphQLError,
    GraphQLSchema,
    IntValueNode,
    Lexer,
    Node,
    Source,
    StringValueNode,
    TokenKind,
    parse,
    validate,
)

_MOST_CHARACTERS = 2_000_000
_MOST_TOKENS = 100_000
_MOST_BRACKETS = 64
_MOST_SHAPES = 256
_MOST_TOKENS_KEPT = 2000
_LITERALS = {TokenKind.INT, TokenKind.FLOAT, TokenKind.STRING, TokenKind.BLOCK_STRING}
_NESTING = {TokenKind.BRACE_L: 1, TokenKind.BRACKET_L: 1, TokenKind.BRACE_R: -1, TokenKind.BRACKET_R: -1}

Shape = tuple[object, ...]
# Makes a part of a document anew, with other literals.
Template = Callable[[Sequence[str]], Any]


class Invalid(Exception):
    """All that is wrong with a request, where that may be more than one thing."""

    def __init__(self, errors: Sequence[GraphQLError]) -> None:
        self.errors = errors


class Documents:
    def __init__(self, schema: GraphQLSchema) -> None:
        self._schema = schema
        self._templates: dict[Shape, Template] = {}

    def known(self, query: str) -> DocumentNode | None:
        """The document, if one of its shape was valid. Its locations are that one's, so they must not be shown."""
        shape, literals = _tokens(query)
        template = self._templates.get(shape)
        return template(list(literals.values())) if template else None

    def validated(self, query: str) -> DocumentNode:
        shape, literals = _tokens(query)
        document = parse(query, allow_empty_selection_sets=False)
        if errors := validate(self._schema, document, max_errors=20):
            raise Invalid(errors)
        if len(shape) <= _MOST_TOKENS_KEPT:
            if len(self._templates) >= _MOST_SHAPES:
                self._templates.clear()
            numbers = {start: number for number, start in enumerate(literals)}
            self._templates[shape] = _template(document, numbers) or (lambda _: document)
        return document


def _tokens(query: str) -> tuple[Shape, dict[int, str]]:
    """The query's shape, and its literals by where they start."""
    if len(query) > _MOST_CHARACTERS:
        raise GraphQLError(f"The query is longer than {_MOST_CHARACTERS:,} characters. Pass long values as variables.")
    lexer, depth = Lexer(Source(query)), 0
    shape: list[object] = []
    literals = {}
    while (token := lexer.advance()).kind is not TokenKind.EOF:
        if token.kind in _LITERALS:
            literals[token.start] = token.value or ""
        shape.append(token.value if token.kind is TokenKind.NAME else token.kind)
        depth += _NESTING.get(token.kind, 0)
        if depth > _MOST_BRACKETS:
            raise GraphQLError(f"The query's brackets are nested more than {_MOST_BRACKETS} deep. Simplify it.")
        if len(shape) > _MOST_TOKENS:
            raise GraphQLError(f"The query has more than {_MOST_TOKENS:,} tokens. Pass long lists as variables.")
    return tuple(shape), literals


def _template(part: object, numbers: dict[int, int]) -> Template | None:
    """None for a part with no literal in it."""
    if isinstance(part, IntValueNode | FloatValueNode | StringValueNode) and part.loc:
        number, make = numbers[part.loc.start], type(part)
        return lambda literals: make(value=literals[number])
    if isinstance(part, tuple):
        items = [(item, _template(item, numbers)) for item in part]
        if any(template for _, template in items):
            return lambda literals: tuple(template(literals) if template else item for item, template in items)
    if isinstance(part, Node):
        children = ((field.name, _template(getattr(part, field.name), numbers)) for field in fields(part))
        if changing := [(name, template) for name, template in children if template]:
            return lambda literals: replace(part, **{name: template(literals) for name, template in changing})
    return None
