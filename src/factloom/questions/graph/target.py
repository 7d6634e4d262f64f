"""The graph as the target of questions."""

from collections.abc import Iterable
from dataclasses import replace

from factloom.errors import Error
from factloom.plans.plan import Query, column_names
from factloom.plans.sparql.rendering import render_sparql
from factloom.plans.vocabulary import Vocabulary
from factloom.questions.graph.evidence import Support
from factloom.questions.graph.overview import Overview
from factloom.questions.graph.own_queries import matched_triples
from factloom.questions.matches import Matches, narrowed
from factloom.questions.settling import settled
from factloom.questions.targets import Cited
from factloom.results import QueryResult
from factloom.stores.citations import Citations
from factloom.stores.directory import Directory
from factloom.stores.graph.sparql import Sparql
from factloom.stores.record.record import Record
from factloom.values.literals import Value, python_value

_MOST_MATCHES = 200


class GraphTarget:
    language = "sparql"
    languages = ("sparql", "cypher")

    def __init__(self, overview: Overview, version: str, record: Record, sparql: Sparql, most_rows: int) -> None:
        self.version = version
        self.vocabulary = Vocabulary([*overview.classes, *overview.attributes, *overview.relations], tables=False)
        self.prefixes = overview.layout.prefixes
        """Those that `run_text` predeclares."""
        self._overview = overview
        self._record = record
        self._sparql = sparql
        self._most_rows = most_rows
        self._latest: tuple[Query, QueryResult] | None = None

    def render(self, query: Query, language: str | None = None) -> str:
        if language in (None, "sparql"):
            return render_sparql(settled(query), self.vocabulary, self._overview.layout)
        if language != "cypher":
            raise Error(f"A question about the graph can be written in sparql or cypher, not in {language!r}.")
        from factloom.plans.cypher.rendering import render_cypher

        return render_cypher(settled(query), self.vocabulary, inline=True).text

    def run(self, query: Query) -> QueryResult:
        result = self._run(settled(query))
        self._latest = query, result
        return result

    def run_text(self, query: str) -> QueryResult:
        """SPARQL that no plan was made for, under the same guard and limits."""
        return self._sparql.query(query, self.prefixes)

    def citations(self, query: Query, limit: int) -> Cited:
        if (latest := self._latest) and latest[0] == query and not latest[1].truncated:
            query = narrowed(query, latest[1].rows, self.vocabulary)
        with self._record.database.reading():
            support = self._support(limit)
            matches = Matches(self._run, self.vocabulary, self._most_matches(support))
            for match in matches.of(settled(query)):
                support.add_match(match, self.vocabulary)
                if support.is_full:
                    break
            return support.cited(matches.truncated)

    def text_citations(self, query: str, limit: int) -> Cited:
        """For a query of `run_text`. There are none unless it is plain which statements its result uses."""
        with self._record.database.reading():
            support = self._support(limit)
            triples = matched_triples(query, self.run_text, self._most_matches(support))
            for triple in triples.rows:
                support.add_statement(*triple)
                if support.is_full:
                    break
            return support.cited(triples.truncated)

    def labels(self, iris: Iterable[str]) -> dict[str, str]:
        labels = {}
        with self._record.database.reading():
            directory = Directory(self._record)
            for iri in dict.fromkeys(iris):
                if iri in self._overview.labels:
                    labels[iri] = self._overview.labels[iri]
                elif next(self._record.claims.about(iri), None):
                    labels[iri] = directory.profile(iri).label
        return labels

    def samples(self, attribute: str, limit: int) -> list[object]:
        return [python_value(Value(*literal)) for literal in self._overview.samples[attribute][:limit]]

    def _run(self, query: Query) -> QueryResult:
        result = self._sparql.query(render_sparql(query, self.vocabulary, self._overview.layout), {})
        return replace(result, columns=column_names(query))

    def _support(self, limit: int) -> Support:
        return Support(self._record, self._overview, Citations(self._record), limit)

    def _most_matches(self, support: Support) -> int:
        """A disputed fact counts even if it is not listed."""
        return self._most_rows if support.has_disputes else max(2 * support.limit, _MOST_MATCHES)
