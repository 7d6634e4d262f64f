"""What a set of sources now contributes, for a Report."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from factloom.errors import Error, Unavailable
from factloom.facts.claims import Edge, nodes_of
from factloom.pipeline.arbiter import Arbiter
from factloom.results import LISTED_REFUSALS, Failure, LoadedTable, Rejection, Report, Violation
from factloom.stores.facts import DESCRIPTIVE, FactReader
from factloom.stores.record.record import Record
from factloom.stores.record.sources import StoredSource

_CHECKED_AT_ONCE = 50_000


def fill_report(report: Report, record: Record, overruled: Iterable[Edge]) -> Report:
    """`overruled` brings in the facts of other sources that these ones have displaced."""
    with record.database.reading():
        sources = [found for name in (*report.added, *report.unchanged) if (found := record.sources.named(name))]
        ids = [source.id for source in sources]
        with_facts = [source.id for source in sources if not source.edition.gives_rows]
        report.tables = loaded_tables(record, sources)
        rows = sum(table.accepted for table in report.tables)
        report.accepted = record.claims.count(with_facts, "accepted", DESCRIPTIVE) + rows
        if any(source.edition.kind == "unchecked" for source in sources):
            report.unchecked = record.claims.count(ids, "unchecked", DESCRIPTIVE)
        own = [claim for id in ids for claim in record.claims.held(id)]
        displaced = [claim for edge in overruled for claim in record.claims.of_edge(edge)]
        report.held = FactReader(record).held([*own, *displaced]) if own or displaced else []
        report.rejected = [
            Rejection(source.edition.name, candidate.subject, candidate.predicate, str(candidate.object), reason)
            for source in sources
            for (candidate, _), reason in record.claims.rejected(source.id)
        ]
        refused = (record.tables.refused(s.id, s.edition.name) for s in sources if s.edition.gives_rows)
        report.rejected += islice(chain.from_iterable(refused), LISTED_REFUSALS)
        added = set(report.added)
        report.violations = violations(record, [source for source in sources if source.edition.name in added])
    return report


@contextmanager
def failing(report: Report, source: str) -> Iterator[None]:
    """An error in the block is this source's alone, unless a store is away."""
    try:
        yield
    except Unavailable:
        raise
    except Error as error:
        report.failed.append(Failure(source, str(error)))


def loaded_tables(record: Record, sources: Iterable[StoredSource]) -> list[LoadedTable]:
    accepted, refused = Counter[str](), Counter[str]()
    for part in (part for s in sources if s.edition.gives_rows for part in record.tables.parts_of(s.id)):
        accepted[part.schema] += part.rows - part.replaced
        refused[part.schema] += part.refused
    return [LoadedTable(schema, count, refused[schema]) for schema, count in accepted.items()]


def violations(record: Record, sources: Collection[StoredSource]) -> list[Violation]:
    """Where these sources' loaded statements break the ontology, and where their entities lack a required property."""
    ontology = record.ontology()
    requires = any(rule.minimum for term in ontology.classes.values() for rule in term.restrictions)
    found: set[Violation] = set()
    for source in sources:
        is_rdf = source.edition.kind == "rdf"
        edges = record.claims.accepted_edges(source.id) if requires or (is_rdf and ontology.classes) else iter(())
        while batch := list(islice(edges, _CHECKED_AT_ONCE)):
            arbiter = Arbiter(record)
            found |= arbiter.violations(batch) if is_rdf else set()
            found |= arbiter.omissions(nodes_of(batch)) if requires else set()
    return sorted(found, key=lambda violation: (violation.subject.iri, violation.reason))
