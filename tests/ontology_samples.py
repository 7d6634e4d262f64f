"""Small ontologies, written in a line or two of Turtle."""

from dataclasses import fields
from pathlib import Path

from factloom.namespaces import PREFIXES
from factloom.ontology.files.reading import read_ontology

EX = "http://example.org/harbour#"
HARBOUR = Path(__file__).parent / "ontology" / "harbour.ttl"
_PREFIXES = PREFIXES | {"": EX, "schema": "https://schema.org/", "old": "http://schema.org/"}


def write_turtle(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    head = "".join(f"@prefix {prefix}: <{iri}> . " for prefix, iri in _PREFIXES.items())
    path.write_text(head + body, encoding="utf-8")
    return path


def from_turtle(folder, body, name="sample.ttl"):
    return read_ontology(write_turtle(folder / name, body))


def iris(names):
    return frozenset(EX + name for name in names.split())


def meaning(ontology):
    """Every term's fields, without the order that depends on the syntax."""
    terms = [*ontology.classes.values(), *ontology.properties.values(), *ontology.individuals.values()]
    values = {(term.iri, field.name): getattr(term, field.name) for term in terms for field in fields(term)}
    return {key: set(value) if isinstance(value, tuple) else value for key, value in values.items()}
