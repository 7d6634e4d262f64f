"""Where names are looked for: the text cells of the tables, and the graph's entities and literals."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain

from pyoxigraph import Literal

from factloom.extract.builtin.english import singular
from factloom.names import name_key
from factloom.plans.vocabulary import Vocabulary
from factloom.questions.linking import Stored
from factloom.search.match import Match
from factloom.search.spelling import plain_words
from factloom.stores.directory import Directory
from factloom.stores.graph.sparql import Sparql
from factloom.stores.record.encoding import dump, load_mention
from factloom.stores.record.record import Record
from factloom.stores.rows.view import RowView

# An attribute with no more values than this is read once and kept. The others are searched for each question.
MOST_KEPT = 5000
_LONGEST_VALUE = 120
_MOST_NEAR = 30
_MOST_ALIKE = 75

# The finder's methods of these names. It is not loaded for a question whose names are all spelt as they are stored.
LookUp = Callable[..., list[list[Match]]]
ValuesLike = Callable[[Sequence[str], str, str, int], list[str]]


class _Kept:
    """Values in memory, by their spelling and by their words."""

    def __init__(self, values: Iterable[Stored]) -> None:
        self._by_key: dict[str, list[Stored]] = defaultdict(list)
        self._by_word: dict[str, list[Stored]] = defaultdict(list)
        for stored in values:
            if len(stored.value) <= _LONGEST_VALUE:
                self._by_key[name_key(stored.value)].append(stored)

    def spelt(self, texts: Collection[str]) -> Iterator[Stored]:
        return chain.from_iterable(self._by_key.get(key, ()) for key in set(map(name_key, texts)))

    def near(self, texts: Sequence[str]) -> Iterator[Stored]:
        """Those that share one of a text's rarer words."""
        if not self._by_word:
            by_word: dict[str, list[Stored]] = defaultdict(list)
            for key, values in self._by_key.items():
                for word in set(plain_words(key)):
                    by_word[word] += values
            self._by_word = by_word
        for text in texts:
            holders = sorted(filter(None, map(self._by_word.get, plain_words(text))), key=len)
            yield from chain.from_iterable(found[: _MOST_NEAR * 10] for found in holders[:2])


class Cells:
    """The `Search` of the tables. Small columns are kept in memory; large ones are searched by index, or scanned."""

    def __init__(self, view: RowView, vocabulary: Vocabulary, values_like: ValuesLike) -> None:
        self._view = view
        self._values_like = values_like
        self._columns = {
            (table, attribute.field): Stored("", attribute.id, classes=attribute.domain[0])
            for attribute in vocabulary.attributes.values()
            if attribute.kind == "text" and attribute.field
            for table in attribute.domain[0]
        }
        self._indexed = [(table, name) for table, name in self._columns if (name,) in view.schemas[table].fuzzy_indexes]
        values = {column: self._read(column, "{0} IS NOT NULL", MOST_KEPT + 1) for column in self._columns}
        self._large = [column for column, found in values.items() if len(found) > MOST_KEPT]
        self._kept = _Kept(stored for column, found in values.items() if column not in self._large for stored in found)

    def spelt(self, texts: Collection[str], likely: Collection[str]) -> Iterator[Stored]:
        yield from self._kept.spelt(texts)
        # Searches are slow, so a plain word that a small column explains is not looked for in the large ones.
        kept = {text for text in likely if text.islower() and any(self._kept.spelt([text, singular(text)]))}
        lowered = sorted({text.lower() for text in likely if text not in kept})
        yield from self._search(lowered, [column for column in self._large if column in self._indexed])
        for column in self._large:
            if lowered and column not in self._indexed:
                yield from self._read(column, "lower({0}) IN (SELECT unnest(?))", _MOST_NEAR, lowered)

    def near(self, texts: Sequence[str]) -> Iterator[Stored]:
        return chain(self._kept.near(texts), self._search(texts, self._indexed))

    def _search(self, texts: Sequence[str], columns: Sequence[tuple[str, str]]) -> Iterator[Stored]:
        for column in columns if texts else ():
            place = self._columns[column]
            for value in self._values_like(texts, *column, _MOST_ALIKE):
                yield Stored(value, place.attribute, classes=place.classes)

    def _read(self, column: tuple[str, str], test: str, limit: int, *parameters: object) -> list[Stored]:
        cell = f"{self._view.column(*column)}::VARCHAR"
        sql = f"SELECT DISTINCT {cell} FROM {self._view.table(column[0])} WHERE {test.format(cell)} LIMIT {limit}"
        return [self._columns[column]._replace(value=value) for (value,) in self._view.execute(sql, parameters)]


