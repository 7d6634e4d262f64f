"""A knowledge base with something of every kind in it, and all that can be seen of one."""

import hashlib
import io
import json
import zipfile

from helpers import SHIPS, exported, state
from table_helpers import load, rows

CELLS = {
    "text": "naïve 客户", "tinyint": "-128", "smallint": "32767", "int": "7", "bigint": str(2**63 - 1),
    "varint": str(-(2**120) + 1), "float": "0.1", "double": "1e-300", "decimal": "12345678901234567890.000000001",
    "boolean": "true", "date": "0001-01-01", "time": "23:59:59.999999", "timestamp": "1969-12-31T23:59:59.000001",
    "duration": "-P1DT2.000003S", "uuid": "f81d4fae-7dec-11d0-a765-00a0c91e6bf6", "inet": "::1", "blob": "0x00ff",
}  # fmt: skip
PORT = {
    "name": "port",
    "class": "Port",
    "fields": [
        {"name": "code", "primary_key": True},
        {"name": "name", "indexed": True},
        {"name": "berths", "type": "int"},
    ],
}
MANIFEST = "factloom-backup.json"


def stock(kb):
    path = kb.home.parent / "ships.ttl"
    for more in ("", ":Tug a owl:Class ."):
        path.write_text(SHIPS.read_text() + more)
        kb.add_ontology(path)
    state(kb, "a.txt", "Tern:Ferry callsAt Oda", "Tern tonnage 900", "Gull callsAt Vik", "Gull tonnage 80")
    state(kb, "b.txt", "Tern tonnage 950", "Tern tonnage banana", "Gull tonnage 85")
    kb.accept(*(fact.id for fact in kb.review() if fact.object.label == "950"))
    kb.reject(*(fact.id for fact in kb.facts() if fact.object.label == "Vik"))
    kb.add_schema(PORT | {"fields": [{"name": "dropped"}, *PORT["fields"]]})
    kb.add_schema(PORT)
    load(kb, "old.csv", "code,name,berths", "ODA,Oda,1", "VIK,Vik,2", "ULA,Ula,many", schema="port")
    load(kb, "new.csv", "code,name,berths", "ODA,Oda,5", schema="port", replace=True)
    kb.add_schema({"name": "types", "fields": [{"name": "id"}, *({"name": type, "type": type} for type in CELLS)]})
    lines = ",".join(["id", *CELLS]), ",".join(["full", *CELLS.values()]), "empty" + "," * len(CELLS)
    assert load(kb, "types.csv", *lines, schema="types").accepted == 2


def seen(kb):
    """All but SPARQL and questions, which take a process and a model."""
    return {
        "facts": kb.facts(),
        "review": kb.review(),
        "sources": [(source, kb.source_text(source.name), kb.refused(source.name)) for source in kb.sources()],
        "graph": exported(kb, provenance=True, ontology=True),
        "versions": [kb.ontology_versions(ontology.name) for ontology in kb.ontologies()],
        "schemas": kb.schemas(),
        "rows": {schema.name: (rows(kb, schema.name), kb.rows(schema.name)) for schema in kb.schemas()},
        "found": kb.find_all(["Odda", "Terne", "tonnage"]),
    }


def rewritten(archive, change, sealed=True):
    """`change` edits the manifest and the members' bytes. The checksums can follow."""
    with zipfile.ZipFile(io.BytesIO(archive)) as zip:
        members = {name: zip.read(name) for name in zip.namelist()}
    manifest = json.loads(members.pop(MANIFEST))
    change(manifest, members)
    if sealed:
        manifest["sha256"] = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    with zipfile.ZipFile(output := io.BytesIO(), "w") as zip:
        for name, data in (members | {MANIFEST: json.dumps(manifest)}).items():
            zip.writestr(name, data)
    return output.getvalue()


def setting(table, column, value):
    """A change that gives this value to every row of a table of the default collection."""

    def change(manifest, members):
        saved = manifest["workspaces"]["default"]["collections"]["default"]["record"][table]
        place, lines = saved["columns"].index(column), members[saved["member"]].splitlines()
        changed = [[*row[:place], value, *row[place + 1 :]] for row in map(json.loads, lines)]
        members[saved["member"]] = "".join(f"{json.dumps(row)}\n" for row in changed).encode()

    return change
