"""A query as a small typed tree. Planners and GraphQL write it, and every renderer must give the rows described here.

The meaning is SQL's. A missing value is null; a condition is true, false or null, and keeps a match only when true.
Classes, attributes and relations are named by their ids in a `Vocabulary`. Nothing in a plan can write.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

Comparison = Literal["=", "!=", "<", "<=", ">", ">="]
Test = Literal[Comparison, "in", "is_null", "contains", "starts_with", "ends_with"]
Logic = Literal["and", "or", "not"]
Function = Literal[
    "+", "-", "*", "/", "abs", "round", "lower", "length", "concat", "year", "month", "day", "days_between",
    "number", "text", "coalesce", "if",
]  # fmt: skip
Aggregate = Literal["count", "count_distinct", "sum", "avg", "min", "max"]
Operator = Literal[Test, Logic, Function, Aggregate]

COMPARISONS = frozenset(get_args(Comparison))
TESTS = frozenset(get_args(Test))
AGGREGATES = frozenset(get_args(Aggregate))


class _Part:
    # Read from JSON, a part is told from the others by its keys, so an unknown key is an error.
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012


@dataclass(frozen=True)
class Ref(_Part):
    """A variable's attribute, or a column of `Rows`. With no attribute, the thing itself: an IRI, or a row's id.

    An attribute that has several values is read in two ways. A test (see `Test`) in a `where` is true if it is true
    for any of them, null if there are none, and false otherwise. Everywhere else the match is repeated for each
    value, or kept once with null if there is none, and equal Refs of a plan then stand for the same value.
    """

    var: str
    attribute: str | None = None


@dataclass(frozen=True)
class Value(_Part):
    """A constant. Text is read as the kind of value that it meets: a date, time, timestamp or duration in ISO 8601,
    a number in digits, or an entity's IRI. A date that meets a timestamp is its midnight."""

    value: bool | int | float | str | None


@dataclass(frozen=True)
class Call(_Part):
    """An operator and its arguments. A null argument gives null, unless this says otherwise.

    = != < <= > >=   Numbers compare by value, text by code point and with its case, entities by identity.
    in(x, a, b...)   Whether x equals one of the constants, or of the values in one `Subquery`. Nulls among those are
                     left out. With none left it is false, even for a null x.
    is_null(x)       Never null.
    contains, starts_with, ends_with (text, part)   Case counts: use lower() to ignore it.
    and, or, not     Three-valued: null and false is false, null or true is true. and() is true, or() is false.
    + - * /          Two or more numbers, from the left. 1 / 2 is 0.5, and dividing by zero gives null.
    abs(x), round(x), round(x, digits)   Halves round away from zero.
    lower(text), length(text), concat(a, b...)   Length counts code points.
    year, month, day (date or timestamp);  days_between(from, to) counts calendar days.
    number(x), text(x)   Conversions. Text that is no number gives null.
    coalesce(a, b...)    The first that is not null.
    if(condition, a, b)  b when the condition is false or null.
    count() counts matches. count(x), count_distinct(x), sum, avg, min and max leave nulls out; with nothing left the
                     counts are 0 and the others null.
    """

    op: Operator
    args: tuple[Expression, ...] = ()

    def values(self) -> tuple[Expression, ...]:
        """The arguments, but for the condition of an `if`."""
        return self.args[1:] if self.op == "if" else self.args

    def listed_query(self) -> Query | None:
        """The query in whose values an `in` looks, unless it looks among constants."""
        match self:
            case Call("in", (_, Subquery(query))):
                return query
        return None


@dataclass(frozen=True)
class Exists(_Part):
    """Whether the pattern has a match; never null. The pattern can use the variables around it."""

    exists: Pattern


@dataclass(frozen=True)
class Subquery(_Part):
    """The values of a query with one column, which cannot use the variables around it.

    Anywhere but in `in` it must have at most one row (it aggregates without grouping, or has limit 1); none is null.
    """

    query: Query


Expression = Ref | Value | Call | Exists | Subquery


@dataclass(frozen=True)
class Node(_Part):
    """A variable over the members of the class `of`, those of its subclasses included.

    In a graph, `iri` fixes it to one entity or class, and `of` may be left out when an IRI or a link gives the
    variable its values. Two variables may stand for the same thing.
    """

    var: str
    of: str | None = None
    iri: str | None = None


@dataclass(frozen=True)
class Rows(_Part):
    """A variable over the rows of a query, which cannot use the variables around it. Its attributes are the query's
    column names. To go on from an entity in such a column, equate it with a `Node`'s variable."""

    var: str
    query: Query


