"""The methods for looking around. Each gives a bounded piece of something that may be huge."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from factloom.errors import Error
from factloom.facts.claims import Edge
from factloom.knowledge_base.core import Core, PathLike
from factloom.results import Fact, QueryResult, Resource
from factloom.stores.directory import Directory
from factloom.stores.facts import DESCRIPTIVE, FactReader
from factloom.stores.record.claims import StoredClaim
from factloom.tables.own_columns import LINE, ROW_ID, SOURCE

_MOST_QUOTES = 5
_LARGEST_OFFSET = 2**62


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    """A page of the facts about an entity, of which there are `total`."""

    entity: Resource
    classes: list[Resource]
    """Those of the entity, and then of its neighbours."""
    facts: list[Fact]
    """Those in which the entity is subject or object, each with its first few quotes."""
    total: int


@dataclass(frozen=True, slots=True)
class Passage:
    """Part of a source's stored text: `text` begins at `start` of the whole, which has `length` characters."""

    source: str
    start: int
    text: str
    length: int


class BrowsingMethods(Core):
    def neighbourhood(self, entity: str, limit: int = 50, offset: int = 0) -> Neighbourhood:
        """Return a page of the accepted facts about the entity with this IRI.

        The first fact of each property comes before the second of any, so that the first page shows them all if it can.
        """
        self._check_page(limit, offset)
        with self._database.reading():
            claims = list(self._record.claims.about(entity))
            directory = Directory(self._record)
            profile = directory.profile(entity)
            if not (claims or profile.declared):
                raise Error(f"There is no entity {entity!r} in this collection. Search for it by name to get its IRI.")
            by_edge: dict[Edge, list[StoredClaim]] = defaultdict(list)
            for claim in claims:
                if claim.status == "accepted" and claim.edge.predicate not in DESCRIPTIVE:
                    by_edge[claim.edge].append(claim)
            page = _in_turns(list(by_edge), entity)[offset : offset + limit]
            facts = FactReader(self._record).facts(claim for edge in page for claim in by_edge[edge][:_MOST_QUOTES])
            ends = [end for fact in facts for end in (fact.subject, fact.object) if isinstance(end, Resource)]
            types = dict.fromkeys([*profile.types, *(iri for end in ends for iri in end.types)])
            classes = [Resource(iri, directory.ontology.label(iri)) for iri in types]
            return Neighbourhood(Resource(entity, profile.label, profile.types), classes, facts, len(by_edge))

    def rows(
        self, schema: str, order_by: str | None = None, descending: bool = False, limit: int = 50, offset: int = 0
    ) -> QueryResult:
        """Return a page of a table's rows, sorted by the field `order_by` if one is given.

        The last two columns, `_source_name` and `_line`, say where each row came from. The result is `truncated` if
        more pages follow.
        """
        from factloom.tables.columns import python_cell

        self._check_page(limit, offset)
        view = self._rows.view()
        table, fields = view.table(schema), view.schemas[schema].fields
        columns = ", ".join(view.column(schema, field.name) for field in fields)
        key = ROW_ID if order_by is None else view.column(schema, order_by)
        page = view.execute(
            f"SELECT {SOURCE}, {LINE}, {columns} FROM {table} "
            f"ORDER BY {key} {'DESC' if descending else 'ASC'} NULLS LAST, {ROW_ID} LIMIT ? OFFSET ?",
            [limit + 1, offset],
        )
        rows = [(*map(python_cell, fields, cells), view.source_name(id), line) for id, line, *cells in page[:limit]]
        return QueryResult([*(field.name for field in fields), "_source_name", "_line"], rows, len(page) > limit)

    def passage(self, source: PathLike, start: int = 0, end: int = 2000) -> Passage:
        """Return the characters from `start` to `end` of a source's stored text, as far as it has them."""
        with self._database.reading():
            stored = self._record.sources.named(str(source)) or self._one_source(source)
            text = self._record.sources.document(stored.id).text
        start = min(max(start, 0), len(text))
        return Passage(stored.edition.name, start, text[start : max(start, end)], len(text))

    def _check_page(self, limit: int, offset: int) -> None:
        if not (1 <= limit <= self.settings.query_rows and 0 <= offset <= _LARGEST_OFFSET):
            raise Error(f"limit must be from 1 to {self.settings.query_rows:,} (query_rows), and offset 0 or more.")


def _in_turns(edges: list[Edge], entity: str) -> list[Edge]:
    """The first statement of each property and direction, then the second of each, and so on."""
    seen = Counter[tuple[str, bool]]()
    turn = {}
    for edge in sorted(edges):
        role = edge.predicate, edge.subject == entity
        seen[role] += 1
        turn[edge] = seen[role]
    return sorted(turn, key=turn.__getitem__)
