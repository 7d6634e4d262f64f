"""Searches several indexes at once, and turns what they find into matches."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from factloom.errors import Error, did_you_mean
from factloom.progress import Progress
from factloom.search.corpus import Values
from factloom.search.graph import GraphCorpus, Kind
from factloom.search.indexes import Indexes
from factloom.search.match import Match
from factloom.search.parts import Array
from factloom.search.query import Query, Sought, read_query
from factloom.search.ranking import Hit, rank
from factloom.search.rows import RowCorpus
from factloom.search.vectors import Shelf
from factloom.settings import Settings
from factloom.status import IndexStatus
from factloom.stores.record.record import Record
from factloom.stores.rows.store import RowStore
from factloom.stores.rows.view import RowView
from factloom.telemetry import measured

Searched = RowCorpus | GraphCorpus
Found = list[tuple[Searched, Hit]]
# Gives a query for the ids of those rows of a schema that pass.
Filter = Callable[[RowView, str], str]

MOST_MATCHES = 10_000
_KINDS: tuple[Kind, ...] = ("entity", "term")
_QUERIES_AT_ONCE = 256
# Beside a good match, one in the same index that is not half as good is noise.
_SHARE_OF_BEST = 0.5


class Finder:
    """One collection's fuzzy search, over its tables' indexes, its entities and its terms."""

    def __init__(self, record: Record, rows: RowStore, home: Path, settings: Settings, progress: Progress) -> None:
        self._rows, self._settings, self._progress = rows, settings, progress
        self.indexes = Indexes(record, home, settings, progress)
        self._graph = [
            GraphCorpus(record, kind, prose, settings.language) for prose in (False, True) for kind in _KINDS
        ]

    def find(
        self,
        texts: Sequence[Sought],
        schema: str | None,
        index: str | None,
        where: Filter | None,
        limit: int,
    ) -> list[list[Match]]:
        """For each text, its matches with their rows."""
        queries = [read_query(text) for text in texts]
        view = self._rows.view()
        corpora = self._choose(view, schema, index)
        among: dict[str, Array] = {}
        passing = None
        if where:
            tables = [corpus for corpus in corpora if isinstance(corpus, RowCorpus)]
            schemas = {schema} if schema else {table.schema for table in tables}
            if len(schemas) != 1:
                raise Error("A filter applies to the rows of one schema. Name that schema.")
            corpora, passing = list(tables), where(view, schemas.pop())
            among = {table.name: table.allowed(view, passing) for table in tables}
        matches = []
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            batch = queries[start : start + _QUERIES_AT_ONCE]
            matches += self._with_rows(view, self._search(batch, corpora, corpora, among, limit), passing)
        return matches

    def look_up(
        self, texts: Sequence[str], fields: Sequence[tuple[str, str]], kinds: Sequence[Kind], limit: int, meaning: bool
    ) -> list[list[Match]]:
        """For each text, its matches without their rows. A field that has no index yet is given one."""
        view = self._rows.view()
        corpora: list[Searched] = [
            RowCorpus(self._rows, schema, [field])
            for schema, field in dict.fromkeys(fields)
            if view.column(schema, field)
        ]
        corpora += [corpus for corpus in self._graph if corpus.kind in kinds and not corpus.prose]
        declared = {corpus.name for corpus in self._declared(view)}
        embedded = [corpus for corpus in corpora if meaning and corpus.name in declared]
        results = self._search([read_query(text) for text in texts], corpora, embedded, {}, limit)
        return [[_match(corpus, hit) for corpus, hit in found] for found in results]

    def values_like(self, texts: Sequence[str], schema: str, field: str, count: int) -> list[str]:
        """For each text, the `count` values of a field that share most 3-grams with it.

        They are not scored, which takes most of a search's time, so some may not be near at all.
        """
        index = self.indexes.texts(RowCorpus(self._rows, schema, [field]))
        queries = map(read_query, texts) if len(index) else ()
        return [entry.text for query in queries for entry in index.nearest(query.grams, count, None)]

    def refresh(self, embed_at_most: int | None) -> None:
        view = self._rows.view()
        fields = [(schema.name, field.name) for schema in view.schemas.values() for field in schema.fields]
        on_demand = [RowCorpus(self._rows, name, [field]) for name, field in fields]
        self.indexes.refresh(self._declared(view), on_demand, embed_at_most)

    def status(self, with_graph: bool) -> list[IndexStatus]:
        def name(corpus: Searched) -> str:
            return f"{corpus.schema or ('contexts' if corpus.prose else 'names')}.{corpus.index_name}"

        corpora = [corpus for corpus in self._declared(self._rows.view()) if with_graph or corpus.schema]
        return [IndexStatus(name(corpus), *self.indexes.lag(corpus)) for corpus in corpora]

    def embedded(self) -> dict[tuple[str | None, str], Searched]:
        """What has vectors, by its schema and a name."""
        corpora = self._declared(self._rows.view()) if self._settings.search_embeddings else []
        return {(corpus.schema, corpus.index_name if corpus.schema else corpus.name): corpus for corpus in corpora}

    def purge(self) -> None:
        """Delete the vectors of all texts that are no longer stored."""
        self.indexes.sift(self._declared(self._rows.view()), strictly=True)

    def _declared(self, view: RowView) -> list[Searched]:
        """The corpora that `find` searches. Keys come first, to win a tie with the fields that refer to them."""
        tables = [corpus for schema in view.schemas for corpus in self._of_schema(view, schema)]
        tables.sort(key=lambda corpus: view.schemas[corpus.schema].key != tuple(corpus.fields))
        return [*tables, *self._graph]

    def _of_schema(self, view: RowView, schema: str) -> list[RowCorpus]:
        view.version(schema)  # Refuses a schema that is not there.
        indexes = dict.fromkeys(tuple(sorted(fields)) for fields in view.schemas[schema].fuzzy_indexes)
        return [RowCorpus(self._rows, schema, fields) for fields in indexes]

    def _choose(self, view: RowView, schema: str | None, index: str | None) -> list[Searched]:
        corpora: list[Searched] = self._declared(view) if schema is None else [*self._of_schema(view, schema)]
        advice = 'To get one, list its fields under "fuzzy_indexes" in the schema, and add that again.'
        if index is None:
            if not corpora:
                self._progress.note(f"The schema {schema!r} has no fuzzy index. {advice}")
            return corpora
        spellings = (index, ",".join(sorted(part.strip() for part in str(index).split(","))))
        if named := [corpus for corpus in corpora if corpus.index_name in spellings]:
            return named
        names = list(dict.fromkeys(corpus.index_name for corpus in corpora))
        hint = did_you_mean(str(index), names) or f" It has: {'; '.join(names) or 'none'}. {advice}"
        holder = f"The schema {schema!r}" if schema else "This collection"
        raise Error(f"{holder} has no fuzzy index {index!r}.{hint}")

    @measured("search")
    def _search(
        self,
        queries: Sequence[Query],
        corpora: Sequence[Searched],
        embedded: Sequence[Searched],
        among: Mapping[str, Array],
        limit: int,
    ) -> list[Found]:
        if not (isinstance(limit, int) and 1 <= limit <= MOST_MATCHES):
            raise Error(f"The limit must be a whole number from 1 to {MOST_MATCHES:,}, not {limit!r:.60}.")
        indexes = [(corpus, index) for corpus in corpora if len(index := self.indexes.texts(corpus))]

        def best(query: Query, shelves: Mapping[str, Shelf]) -> Found:
            found = [
                (corpus, hit)
                for corpus, index in indexes
                for hit in rank(query, index, shelves.get(corpus.name), corpus.prose, limit, among.get(corpus.name))
            ]
            return _best(found, limit)

        with self.indexes.optional_vectors(queries):
            shelves = self.indexes.vectors([corpus for corpus, _ in indexes if corpus in embedded], queries)
            return [best(query, shelves) for query in queries]
        # The vectors have failed, and the user has been told.
        return [best(query, {}) for query in queries]

    def _with_rows(self, view: RowView, results: Sequence[Found], passing: str | None) -> list[list[Match]]:
        """Each index is asked once for all the queries. A match whose rows have just been removed is left out."""
        most = self._settings.search_rows
        wanted: dict[Searched, set[Values]] = defaultdict(set)
        for corpus, hit in chain.from_iterable(results):
            wanted[corpus].add(corpus.values(hit.text, hit.key))
        held: dict[Searched, dict[Values, list[dict[str, Any]]]] = {}
        for corpus, values in wanted.items():
            if isinstance(corpus, RowCorpus):
                held[corpus] = corpus.rows(view, list(values), passing, most + 1)
            else:
                held[corpus] = corpus.rows(values)

        def matches(found: Found) -> Iterator[Match]:
            for corpus, hit in found:
                if rows := held[corpus].get(corpus.values(hit.text, hit.key)):
                    text = rows[0]["label"] if corpus.prose else hit.text
                    yield replace(_match(corpus, hit), text=text, rows=rows[:most], truncated=len(rows) > most)

        return [list(matches(found)) for found in results]


def _best(found: Found, limit: int) -> Found:
    """An entity is listed once, however many of its names and sentences are near."""
    best: dict[object, tuple[Searched, Hit]] = {}
    tops: dict[object, float] = {}
    for corpus, hit in sorted(found, key=lambda pair: (-pair[1].score, pair[1])):
        index = corpus.schema, corpus.index_name
        if hit.score >= _SHARE_OF_BEST * tops.setdefault(index, hit.score):
            best.setdefault((index, hit.key or hit.text), (corpus, hit))
    return list(best.values())[:limit]


def _match(corpus: Searched, hit: Hit) -> Match:
    values = [value or "" for value in corpus.values(hit.text, hit.key)]
    return Match(corpus.schema, corpus.index_name, values, hit.text, hit.score)
