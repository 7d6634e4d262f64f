"""Small tables that refer to each other, and short ways to write plans."""

import csv

from factloom.plans.plan import Call, Column, Exists, Link, Node, Order, Plan, Ref, Subquery, Value

TABLES = {
    "port": (
        "code:text:key name:text country:text",
        ["ODA,Oda,NO", "VIK,Vik,NO", "ULM,Ulm,DE", "NIL,Nil,"],
    ),
    "ship": (
        "id:int:key name:text:indexed tons:int fare:decimal built:date home:text:port.code tender_of:int:ship.id",
        [
            "1,Tern,900,19.99,2001-03-05,ODA,",
            "2,Gull,100,0.10,1999-12-31,ODA,1",
            "3,Auk,20,0.20,2010-07-01,VIK,2",
            "4,O'Hare,,,,,",
        ],
    ),
    "call": ("ship:int:ship.id port:text:port.code hours:double", ["1,ODA,2", "1,VIK,3.5", "2,VIK,1", "1,VIK,4"]),
}


def add_table(kb, name, fields, rows, **more):
    """`fields` are as above, or in a schema's JSON; a row is a list of cells, or one text with commas."""
    fields = list(map(_field, fields.split())) if isinstance(fields, str) else fields
    kb.add_schema({"name": name, "fields": fields, **more})
    path = kb.home.parent / f"{name}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        cells = (row.split(",") if isinstance(row, str) else row for row in rows)
        csv.writer(file).writerows([[field["name"] for field in fields], *cells])
    report = kb.add(path, schema=name)
    assert report.accepted == len(rows), report


def add_harbour(kb):
    for name, (fields, rows) in TABLES.items():
        add_table(kb, name, fields, rows)


def _field(written):
    name, type, extra = f"{written}:".split(":")[:3]
    roles = {"": {}, "key": {"primary_key": True}, "indexed": {"indexed": True}}
    return {"name": name, "type": type} | roles.get(extra, {"references": extra})


def e(written):
    """An expression: "$s.name" is a Ref, a tuple a Call, a Plan a Subquery, and anything else a constant."""
    if isinstance(written, tuple):
        return Call(written[0], tuple(map(e, written[1:])))
    if isinstance(written, str) and written.startswith("$"):
        return Ref(*written[1:].split(".", 1))
    if isinstance(written, Plan):
        return Subquery(written)
    return written if isinstance(written, Exists | Subquery | Value) else Value(written)


def pattern(nodes="", links=(), where=None, **more):
    """The fields of a Pattern. Nodes are written "s:ship p:port", and a link "s relation p"."""
    return {
        "nodes": tuple(Node(*node.split(":")) for node in nodes.split()) if isinstance(nodes, str) else nodes,
        "links": tuple(Link(*link.split()) if isinstance(link, str) else link for link in links),
        "where": None if where is None else e(where),
        **more,
    }


def plan(nodes, *select, group=(), having=None, up=(), down=(), **more):
    return Plan(
        select=tuple(Column(f"c{index}", e(value)) for index, value in enumerate(select)),
        group_by=tuple(map(e, group)),
        having=having and e(having),
        order_by=(*(Order(e(key), True) for key in down), *(Order(e(key)) for key in up)),
        **pattern(nodes, **more),
    )
