"""The vocabulary in words, for an agent that is about to write its own query."""

import re
from collections.abc import Iterable, Iterator, Mapping

from factloom.graphql.tables import Table
from factloom.namespaces import OWL, RDF, RDFS
from factloom.ontology.describing import describe_values
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Class, Property, Requirement, Selection, Term

_SECTION_CHARACTERS = 5000
_LONGEST_DESCRIPTION = 120
_MOST_COLUMNS = 60
_LOCAL_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)

_SPARQL = """Query these with SPARQL, spelling each term as it is here: the prefixes are predeclared.
Entities have an rdfs:label, and `?x a Class` also finds members of subclasses."""
_GRAPHQL = """Query these with GraphQL. A table `t` with a column `c` has:
{ t(where: {c: {gt: 5}}, order: {c: DESC}, limit: 10) { c _source_name _line } }
{ t_aggregate(where: {c: {gt: 5}}) { count sum { c } avg { c } min { c } max { c } } }
{ t_groups(by: [c]) { key { c } count } }
Tests: eq, not, in, is_null, gt, gte, lt, lte, contains, startsWith, similar. Join them with and, or, not."""


class GraphGuide:
    """`uses` counts the statements with each predicate."""

    def __init__(self, ontology: Ontology, prefixes: Mapping[str, str], uses: Mapping[str, int]) -> None:
        self._ontology = ontology
        self._prefixes = prefixes
        self._uses = uses

    def text(self, selection: Selection | None) -> str:
        """Of the selected terms, or else of all, the most used first."""
        classes, properties = (selection.classes, selection.properties) if selection else self._all()
        sections = [
            _section("Classes", map(self._class_line, classes), len(classes)),
            _section("Properties (subject → object)", map(self._property_line, properties), len(properties)),
        ]
        return "\n\n".join(["# The graph", _SPARQL, *filter(None, sections)]) if classes or properties else ""

    def _all(self) -> tuple[list[Class], list[Property]]:
        known = self._ontology.properties
        undeclared = [iri for iri in self._uses if iri not in known and not iri.startswith((RDF, RDFS, OWL))]
        properties = [term for term in known.values() if term.is_offered or term.iri in self._uses]
        properties += [Property(iri=iri, label="") for iri in undeclared]
        properties.sort(key=lambda term: (-self._uses.get(term.iri, 0), term.iri))
        ends = [iri for term in properties for group in term.domain + term.range for iri in sorted(group)]
        classes = (self._ontology.classes[iri] for iri in dict.fromkeys([*ends, *sorted(self._ontology.classes)]))
        return [term for term in classes if term.is_offered], properties

    def _class_line(self, term: Class) -> str:
        parents = ", ".join(map(self._spelt, sorted(term.parents)))
        return self._line(term, parents and f"is a kind of {parents}")

    def _property_line(self, term: Property) -> str:
        entities = [self._requirement(term.range)] if term.takes_entities else []
        objects = " or ".join([*entities, *map(describe_values, term.values)])
        uses = f" [{self._uses[term.iri]:,} stated]" if term.iri in self._uses else ""
        return self._line(term, f"{self._requirement(term.domain)} → {objects}{uses}")

    def _line(self, term: Term, shape: str) -> str:
        name = self._spelt(term.iri)
        label = "" if name.casefold().endswith(term.label.replace(" ", "").casefold()) else f'"{term.label}"'
        return " ".join(filter(None, [name, label, shape, _remark(term.description)]))

    def _requirement(self, requirement: Requirement) -> str:
        return " and ".join(" or ".join(map(self._spelt, sorted(group))) for group in requirement) or "anything"

    def _spelt(self, iri: str) -> str:
        for prefix, namespace in self._prefixes.items():
            if iri.startswith(namespace) and _LOCAL_NAME.fullmatch(iri, len(namespace)):
                return f"{prefix}:{iri[len(namespace) :]}"
        return f"<{iri}>"


def table_guide(tables: Iterable[Table], counts: Mapping[str, int], topic: str | None) -> str:
    """The tables that share most words with the topic come first."""
    words = set(re.findall(r"\w{3,}", (topic or "").casefold()))
    entries = [_table_entry(table, counts.get(table.schema.name, 0), words) for table in tables]
    entries.sort(key=lambda entry: -_shared(words, entry))
    return "\n\n".join(["# The tables", _GRAPHQL, _section("Tables", entries, len(entries))])


def _table_entry(table: Table, rows: int, words: set[str]) -> str:
    columns = list(_columns(table))
    if len(columns) > _MOST_COLUMNS:
        columns.sort(key=lambda column: -_shared(words, column))
        columns[_MOST_COLUMNS:] = [f"... and {len(columns) - _MOST_COLUMNS:,} more: give a topic to see others"]
    schema = f", schema {table.schema.name!r}" if table.schema.name != table.name else ""
    heading = f"{table.name} ({rows:,} rows{schema}) {_remark(table.schema.description)}"
    return f"{heading.rstrip()}\n    {'; '.join(columns)}"


def _columns(table: Table) -> Iterator[str]:
    for field in table.schema.fields:
        choices = "|".join(field.enum)[:_LONGEST_DESCRIPTION]
        parts = [table.column_of(field.name).name, field.type, "key" * field.primary_key, choices]
        yield " ".join(filter(None, [*parts, _remark(field.description)]))
    for name, reference in table.references.items():
        yield f"{name} {{ ... }} leads to {'one row' if reference.to_one else 'rows'} of {reference.target.name}"


def _shared(words: set[str], text: str) -> int:
    return sum(word.removesuffix("s") in text.casefold() for word in words)


def _remark(description: str) -> str:
    text = " ".join(description.split())
    return text and f"({text[:_LONGEST_DESCRIPTION]}{'...' * (len(text) > _LONGEST_DESCRIPTION)})"


def _section(title: str, entries: Iterable[str], total: int) -> str:
    lines: list[str] = []
    room = _SECTION_CHARACTERS
    for entry in entries:
        if room <= 0:
            lines.append(f"... and {total - len(lines):,} more. Give a topic, or a narrower one, to see others.")
            break
        lines.append(entry[:_SECTION_CHARACTERS])
        room -= len(entry)
    return "\n  ".join([f"{title}:", *lines]) if lines else ""
