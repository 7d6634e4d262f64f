"""The graph as the target of questions."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from factloom.errors import Error
from factloom.plans.plan import Call, Link, Query, Ref, column_names
from factloom.plans.sparql.rendering import render_sparql
from factloom.plans.vocabulary import Vocabulary
from factloom.plans.walking import every, texts_of
from factloom.questions.graph.evidence import Support
from factloom.questions.graph.overview import Overview
from factloom.questions.graph.own_queries import matched_triples
from factloom.questions.matches import Matches, Row, narrowed
from factloom.questions.settling import settled
from factloom.questions.targets import Cited
from factloom.results import QueryResult
from factloom.stores.citations import Citations
from factloom.stores.directory import Directory
from factloom.stores.facts import entities_named
from factloom.stores.graph.sparql import Sparql
from factloom.stores.record.record import Record
from factloom.values.literals import Value, python_value

_MOST_MATCHES = 100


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

    def render(self, query: Query, language: str | None = None) -> str:
        if language in (None, "sparql"):
            return render_sparql(settled(query), self.vocabulary, self._overview.layout)
        if language != "cypher":
            raise Error(f"A question about the graph can be written in sparql or cypher, not in {language!r}.")
        from factloom.plans.cypher.rendering import render_cypher

        return render_cypher(settled(query), self.vocabulary, inline=True).text

    def run(self, query: Query) -> QueryResult:
        return self._run(settled(query))

    def run_text(self, query: str) -> QueryResult:
        """SPARQL that no plan was made for, under the same guard and limits."""
        return self._sparql.query(query, self.prefixes)

    def citations(self, query: Query, limit: int, rows: Collection[Row] = ()) -> Cited:
        with self._record.database.reading():
            support = self._support(limit)
            cited = self._cited(narrowed(query, rows, self.vocabulary), support)
            if support.has_disputes and not cited.disputed and any(c.op in ("min", "max") for c in every(Call, query)):
                # The other value of a fact that lost could have won.
                return replace(cited, disputed=self._cited(query, self._support(0), rivals=True).disputed)
            return cited

    def text_citations(self, query: str, limit: int) -> Cited:
        """For a query of `run_text`. There are none unless it is plain which statements its result uses."""
        with self._record.database.reading():
            support = self._support(limit)
            for triple in matched_triples(query, self.run_text, self._most_matches(support)):
                support.add_statement(*triple)
                if support.is_full:
                    break
            return support.cited()

    def held(self, query: Query) -> int:
        """How many facts that wait for review have one of the query's properties, and one of the things it names."""
        used = [*(link.relation for link in every(Link, query)), *(ref.attribute for ref in every(Ref, query))]
        terms = (self.vocabulary.terms[id] for id in used if id in self.vocabulary.terms)
        predicates = {iri for term in terms for iri, _ in self._overview.roles.get(term.iri, ())}
        with self._record.database.reading():
            named = {iri for text in texts_of(query) for iri in (text, *entities_named(self._record, text))}
            return self._record.claims.count_held(named, predicates)

    def labels(self, iris: Iterable[str]) -> dict[str, str]:
        labels = {}
        with self._record.database.reading():
            directory = Directory(self._record)
            for iri in dict.fromkeys(iri for iri in iris if ":" in iri):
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

    def _cited(self, query: Query, support: Support, rivals: bool = False) -> Cited:
        matches = Matches(self._run, self.vocabulary, self._most_matches(support), rivals)
        for match in matches.of(settled(query)):
            support.add_match(match, self.vocabulary)
            if support.is_full:
                break
        return support.cited()

    def _support(self, limit: int) -> Support:
        return Support(self._record, self._overview, Citations(self._record), limit)

    def _most_matches(self, support: Support) -> int:
        """A disputed fact counts even if it is not listed."""
        return self._most_rows if support.has_disputes else max(2 * support.limit, _MOST_MATCHES)
