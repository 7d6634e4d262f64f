"""One small data set as tables and as a graph, and random plans that both can run."""

import csv
import re
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime, time
from decimal import Decimal
from itertools import count
from random import Random

from factloom.plans.plan import (
    Column,
    Combination,
    Exists,
    Link,
    Node,
    Order,
    Pattern,
    Plan,
    Ref,
    Rows,
    Subquery,
    Value,
    all_of,
    call,
)

VALUES = {
    "text": ["Tern", "tern", "Oda", "Ö \"x\" \\u0022 'y'", "12", "} # ?s <a:b>", "a\nb", "𝔘ly"],
    "int": [0, 1, 2, 3, -7, 25, 900],
    "decimal": [0, 2.5, -2.5, 3, 0.25, 25],
    "double": [0, 0.5, -1.5, 2, 1250],
    "boolean": [True, False],
    "date": ["2020-02-29", "2020-03-01", "1999-12-31"],
    "timestamp": ["2020-02-29T00:00:00", "2020-02-29T23:30:00", "2021-01-01T08:00:00"],
}
KINDS = {"int": "number", "decimal": "number", "double": "number", "date": "moment", "timestamp": "moment"}
FIELDS = {
    "ship": {"name": "text", "tons": "int", "fare": "decimal", "speed": "double", "active": "boolean", "built": "date"}
    | {"seen": "timestamp", "hull": "int"},
    "port": {"town": "text", "depth": "int", "opened": "date", "berth": "int"},
}
KEYS = {"ship": "hull", "port": "berth"}
RELATIONS = {"home": ("ship", "port"), "tows": ("ship", "ship")}
XSD = {"int": "integer", "timestamp": "dateTime", "text": "string"}


def _rows(table, size, random):
    for number in range(size):
        row = {name: random.choice([*VALUES[type], None]) for name, type in FIELDS[table].items()}
        links = {name: random.choice([0, 1, 2, 3, None]) for name, ends in RELATIONS.items() if ends[0] == table}
        yield row | links | {KEYS[table]: number}


ROWS = {"ship": list(_rows("ship", 9, Random(1))), "port": list(_rows("port", 5, Random(2)))}


