"""Putting a version of an ontology to use. Call these inside `Publisher.change`."""

from dataclasses import replace
from itertools import count
from pathlib import PurePath

from factloom.ontology.changes.statements import same_statements
from factloom.ontology.files.reading import OntologyFile
from factloom.stores.record.record import Record


def named_in(record: Record, file: OntologyFile, origin: str) -> OntologyFile:
    """The file under the name of the ontology that it is a version of. A mere namesake gets a number."""
    stored = {each.name: each for each in record.ontology_files()}
    by_path = record.versions.read_from(origin) if origin else None
    # One path may serve for several ontologies in turn, so the content counts for more.
    alike = sorted((name != by_path, name != file.name, name) for name in stored if _is_version(stored[name], file))
    free = (name for n in count(1) if (name := file.name if n == 1 else f"{file.name}-{n}") not in stored)
    return replace(file, name=alike[0][2] if alike else by_path or next(free))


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
    before, after = _topics(stored), _topics(new)
    if stored.name == new.name:
        old_terms, new_terms = ({subject for subject, _ in topics} for topics in (before, after))
        return len(old_terms & new_terms) * 2 >= min(len(old_terms), len(new_terms))
    # Under another name it might be an extension, so it must restate half, or with no IRI all, of what was said.
    return len(before & after) * (2 if new.iri else 1) >= len(before) > 0


def _topics(file: OntologyFile) -> set[tuple[str, str]]:
    """The subject and predicate of each statement about a term."""
    parts = (line.split(" ", 2) for line in file.ntriples.split("\n") if line[:1] == "<")
    return {(subject, predicate) for subject, predicate, _ in parts if subject != f"<{file.iri}>"}
