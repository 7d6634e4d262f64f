"""Putting a version of an ontology to use. Call these inside `Publisher.change`."""

from dataclasses import replace
from itertools import count
from pathlib import PurePath

from factloom.ontology.axioms.vocabulary import TYPE
from factloom.ontology.changes.statements import same_statements
from factloom.ontology.files.reading import OntologyFile
from factloom.stores.record.record import Record


def named_in(record: Record, file: OntologyFile, origin: str) -> OntologyFile:
    """The file under the name of the ontology that it is a version of. A mere namesake gets a number."""
    stored = {each.name: each for each in record.ontology_files()}
    alike = sorted((name != file.name, name) for name, each in stored.items() if _is_version(each, file))
    free = (name for n in count(1) if (name := file.name if n == 1 else f"{file.name}-{n}") not in stored)
    return replace(file, name=(origin and record.versions.read_from(origin)) or (alike[0][1] if alike else next(free)))


def put_version(record: Record, file: OntologyFile, origin: str, note: str = "") -> bool:
    """Returns whether it differs from the current version, and so was stored."""
    current = next((each for each in record.ontology_files() if each.name == file.name), None)
    if current and current.prefixes == file.prefixes and same_statements(current, file):
        if origin:
            record.versions.moved(file.name, origin)
        return False
    record.versions.add(file, origin, note or (origin and f"from {PurePath(origin).name}"))
    return True


def _is_version(stored: OntologyFile, new: OntologyFile) -> bool:
    """Tools give many ontologies one placeholder IRI, and many have none, so their terms must overlap too."""
    if stored.iri != new.iri:
        return False
    old_terms, new_terms = _declared(stored), _declared(new)
    kept = len(old_terms & new_terms)
    if stored.name == new.name:
        return kept * 2 >= min(len(old_terms), len(new_terms))
    return kept > 0 and kept * (2 if new.iri else 1) >= len(old_terms)


def _declared(file: OntologyFile) -> set[str]:
    parts = (line.partition(f" <{TYPE}> ") for line in file.ntriples.split("\n") if line[:1] == "<")
    return {subject for subject, found, _ in parts if found} - {f"<{file.iri}>"}
