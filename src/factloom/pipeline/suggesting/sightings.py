"""Uses of terms, which may not exist yet, in claims and in schemas."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from factloom.extract.builtin.english import singular
from factloom.facts.claims import TYPE, Proposal
from factloom.facts.gate import OpenGate
from factloom.names import name_key, words
from factloom.namespaces import XSD
from factloom.ontology.hierarchy import Ontology
from factloom.settings import Settings
from factloom.tables.schema import INTEGER_TYPES, Schema, referenced
from factloom.values.data_range import DataRange
from factloom.values.literals import InvalidValue, Written, read_value

ANY_THING = "Thing"

_DATATYPES = dict.fromkeys(INTEGER_TYPES, "integer") | {
    **dict.fromkeys(("float", "double", "decimal"), "decimal"),
    **{name: name for name in ("boolean", "date", "time", "duration")},
    "timestamp": "dateTime",
}


class Sighting(NamedTuple):
    """Terms are named as a candidate names them. With no predicate, it only shows a class."""

    quote: str
    subject_type: str | None
    predicate: str | None = None
    object_type: str | None = None
    datatype: str = ""
    """The XSD datatype that the object would have as a value."""


def in_claims(text: str, proposals: Iterable[Proposal], settings: Settings) -> Iterator[Sighting]:
    """A sighting for each distinct claim that the text states firmly. No new term would admit the others."""
    seen = set()
    for claim in OpenGate(text, Ontology(), settings, lambda name: [], {}).judge(proposals):
        said, quote = claim.proposal.candidate, text[claim.start : claim.end]
        key = name_key(said.subject), words(said.predicate), name_key(str(said.object))
        if claim.assertion is None or claim.verdict != "unchecked" or key in seen or not key[1]:
            continue
        seen.add(key)
        if claim.assertion.predicate == TYPE:
            yield Sighting(quote, str(said.object))
        else:
            yield Sighting(quote, said.subject_type, said.predicate, said.object_type, datatype_of(said.object))


def in_schemas(schemas: Mapping[str, Schema]) -> Iterator[Sighting]:
    """A class for each table, and a property for each field. Namesakes of one datatype share theirs."""
    by_name: dict[str, list[Sighting]] = defaultdict(list)
    for schema in schemas.values():
        owner = _class_name(schema)
        yield Sighting(f"the table {schema.name}", owner)
        for field in schema.fields:
            place, name = f"the field {schema.name}.{field.name}", words(field.name) or field.name
            if target := referenced(field, schemas):
                name = name.removesuffix(" id")
                by_name[name].append(Sighting(place, owner, name, _class_name(target[0])))
            else:
                by_name[name].append(Sighting(place, owner, name, None, XSD + _DATATYPES.get(field.type, "string")))
    for name, found in by_name.items():
        alike = len({each.datatype for each in found}) == 1
        yield from (each if alike else each._replace(predicate=f"{each.subject_type} {name}") for each in found)


def datatype_of(value: Written) -> str:
    for name in ("integer", "decimal", "date"):
        with suppress(InvalidValue):
            return read_value(value, [DataRange(datatype=XSD + name)]).datatype
    return XSD + ("boolean" if isinstance(value, bool) else "string")


def _class_name(schema: Schema) -> str:
    first, _, last = (words(schema.name) or schema.name).rpartition(" ")
    return schema.class_name or f"{first} {singular(last)}".strip()
