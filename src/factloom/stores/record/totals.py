"""How much the record holds."""

from collections.abc import Sequence

from factloom.status import Totals
from factloom.stores.record.database import Database
from factloom.stores.record.record import Record


def every_collection(database: Database) -> list[tuple[str, str]]:
    """The workspace and name of each. Whoever locks several does so in this order."""
    return sorted(database.run("SELECT workspace, name FROM collections"))


def totals(record: Record, not_facts: Sequence[str]) -> Totals:
    """A collection's counts. Statements with the predicates in `not_facts` only describe an entity."""
    refused = "SELECT coalesce(sum(refused), 0) FROM parts WHERE collection = ?"
    names, tables = record.sources.names(), record.tables.all()
    sources = [source for source in record.sources.all() if source.edition.kind != "ontology"]
    ids = [source.id for source in sources]
    return Totals(
        ontologies=len(record.versions.current()),
        sources=len(names),
        unfinished_sources=len(names) - sum(source.edition.complete for source in sources),
        facts=record.claims.count(ids, "accepted", not_facts),
        held=record.claims.count(ids, "held", ()),
        tables=len(tables),
        rows=sum(table.count for table in tables.values()),
        refused_rows=record.database.value(refused, [record.key]),
    )


def predicate_counts(record: Record) -> dict[str, int]:
    """How many accepted claims have each predicate."""
    sql = "SELECT predicate, count(*) FROM claims WHERE collection = ? AND status = 'accepted' GROUP BY predicate"
    return dict(record.database.run(sql, [record.key]))
