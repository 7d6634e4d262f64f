"""One small fleet, as a graph and as tables."""

from helpers import NS, SHIPS, TURTLE

import factloom

TABLES = {
    "ships": """id,name,type,tonnage,launch_date,operator_id,home_port_id,passengers,retired
1,Tern,ferry,1200,1998-05-02,1,1,300,no
2,Gull,ferry,800,2005-03-11,2,2,150,no
3,Skua,tanker,5000,2011-07-30,1,2,0,no
4,Puffin,ferry,950,1987-01-15,2,1,220,yes
5,Auk,tug,300,2019-09-09,2,3,4,no""",
    "ports": "id,name,country,depth_m\n1,Oda,Norway,12\n2,Vik,Norway,8\n3,Brest,France,15\n4,Sund,Sweden,6",
    "companies": "id,name,founded_year,city\n1,Norline,1950,Bergen\n2,Fjord Lines,1972,Oslo\n3,Seaway,2001,Bergen",
    "calls": "ship_id,port_id\n1,1\n1,2\n2,1\n3,1\n3,3\n4,2",
    "crew": "id,FName,LName,sex,age,ship_id\n1,Ann,Holt,F,51,1\n2,Bo,Lind,M,34,1\n3,Ann,Roth,F,28,2",
}
REFERENCES = {"operator_id": "companies.id", "home_port_id": "ports.id", "port_id": "ports.id", "ship_id": "ships.id"}


def _rows(table):
    return [line.split(",") for line in TABLES[table].splitlines()[1:]]


LABELS = {f"{NS}{table[0]}{row[0]}": row[1] for table in ("ships", "ports", "companies") for row in _rows(table)}


def open_graph(folder, more=""):
    statements = [f'<{iri}> rdfs:label "{label}" .' for iri, label in LABELS.items()]
    statements += [f":p{row[0]} a :Port ." for row in _rows("ports")]
    statements += [f":c{row[0]} a :Company ." for row in _rows("companies")]
    statements += [f":s{ship} :callsAt :p{port} ." for ship, port in _rows("calls")]
    for id, _, kind, tonnage, launched, operator, port, *_ in _rows("ships"):
        statements.append(
            f":s{id} a :{'Ferry' if kind == 'ferry' else 'Ship'} ; :tonnage {tonnage} ; :operatedBy :c{operator} ; "
            f':launched "{launched}"^^xsd:date ; :homePort :p{port} .'
        )
    (folder / "fleet.ttl").write_text("\n".join([TURTLE, *statements, more]), encoding="utf-8")
    kb = factloom.open(folder / "kb", search_embeddings=False)
    kb.add_ontology(SHIPS)
    kb.add(folder / "fleet.ttl")
    return kb


def open_tables(folder):
    kb = factloom.open(folder / "kb", search_embeddings=False)
    for name in ("ports", "companies", "ships", "calls", "crew"):
        cells = zip(TABLES[name].partition("\n")[0].split(","), _rows(name)[0], strict=True)
        kb.add_schema({"name": name, "fields": [_field(*pair) for pair in cells]})
        (folder / f"{name}.csv").write_text(TABLES[name])
        kb.add(folder / f"{name}.csv", schema=name)
    return kb


def _field(name, cell):
    kind = "int" if cell.isdigit() else "date" if name.endswith("date") else "text"
    field = {"name": name, "type": kind, "primary_key": name == "id"}
    return field | {"references": REFERENCES[name]} if name in REFERENCES else field


def shown(answer):
    """The rows, as "Tern,1200; Gull,800"."""
    assert answer.answered or answer.query, answer.text
    return "; ".join(",".join(map(_cell, row)) for row in answer.rows)


def _cell(value):
    whole = isinstance(value, str | bool) or not hasattr(value, "__float__")
    return str(LABELS.get(value, value)).removeprefix(NS) if whole else f"{float(value):g}"
