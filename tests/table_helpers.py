from factloom.tables.columns import python_cell
from factloom.tables.own_columns import ROW_ID

PORT = {
    "name": "port",
    "fields": [
        {"name": "code", "type": "string", "primary_key": True},
        {"name": "berths", "type": "int"},
    ],
}


def write(kb, name, *lines):
    """A file beside the knowledge base's home."""
    path = kb.home.parent / "files" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def load(kb, name, *lines, **options):
    report = kb.add(write(kb, name, *lines), **options)
    assert report.failed == []
    return report


def rows(kb, name):
    """In the order in which they were loaded."""
    view = kb._rows.view()
    fields = view.schemas[name].fields
    columns = ", ".join(view.column(name, field.name) for field in fields)
    found = view.execute(f"SELECT {columns} FROM {view.table(name)} ORDER BY {ROW_ID}")
    return [tuple(map(python_cell, fields, row)) for row in found]


def with_fields(schema, *fields, **entries):
    """Each field takes the place of its namesake, or is added."""
    return schema | entries | {"fields": list({f["name"]: f for f in (*schema["fields"], *fields)}.values())}


def stored_bytes(kb):
    return b"".join(path.read_bytes() for path in kb.home.rglob("*") if path.is_file())