def add_as_tables(kb, folder):
    for table in ("port", "ship"):
        columns = [
            {"name": name, "type": type, "primary_key": name == KEYS[table]} for name, type in FIELDS[table].items()
        ]
        for name, (subject, object) in RELATIONS.items():
            columns += [{"name": name, "type": "int", "references": f"{object}.{KEYS[object]}"}] * (subject == table)
        kb.add_schema({"name": table, "fields": columns})
        with (folder / f"{table}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(ROWS[table][0]))
            writer.writeheader()
            writer.writerows(ROWS[table])
        assert kb.add(folder / f"{table}.csv", schema=table).accepted == len(ROWS[table])


def add_as_graph(kb, folder, untidy):
    """An untidy graph has its ontology inside it, unstated classes and relations, and literals of mixed types."""
    lines = ["@prefix : <urn:x:> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> ."]
    if untidy:
        lines.append(":ferry <http://www.w3.org/2000/01/rdf-schema#subClassOf> :ship .")
        lines.append(":homeOf <http://www.w3.org/2002/07/owl#inverseOf> :home .")
        # A thing of no class makes these attributes many-valued, without changing any rows.
        for name in ("name", "tons", "active", "built"):
            type = FIELDS["ship"][name]
            lines += [f":stray :{name} {_literal(value, type, odd=False)} ." for value in VALUES[type]]
    for table, rows in ROWS.items():
        for number, row in enumerate(rows):
            thing, odd = f":{table}{number}", untidy and number % 2
            lines.append(f"{thing} a :{'ferry' if odd and table == 'ship' else table} .")
            for name, value in row.items():
                if value is not None and name in RELATIONS:
                    other = f":{RELATIONS[name][1]}{value}"
                    lines.append(
                        f"{other} :homeOf {thing} ." if odd and name == "home" else f"{thing} :{name} {other} ."
                    )
                elif value is not None:
                    lines.append(f"{thing} :{name} {_literal(value, FIELDS[table][name], odd)} .")
    (folder / "data.ttl").write_text("\n".join(lines), encoding="utf-8")
    assert not kb.add(folder / "data.ttl").failed


def _literal(value, type, odd):
    text = str(value).lower() if type == "boolean" else re.sub(r'["\\]', r"\\\g<0>", str(value)).replace("\n", "\\n")
    if odd and type == "text":
        return f'"{text}"@en'
    if odd and type in ("date", "timestamp"):
        text += "Z"
    if odd and type in ("int", "decimal", "double") and isinstance(value, int):
        type = "short"
    return f'"{text}"^^xsd:{XSD.get(type, type)}'


def for_tables(part):
    """The same plan with the ids that relations have between tables."""
    if isinstance(part, Link):
        return replace(part, relation=f"ship.{part.relation}->{RELATIONS[part.relation][1]}")
    if is_dataclass(part):
        return replace(part, **{field.name: for_tables(getattr(part, field.name)) for field in fields(part)})
    return tuple(map(for_tables, part)) if isinstance(part, tuple) else part


def comparable(rows, query):
    def plain(value):
        if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
            return round(float(value), 6) + 0.0
        return datetime.combine(value, time()) if type(value) is date else value

    rows = [repr(tuple(map(plain, row))) for row in rows]
    return rows if isinstance(query, Plan) and query.order_by else sorted(rows)


class Plans:
    """A scope maps each variable to its table, or to the kinds of its columns."""

    def __init__(self, random):
        self.random = random
        self.pick = random.choice
        self.numbers = count()

    def maybe(self, chance):
        return self.random.random() < chance

    def query(self, depth=2, kinds=None):
        kinds = kinds or [
            self.pick(["text", "number", "number", "boolean", "moment"]) for _ in range(self.pick([1, 2]))
        ]
        if depth and self.maybe(0.1):
            return Combination(
                self.pick(["union", "intersect", "except"]), (self.plan(depth - 1, kinds), self.plan(0, kinds))
            )
        return self.plan(depth, kinds)

    def plan(self, depth, kinds, one_row=False):
        pattern, scope = self.pattern({}, depth, optional=True)
        more, style = {}, self.pick(["plain", "plain", "total", "groups"])
        if style == "plain":
            values = [self.value(kind, scope, depth) for kind in kinds]
        else:
            values = [self.total(kind, scope, depth) for kind in kinds]
            if style == "groups":
                things = [Ref(var) for var, of in scope.items() if isinstance(of, str)]
                values[0] = key = self.varying(kinds[0], scope, depth)
                more["group_by"] = (key, self.pick(things)) if things and self.maybe(0.3) else (key,)
            if self.maybe(0.3):
                more["having"] = call(
                    self.pick([">", "<=", "="]), self.total("number", scope, 0), self.value("number", {}, depth)
                )
        keys = [Order(value, self.maybe(0.5)) for value in values if not isinstance(value, Value)]
        if one_row or self.maybe(0.3):
            more |= {
                "order_by": tuple(keys),
                "limit": 1 if one_row else self.pick([None, 1, 3]),
                "offset": self.pick([0, 0, 1]),
            }
        select = tuple(Column(f"c{index}", value) for index, value in enumerate(values))
        return Plan(**vars(pattern), select=select, distinct=self.maybe(0.2), **more)

    def pattern(self, around, depth, optional=False):
        scope, nodes, links = dict(around), [], []
        for _ in range(self.pick([1, 1, 2])):
            var = f"v{next(self.numbers)}"
            if depth and self.maybe(0.12):
                kinds = [self.pick(["text", "number"]), "number"]
                nodes.append(Rows(var, self.query(depth - 1, kinds)))
                scope[var] = dict(zip(["c0", "c1"], kinds, strict=True))
                continue
            nodes.append(Node(var, of := self.pick(list(FIELDS))))
            ways = [
                Link(var, name, other)
                for name, ends in RELATIONS.items()
                for other in scope
                if ends == (of, scope[other])
            ]
            ways += [
                Link(other, name, var)
                for name, ends in RELATIONS.items()
                for other in scope
                if ends == (scope[other], of)
            ]
            if ways and self.maybe(0.8):
                links.append(replace(self.pick(ways), transitive=self.maybe(0.2)))
            scope[var] = of
        parts = []
        while optional and self.maybe(0.25) and len(parts) < 2:
            part, scope = self.pattern(scope, 0)
            parts.append(part)
        where = all_of(*(self.value("boolean", scope, depth + 1) for _ in range(self.pick([0, 0, 1, 1, 2]))))
        return Pattern(nodes=tuple(nodes), links=tuple(links), optional=tuple(parts), where=where), scope

    def refs(self, kind, scope):
        columns = {var: FIELDS[of] if isinstance(of, str) else of for var, of in scope.items()}
        return [Ref(var, name) for var in scope for name, type in columns[var].items() if KINDS.get(type, type) == kind]

    def constant(self, kind):
        return Value(self.pick(VALUES[self.pick([type for type in VALUES if KINDS.get(type, type) == kind])]))

    def varying(self, kind, scope, depth):
        if refs := self.refs(kind, scope):
            ref = self.pick(refs)
            return call("coalesce", ref, self.value(kind, scope, 0)) if depth and self.maybe(0.2) else ref
        return call("is_null", self.pick(self.refs("number", scope))) if kind == "boolean" else self.subquery(kind, 0)

    def subquery(self, kind, depth):
        return Subquery(self.plan(depth, [kind], one_row=True))

    def total(self, kind, scope, depth):
        if kind != "number":
            return call(self.pick(["min", "max"]), self.varying(kind, scope, depth))
        op = self.pick(["count", "count", "count_distinct", "sum", "avg", "min", "max"])
        return call(op) if op == "count" and self.maybe(0.5) else call(op, self.value(kind, scope, min(depth, 1)))

    def value(self, kind, scope, depth):
        if not scope:
            return self.subquery(kind, 0) if depth and self.maybe(0.5) else self.constant(kind)
        if kind == "boolean" and depth:
            return self.condition(scope, depth - 1)
        if not depth or self.maybe(0.6):
            return self.varying(kind, scope, 0)
        first, other = self.value(kind, scope, depth - 1), self.operand(kind, scope, depth - 1)
        ways = [
            lambda: call("if", self.condition(scope, depth - 1), first, other),
            lambda: call("coalesce", first, other),
        ]
        ways.append(lambda: self.subquery(kind, depth - 1))
        if kind == "text":
            ways += [lambda: call("lower", first), lambda: call("concat", first, other)]
        if kind == "number":
            text, moment = (lambda: self.varying("text", scope, 0)), (lambda: self.varying("moment", scope, 0))
            ways += [
                *[lambda: call(self.pick("+-*/"), first, other)] * 3,
                lambda: call(self.pick(["abs", "round"]), first),
                lambda: call("round", first, Value(self.pick([1, -1]))),
                lambda: call(self.pick(["length", "number"]), text()),
                lambda: call(self.pick(["year", "month", "day"]), moment()),
                lambda: call("days_between", moment(), moment()),
            ]
        return self.pick(ways)()

    def operand(self, kind, scope, depth):
        return self.constant(kind) if self.maybe(0.5) else self.value(kind, scope, depth)

    def condition(self, scope, depth):
        kind = self.pick(["text", "number", "number", "moment", "boolean"])
        tested = self.value(kind, scope, min(depth, 1))
        things = [Ref(var) for var, of in scope.items() if of == "ship"]
        ways = [
            *[lambda: call(self.pick(["=", "=", "!=", "<", "<=", ">", ">="]), tested, self.operand(kind, scope, 0))]
            * 4,
            lambda: call("is_null", tested),
            lambda: call("in", tested, *(self.constant(kind) for _ in range(self.pick([1, 1, 3]))), Value(None)),
            lambda: call(
                self.pick(["contains", "starts_with", "ends_with"]), self.varying("text", scope, 0), Value("er")
            ),
        ]
        if things:
            ways.append(lambda: call(self.pick(["=", "!="]), self.pick(things), self.pick(things)))
        if depth:
            ways += [
                *[lambda: call("not", self.condition(scope, depth - 1 if self.maybe(0.5) else depth))] * 2,
                lambda: call(
                    self.pick(["and", "or"]), self.condition(scope, depth - 1), self.condition(scope, depth - 1)
                ),
                *[lambda: Exists(self.pattern(scope, depth - 1, optional=self.maybe(0.3))[0])] * 2,
                lambda: call("in", tested, Subquery(self.query(depth - 1, [kind]))),
            ]
        if depth and things:
            ways.append(lambda: call("in", self.pick(things), self.ships(depth - 1)))
        return self.pick(ways)()

    def ships(self, depth):
        var = f"v{next(self.numbers)}"
        where = self.condition({var: "ship"}, depth)
        return Subquery(Plan(nodes=(Node(var, "ship"),), where=where, select=(Column("ship", Ref(var)),)))
