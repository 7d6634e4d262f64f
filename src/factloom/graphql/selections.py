"""What a request asks for, once its fragments, directives, variables and arguments are worked out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLIncludeDirective,
    GraphQLObjectType,
    GraphQLSchema,
    GraphQLSkipDirective,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    VariableNode,
    get_argument_values,
    get_directive_values,
    get_named_type,
    get_operation_ast,
    get_variable_values,
)

from factloom.errors import did_you_mean
from factloom.graphql.documents import Invalid

MOST_DEPTH = 10
MOST_FIELDS = 20_000
MOST_TABLES = 200
_MOST_VARIABLE_DEPTH = 64


@dataclass(frozen=True)
class Selection:
    key: str
    """The alias, or else the name."""
    name: str
    parent_type: str
    nodes: Sequence[FieldNode]
    arguments: Mapping[str, Any]
    """Without the null ones, and without `limit` when it is only the default."""
    children: Sequence[Selection] = ()


class Request:
    def __init__(
        self, schema: GraphQLSchema, document: DocumentNode, variables: Mapping[str, Any], operation_name: str | None
    ) -> None:
        self.operation = _operation(document, operation_name)
        self.fragments = {d.name.value: d for d in document.definitions if isinstance(d, FragmentDefinitionNode)}
        check_form(variables)
        values = get_variable_values(schema, self.operation.variable_definitions or (), dict(variables), max_errors=20)
        if isinstance(values, list):
            raise Invalid(values)
        self._variables = values
        self._fields = self._tables = 0
        assert schema.query_type
        self.selections = self._select(schema.query_type, [self.operation.selection_set], 1)

    def _select(self, type: GraphQLObjectType, sets: Sequence[SelectionSetNode], depth: int) -> list[Selection]:
        if depth > MOST_DEPTH:
            raise GraphQLError(f"The query's fields are nested more than {MOST_DEPTH} deep. Ask in steps.", sets[0])
        by_key: dict[str, list[FieldNode]] = {}
        for node in self._field_nodes(sets):
            by_key.setdefault((node.alias or node.name).value, []).append(node)
        return [self._selection(type, key, nodes, depth) for key, nodes in by_key.items()]

    def _selection(self, parent: GraphQLObjectType, key: str, nodes: Sequence[FieldNode], depth: int) -> Selection:
        name = nodes[0].name.value
        type = None if name.startswith("__") else get_named_type(parent.fields[name].type)
        if not isinstance(type, GraphQLObjectType):
            return Selection(key, name, parent.name, nodes, {})
        if type.name.endswith(("Type", "Aggregate", "Group")):
            self._tables += 1
        if self._tables > MOST_TABLES:
            raise GraphQLError(
                f"The query reads tables more than {MOST_TABLES} times. Split it, or use `in`.", nodes[0]
            )
        first, *others = (get_argument_values(parent.fields[name], node, self._variables) for node in nodes)
        if any(other != first for other in others):
            raise GraphQLError(f"The fields {key!r} have different arguments. Give them different aliases.", nodes)
        given = self._given(nodes[0])
        arguments = {name: value for name, value in first.items() if value is not None and name in given}
        children = self._select(type, [node.selection_set for node in nodes if node.selection_set], depth + 1)
        return Selection(key, name, parent.name, nodes, arguments, children)

    def _given(self, node: FieldNode) -> set[str]:
        return {
            argument.name.value
            for argument in node.arguments or ()
            if not isinstance(argument.value, VariableNode) or argument.value.name.value in self._variables.coerced
        }

    def _field_nodes(self, sets: Sequence[SelectionSetNode]) -> Iterator[FieldNode]:
        """Every type is an object type, so a valid fragment always applies."""
        waiting = [node for part in reversed(sets) for node in reversed(part.selections)]
        spread = set()
        while waiting:
            node = waiting.pop()
            self._fields += 1
            if self._fields > MOST_FIELDS:
                raise GraphQLError(f"The query asks for more than {MOST_FIELDS:,} fields. Ask for less.")
            if not isinstance(node, FieldNode | InlineFragmentNode | FragmentSpreadNode) or self._is_left_out(node):
                continue
            if isinstance(node, FieldNode):
                yield node
            elif isinstance(node, InlineFragmentNode):
                waiting += reversed(node.selection_set.selections)
            elif node.name.value not in spread:
                spread.add(node.name.value)
                waiting += reversed(self.fragments[node.name.value].selection_set.selections)

    def _is_left_out(self, node: FieldNode | InlineFragmentNode | FragmentSpreadNode) -> bool:
        if not node.directives:
            return False
        skip = get_directive_values(GraphQLSkipDirective, node, self._variables) or {"if": False}
        include = get_directive_values(GraphQLIncludeDirective, node, self._variables) or {"if": True}
        return skip["if"] or not include["if"]


def check_form(values: Mapping[str, Any]) -> None:
    """Refuses values that graphql-core cannot take: those nested too deep, or with keys that are not text."""
    level: list[Any] = [values]
    for _ in range(_MOST_VARIABLE_DEPTH):
        if not all(isinstance(key, str) for part in level if isinstance(part, Mapping) for key in part):
            raise GraphQLError("The keys of a variable or a filter must be text.")
        items = (item for part in level for item in (part.values() if isinstance(part, Mapping) else part))
        level = [item for item in items if isinstance(item, dict | list | tuple)]
        if not level:
            return
    raise GraphQLError(f"A value is nested more than {_MOST_VARIABLE_DEPTH} deep. Simplify it.")


def _operation(document: DocumentNode, name: str | None) -> OperationDefinitionNode:
    if operation := get_operation_ast(document, name):
        return operation
    names = [d.name.value for d in document.definitions if isinstance(d, OperationDefinitionNode) and d.name]
    if name is None:
        raise GraphQLError(f"The query has several operations. Name one of them: {', '.join(names)}.")
    raise GraphQLError(f"The query has no operation named {name!r}.{did_you_mean(name, names)}")
