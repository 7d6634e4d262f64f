"""A planner's query in the language asked for."""

from dataclasses import replace

from factloom.errors import Error
from factloom.plans.plan import Column, Node, Plan, Query, Ref, Rows, column_names
from factloom.plans.walking import every
from factloom.questions.answers import Translation
from factloom.questions.attempts import Attempt
from factloom.questions.table_target import TableTarget


def translation(attempt: Attempt, language: str, most_rows: int | None) -> Translation:
    target, query, confidence, _ = attempt
    if isinstance(query, str):
        if language != "sparql" or most_rows:
            raise Error("The model could say this only in SPARQL of its own. Ask for sparql, with no max_results.")
        return Translation(query, {}, language, [], confidence)
    query = _limited(query, most_rows) if most_rows else query
    classes = list(dict.fromkeys(node.of for node in every(Node, query) if node.of))
    if language == "graphql" and isinstance(target, TableTarget):
        from factloom.graphql.api import api_of
        from factloom.graphql.rendering import render_graphql

        if (request := render_graphql(query, api_of(target.view))) is None:
            raise Error("GraphQL cannot say this question. Ask for it in sql.")
        return Translation(request.query, request.variables, language, classes, confidence)
    return Translation(target.render(query, language), {}, language, classes, confidence)


def _limited(query: Query, most: int) -> Query:
    if not isinstance(query, Plan):
        columns = tuple(Column(name, Ref("row", name)) for name in column_names(query))
        return Plan(nodes=(Rows("row", query),), select=columns, limit=most)
    has_one_row = not query.nodes or (query.is_grouped() and not query.group_by)
    return query if has_one_row else replace(query, limit=most if query.limit is None else min(query.limit, most))