@dataclass(frozen=True)
class Link(_Part):
    """The relation holds from one variable to another; if transitive, in one or more steps.

    It follows sub-properties and inverses. A pair is matched once, however many paths or sources link it.
    """

    subject: str
    relation: str
    object: str
    transitive: bool = False


@dataclass(frozen=True, kw_only=True)
class Pattern(_Part):
    """Its matches are the combinations of its variables' values for which the links hold, extended by each optional
    pattern in turn, and then kept if `where` is true. With no variables there is one combination.

    An optional pattern is a left join: it can use the variables before it, and where it has no match its own
    variables are null. It has no optional patterns itself. Variables that no relation links are joined in `where`.
    """

    nodes: tuple[Node | Rows, ...] = ()
    links: tuple[Link, ...] = ()
    optional: tuple[Pattern, ...] = ()
    where: Expression | None = None


@dataclass(frozen=True)
class Column(_Part):
    name: str
    value: Expression


@dataclass(frozen=True)
class Order(_Part):
    """Nulls come last in both directions, false before true. Rows that tie come in any order."""

    by: Expression
    descending: bool = False


@dataclass(frozen=True, kw_only=True)
class Plan(Pattern):
    """A pattern's matches, grouped, kept by `having`, turned into columns, made distinct, ordered, and cut.

    Nulls are equal when grouping and making distinct. Aggregates without `group_by` give one row, even of no matches.
    A yes/no question is a plan with no variables that selects a condition, such as `Exists`.
    """

    select: tuple[Column, ...]
    distinct: bool = False
    group_by: tuple[Expression, ...] = ()
    having: Expression | None = None
    order_by: tuple[Order, ...] = ()
    limit: int | None = None
    offset: int = 0

    def outputs(self) -> list[Expression]:
        """All that is worked out after grouping."""
        having = [self.having] if self.having else []
        return [*(column.value for column in self.select), *having, *(order.by for order in self.order_by)]

    def output_parts(self) -> list[Expression]:
        """The outputs and their arguments at any depth, but not those inside aggregates."""
        return [part for output in self.outputs() for part in parts(output, into_aggregates=False)]

    def aggregates(self) -> list[Call]:
        """Each aggregate that the outputs use, once."""
        calls = (part for part in self.output_parts() if isinstance(part, Call) and part.op in AGGREGATES)
        return list(dict.fromkeys(calls))

    def is_grouped(self) -> bool:
        return bool(self.group_by or self.having) or any(map(has_aggregate, self.outputs()))

    def group_keys(self) -> list[Expression]:
        """What to group by: grouping by a thing also groups by those of its attributes that are used unaggregated."""
        things = {key.var for key in self.group_by if isinstance(key, Ref) and key.attribute is None}
        attributes = (part for part in self.output_parts() if isinstance(part, Ref) and part.var in things)
        return list(dict.fromkeys([*self.group_by, *attributes]))


@dataclass(frozen=True)
class Combination(_Part):
    """The distinct rows in any of the queries, in all of them, or in the first and no other. Nulls are equal here.

    The columns have the first query's names. To order, cut or count the result, put it in `Rows`.
    """

    combine: Literal["union", "intersect", "except"]
    queries: tuple[Query, ...]


Query = Plan | Combination


def call(op: Operator, *args: Expression) -> Call:
    return Call(op, args)


def all_of(*conditions: Expression | None) -> Expression | None:
    """One condition for all of those that are not None, or None if there are none."""
    given = tuple(condition for condition in conditions if condition is not None)
    return Call("and", given) if len(given) > 1 else next(iter(given), None)


def conjuncts(condition: Expression | None) -> list[Expression]:
    """The conditions that must all be true for this one to be."""
    if isinstance(condition, Call) and condition.op == "and":
        return [part for argument in condition.args for part in conjuncts(argument)]
    return [condition] if condition else []


def parts(expression: Expression, into_aggregates: bool = True) -> Iterator[Expression]:
    """The expression and all its arguments, at any depth, without going into patterns or queries."""
    yield expression
    if isinstance(expression, Call) and (into_aggregates or expression.op not in AGGREGATES):
        for argument in expression.args:
            yield from parts(argument, into_aggregates)


def has_aggregate(expression: Expression) -> bool:
    return any(isinstance(part, Call) and part.op in AGGREGATES for part in parts(expression))


def column_names(query: Query) -> list[str]:
    return [column.name for column in query.select] if isinstance(query, Plan) else column_names(query.queries[0])
