"""What every row extractor gives."""

from dataclasses import dataclass

from factloom.extract.protocol import Extractor
from factloom.tables.schema import Schema


@dataclass(frozen=True)
class ExtractedRow:
    values: dict[str, str]
    """By field name, as the text writes them, but for an enum's own spelling and "true" or "false".

    A field that the text does not give is absent.
    """
    confidence: float
    start: int
    """Where the passage that gives the row starts and ends, counted from the start of the chunk."""
    end: int


RowExtractor = Extractor[ExtractedRow]
"""It has no use for declared individuals."""


def meaning_of(schema: Schema) -> str:
    """All that the extractors read of a schema, so that a new index or version does not make them run again."""
    fields = [(f.name, f.type, f.description, f.enum, f.primary_key, f.required) for f in schema.fields]
    return ascii((schema.name, schema.description, fields))
