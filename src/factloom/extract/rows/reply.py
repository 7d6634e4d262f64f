"""The JSON schema of a language model's reply, and those of its rows and values that the text supports."""

from collections.abc import Iterator

import regex

from factloom.documents.chunks import Chunk
from factloom.extract.llm.reply import CONFIDENCE, UNSTATED_CONFIDENCE
from factloom.extract.llm.shapes import array_schema, choice_schema, object_schema, objects_of, text_of
from factloom.extract.rows.protocol import ExtractedRow
from factloom.extract.rows.spans import FOUND_BY_FORM, Span, Words, typed_values
from factloom.models.language_model import JsonObject
from factloom.tables.schema import Field, Schema

_ELLIPSIS = regex.compile(r"…|\.{3}")
_BOOLEANS = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_AFTER_INVENTION = 0.8
"""What is left of a row's confidence for each value of it that had to be dropped."""


def reply_schema(schema: Schema) -> JsonObject:
    values = {field.name: {"anyOf": [_value_schema(field), {"type": "null"}]} for field in schema.fields}
    how = choice_schema(("stated", "hedged"))
    row = object_schema(quote={"type": "string"}, values=object_schema(**values), how=how)
    return object_schema(rows=array_schema(row))


def _value_schema(field: Field) -> JsonObject:
    # Numbers are asked for as text, so that they come as written.
    return {"type": "boolean"} if field.type == "boolean" else choice_schema(field.enum)


def read_rows(schema: Schema, chunk: Chunk, reply: JsonObject) -> list[ExtractedRow]:
    if not isinstance(reply.get("rows"), list):
        raise ValueError('has no list of "rows"')
    text, heading = Words(chunk.text), Words(chunk.heading)
    rows: list[ExtractedRow] = []
    blank = 0
    for proposed in objects_of(reply["rows"]):
        given = objects_of(proposed.get("values", proposed) or {})[0]
        written = {field: value for field in schema.fields if (value := text_of(given.get(field.name)))}
        if not written and any(field.name in given for field in schema.fields):
            blank += 1
        how = CONFIDENCE.get(text_of(proposed.get("how")).lower(), UNSTATED_CONFIDENCE)
        places = _quoted(text_of(proposed.get("quote")), text)
        # A short quote may occur twice. The place meant is the one that holds the values.
        found = [row for place in places if (row := _supported(written, how, place, text, heading))]
        best = min(found, key=lambda row: row.end - row.start, default=None)
        if best and best not in rows:
            rows.append(best)
    if not rows and len(reply["rows"]) > blank:
        raise ValueError("has no row whose quote and values are in the text")
    return rows


def _quoted(quote: str, text: Words) -> Iterator[Span]:
    parts = [text.find(part) for part in _ELLIPSIS.split(quote) if Words(part).words]
    for place in parts[0] if parts else ():
        for later in parts[1:]:
            following = next((span for span in later if span.start >= place.end), None)
            if following is None:
                return
            place = place.joined(following)
        yield place


def _supported(written: dict[Field, str], how: float, quote: Span, text: Words, heading: Words) -> ExtractedRow | None:
    values, passage = {}, quote
    for field, value in written.items():
        if field.type == "boolean" or field.enum:
            choices = _BOOLEANS if field.type == "boolean" else {choice.casefold(): choice for choice in field.enum}
            chosen = value if value in field.enum else choices.get(value.casefold())
            if chosen:
                values[field.name] = chosen
        elif places := _places(field, value, text):
            nearest = min(places, key=lambda at: (quote.growth(at), at.of(text.text) != value))
            values[field.name], passage = nearest.of(text.text), passage.joined(nearest)
        elif places := _places(field, value, heading):
            values[field.name] = places[0].of(heading.text)
    confidence = round(how * _AFTER_INVENTION ** (len(written) - len(values)), 3)
    return ExtractedRow(values, confidence, *passage) if values else None


def _places(field: Field, value: str, text: Words) -> list[Span]:
    """A number or a date is found however it is spelt, but never as a part of another."""
    if field.type not in FOUND_BY_FORM:
        return text.find(value)
    meant = list(typed_values(field.type, value).values())
    return [span for span, meaning in typed_values(field.type, text.text).items() if [meaning] == meant]
