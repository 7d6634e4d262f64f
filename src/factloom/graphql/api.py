"""The GraphQL API of some schemas, and the answers to requests."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from graphql import (
    DocumentNode,
    GraphQLError,
    SelectionSetNode,
    coerce_input_value,
    execute_sync,
    print_schema,
    validate_input_value,
)

from factloom.errors import Error, did_you_mean
from factloom.graphql.documents import Documents, Invalid
from factloom.graphql.execution import Execution, Json, SourcedTables
from factloom.graphql.filters import Filters, Similar
from factloom.graphql.hints import with_hint
from factloom.graphql.schema import SchemaBuilder, roots
from factloom.graphql.selections import Request, check_form
from factloom.graphql.tables import Table, graphql_tables
from factloom.plans.from_schemas import from_schemas
from factloom.plans.plan import Column, Expression, Node, Plan, Ref
from factloom.plans.sql.rendering import render_sql
from factloom.plans.sql.statement import Tables
from factloom.tables.schema import Schema


class Api:
    def __init__(self, schemas: tuple[Schema, ...]) -> None:
        if not schemas:
            raise Error("This collection has no tables. Add one with `factloom add FILE.csv`.")
        self.vocabulary = from_schemas(schemas)
        self.tables = graphql_tables(schemas, self.vocabulary)
        self.roots = roots(self.tables)
        self._builder = SchemaBuilder(self.roots)
        self.schema = self._builder.schema()
        self._documents = Documents(self.schema)

    @cached_property
    def sdl(self) -> str:
        return print_schema(self.schema)

    def answer(
        self, query: str, variables: Mapping[str, Any], operation_name: str | None, execution: Execution
    ) -> Json:
        try:
            request = self._request(query, variables, operation_name)
            data = self._introspected(request, variables)
            for selection in request.selections:
                if root := self.roots.get(selection.name):
                    data[selection.key] = execution.root(root.table, selection, root.gives)
        except (GraphQLError, Invalid) as failure:
            errors = failure.errors if isinstance(failure, Invalid) else [failure]
            hinted = [{**e.formatted, "message": with_hint(e.message, self.tables.values())} for e in errors]
            return {"data": None, "errors": hinted}
        answer: Json = {"data": {selection.key: data[selection.key] for selection in request.selections}}
        return answer | {"extensions": {"truncated": execution.truncated}} if execution.truncated else answer

    def condition(self, schema: str, var: str, where: Mapping[str, Any], similar: Similar) -> Expression:
        """A filter that is given as a dict, as a condition on a variable. Fields can go by their own names too."""
        if schema not in self.tables:
            raise Error(f"There is no schema {schema!r} in this collection.{did_you_mean(schema, self.tables)}")
        table = self.tables[schema]
        type = self._builder.filter(table)
        try:
            check_form({"where": where})
        except GraphQLError as error:
            raise Error(error.message) from None
        renamed = _renamed(where, table)
        validate_input_value(renamed, type, _refuse_filter)
        return Filters(similar).condition(table, var, coerce_input_value(renamed, type))

    def _request(self, query: str, variables: Mapping[str, Any], operation_name: str | None) -> Request:
        if document := self._documents.known(query):
            try:
                return Request(self.schema, document, variables, operation_name)
            except (GraphQLError, Invalid):
                pass  # It is met again below, with its true place in the text.
        return Request(self.schema, self._documents.validated(query), variables, operation_name)

    def _introspected(self, request: Request, variables: Mapping[str, Any]) -> Json:
        nodes = tuple(node for part in request.selections if part.name not in self.roots for node in part.nodes)
        if not nodes:
            return {}
        operation = replace(request.operation, selection_set=SelectionSetNode(selections=nodes))
        document = DocumentNode(definitions=(operation, *request.fragments.values()))
        result = execute_sync(self.schema, document, variable_values=dict(variables))
        if result.errors:
            raise Invalid(result.errors)
        return result.data or {}


_by_schemas = lru_cache(maxsize=16)(Api)
_by_tables: WeakKeyDictionary[Tables, Api] = WeakKeyDictionary()


def api_of(tables: Tables) -> Api:
    """The API of these tables, which is made once for each set of schemas."""
    if tables not in _by_tables:
        _by_tables[tables] = _by_schemas(tuple(tables.schemas.values()))
    return _by_tables[tables]


def answer(
    tables: SourcedTables,
    query: str,
    variables: Mapping[str, Any] | None,
    operation_name: str | None,
    similar: Similar,
    most_rows: int,
) -> Json:
    """The standard response. What is wrong with a request is in its `errors`."""
    try:
        if not isinstance(query, str) or not isinstance(variables or {}, Mapping):
            raise Error("The query must be text, and its variables a JSON object.")
        api = api_of(tables)
    except Error as error:
        return {"data": None, "errors": [{"message": str(error)}]}
    execution = Execution(api.vocabulary, tables, similar, most_rows)
    return api.answer(query, variables or {}, operation_name or None, execution)


def passing_rows_sql(tables: Tables, schema: str, where: Mapping[str, Any], similar: Similar) -> str:
    """A SELECT of the ids of the rows that pass a filter."""
    api = api_of(tables)
    condition = api.condition(schema, "row", where, similar)
    plan = Plan(nodes=(Node("row", schema),), where=condition, select=(Column("id", Ref("row")),))
    return render_sql(plan, api.vocabulary, tables).sql


def _refuse_filter(error: GraphQLError, path: list[str | int]) -> None:
    raise Error(f"The filter is not valid at {'.'.join(map(str, ['where', *path]))}: {error.message}")


def _renamed(where: object, table: Table) -> object:
    if isinstance(where, list | tuple):
        return [_renamed(item, table) for item in where]
    if not isinstance(where, Mapping):
        return where
    names = {column.attribute.field: column.name for column in table.columns.values() if column.attribute.field}
    nested = dict.fromkeys(table.logic, table) | {name: found.target for name, found in table.references.items()}
    return {
        names.get(key, key): _renamed(value, nested[key]) if key in nested else value for key, value in where.items()
    }