class GraphNames:
    """The `Search` of the graph."""

    def __init__(self, record: Record, vocabulary: Vocabulary, look_up: LookUp, sparql: Sparql, language: str) -> None:
        self._record, self._look_up, self._sparql, self._language = record, look_up, sparql, language
        self._classes = {term.iri: id for id, term in vocabulary.classes.items() if not term.built_in}
        texts = (term for term in vocabulary.attributes.values() if term.kind in ("text", "any") and not term.built_in)
        self._attributes = {term.iri: term.id for term in texts}
        self._kept = _Kept(chain.from_iterable(map(self._first_values, self._attributes)))

    def spelt(self, texts: Collection[str], likely: Collection[str]) -> Iterator[Stored]:
        named = "collection = ?1 AND name_key IN (SELECT value FROM json_each(?2))"
        sql = (
            f"SELECT iri, name, NULL FROM individuals INDEXED BY individuals_by_name WHERE {named} "
            f"UNION SELECT entity, NULL, mention FROM mentions WHERE {named} AND uses > 0"
        )
        with self._record.database.reading():
            rows = list(self._record.database.run(sql, [self._record.key, dump(sorted(set(map(name_key, texts))))]))
        entities = self._entities((iri, name or load_mention(mention).name) for iri, name, mention in rows)
        # The graph's index is by exact spelling, so the usual ones are tried.
        cases = {case(text) for text in texts for case in (str, str.lower, str.upper, str.title, str.capitalize)}
        return self._with_literals(entities, cases | {stored.value for stored in self._kept.spelt(texts)})

    def near(self, texts: Sequence[str]) -> Iterator[Stored]:
        matches = chain.from_iterable(self._look_up(texts, kinds=["entity"], limit=_MOST_NEAR, meaning=False))
        entities = self._entities((match.index_value[0], match.text) for match in matches)
        names = {entity.value for entity in entities}
        return chain(entities, (stored for stored in self._kept.near(texts) if stored.value not in names))

    def _entities(self, names: Iterable[tuple[str, str]]) -> list[Stored]:
        with self._record.database.reading():
            directory = Directory(self._record)
            return [
                Stored(name, None, iri, self._ids(directory.profile(iri).types)) for iri, name in dict.fromkeys(names)
            ]

    def _with_literals(self, entities: list[Stored], texts: Collection[str]) -> Iterator[Stored]:
        """A literal that is only an entity's own name is left out."""
        yield from entities
        literals = " ".join(f"{Literal(text)} {Literal(text, language=self._language)}" for text in sorted(texts))
        named = {(entity.value, holder) for entity in entities for holder in (entity.iri, "name")}
        query = f"SELECT ?v ?p (SAMPLE(?s) AS ?holder) {{ VALUES ?v {{ {literals} }} ?s ?p ?v }} GROUP BY ?v ?p"
        for value, property, holder in self._sparql.query(query, {}).rows:
            attribute = self._attributes.get(property)
            if attribute and (value, holder) not in named and (value, attribute) not in named:
                yield Stored(value, attribute)

    def _first_values(self, iri: str) -> Iterator[Stored]:
        query = f"SELECT DISTINCT ?v {{ SELECT ?v {{ ?s <{iri}> ?v }} LIMIT {MOST_KEPT} }}"
        return (Stored(v, self._attributes[iri]) for (v,) in self._sparql.query(query, {}).rows if isinstance(v, str))

    def _ids(self, iris: Iterable[str]) -> frozenset[str]:
        return frozenset(self._classes[iri] for iri in iris if iri in self._classes)
