"""Schemas, and texts with the rows that they give."""

from factloom.documents.chunks import split_chunks
from factloom.tables.schema import parse_schema

INVOICES = {
    "name": "invoices",
    "fields": [
        {"name": "number", "primary_key": True},
        {"name": "supplier"},
        {"name": "amt", "type": "decimal", "description": "Total amount"},
        {"name": "due_date", "type": "date"},
        {"name": "paid", "type": "boolean", "description": "Whether the invoice has been paid"},
    ],
}
STAFF = {
    "name": "employee",
    "fields": [
        {"name": "name", "primary_key": True},
        {"name": "job_title"},
        {"name": "department", "enum": ["Sales", "Engineering", "Finance", "Human Resources"]},
        {"name": "manager"},
        {"name": "salary", "type": "int"},
        {"name": "start_date", "type": "date"},
        {"name": "works_remotely", "type": "boolean"},
    ],
}
SPECIMENS = {
    "name": "specimen",
    "fields": [
        {"name": "code", "primary_key": True},
        {"name": "collected_by"},
        {"name": "weight", "type": "double"},
        {"name": "length", "type": "double"},
        {"name": "sex", "enum": ["male", "female"]},
        {"name": "habitat", "enum": ["forest", "grassland", "wetland", "desert"]},
        {"name": "damaged", "enum": ["Yes", "No"]},
    ],
}


def rows_of(make_extractor, schema, text):
    """Each row's values, with the passage that it cites."""
    extractor = make_extractor(parse_schema(schema))
    return [
        (row, chunk.text[row.start : row.end])
        for chunk in split_chunks(text, 2000)
        for row in extractor.prepare(chunk, ()).run().candidates
    ]
