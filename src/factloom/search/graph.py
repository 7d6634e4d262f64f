"""What is searched of the graph: the names and the contexts of its entities, and of the ontologies' terms."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from factloom.names import words
from factloom.ontology.axioms.vocabulary import DESCRIPTION_PROPERTIES
from factloom.ontology.terms import Class, Property
from factloom.search.corpus import Update, Values
from factloom.search.segments import Entry
from factloom.stores.directory import Directory
from factloom.stores.record.encoding import dump, load_mention
from factloom.stores.record.record import Record

Kind = Literal["entity", "term"]

MOST_SENTENCES = 20

_ENDS = ("subject = {}", "object = {} AND datatype = ''")


class Context(NamedTuple):
    iri: str
    label: str
    types: list[str]
    """The labels of an entity's most specific classes, or of a term's parents."""
    sentences: list[str]


class GraphCorpus:
    """An entry's key is the IRI of the entity or term that its text names or describes."""

    schema, inferred = None, False

    def __init__(self, record: Record, kind: Kind, prose: bool, language: str) -> None:
        self.record, self.kind, self.prose, self.language = record, kind, prose, language
        self.index_name = kind
        self.name = f"{kind}-{'contexts' if prose else 'names'}"

    def state(self) -> str:
        with self.record.database.reading():
            state = self.record.state()
        built_from = f"{state.ontology_digest}.{self.language}"
        return built_from if self.kind == "term" else f"{built_from}.{state.epoch} {state.version}"

    def update(self, bookmark: str | None) -> Update:
        with self.record.database.reading():
            state, changed = self.state(), None
            if self.kind == "term":
                names = [Entry(name, term.iri) for term in _terms(self.record) for name in _spellings(term)]
            else:
                epoch, _, version = (bookmark or "").rpartition(" ")
                if epoch == state.rpartition(" ")[0] and int(version) <= self.record.state().version:
                    changed = self.record.changed_since(int(version))
                names = list(_entity_names(self.record, changed))
            if self.prose:
                contexts = self.contexts({entry.key for entry in names})
                names = [entry for context in contexts for entry in _context_entries(context)]
            return Update(state, state, names, changed is None, changed or ())

    def contexts(self, iris: Collection[str]) -> list[Context]:
        with self.record.database.reading():
            return list((_term_contexts if self.kind == "term" else _entity_contexts)(self.record, iris))

    def values(self, text: str, key: str) -> Values:
        return (key,)

    def rows(self, wanted: Iterable[Values]) -> dict[Values, list[dict[str, Any]]]:
        return {(context.iri,): [context._asdict()] for context in self.contexts([str(iri) for (iri,) in wanted])}


def _context_entries(context: Context) -> Iterator[Entry]:
    # A class's name is an entry by itself, so all its members share one vector.
    yield from (Entry(words(label), context.iri) for label in context.types)
    heading = f"{context.label} ({', '.join(context.types)})" if context.types else context.label
    yield from (Entry(f"{heading}: {sentence}", context.iri) for sentence in context.sentences)


def _terms(record: Record) -> list[Class | Property]:
    ontology = record.ontology()
    terms: list[Class | Property] = [*ontology.classes.values(), *ontology.properties.values()]
    return [term for term in terms if not term.borrowed]


def _spellings(term: Class | Property) -> set[str]:
    """A name written as one word, such as homePort, is found by its parts too."""
    names = {term.label, *term.names}
    return names | {words(name) for name in names if " " not in name and " " in words(name)}


def _term_contexts(record: Record, iris: Collection[str]) -> Iterator[Context]:
    ontology = record.ontology()
    for iri in iris:
        if term := ontology.classes.get(iri) or ontology.properties.get(iri):
            parents = sorted(map(ontology.label, term.parents))
            yield Context(iri, term.label, parents, [term.description] if term.description else [])


def _entity_names(record: Record, iris: Iterable[str] | None) -> Iterator[Entry]:
    """Those of declared individuals, and each spelling under which an accepted fact mentions an entity."""
    among = "IS NOT NULL" if iris is None else "IN (SELECT value FROM json_each(?2))"
    parameters = [record.key] if iris is None else [record.key, dump(list(iris))]
    sql = f"SELECT DISTINCT name, iri FROM individuals WHERE collection = ?1 AND iri {among}"
    yield from map(Entry._make, record.database.run(sql, parameters))
    asserted = " OR ".join(
        f"EXISTS (SELECT 1 FROM claims WHERE collection = ?1 AND {end.format('entity')} AND status = 'accepted')"
        for end in _ENDS
    )
    sql = (
        "SELECT mention, entity FROM mentions INDEXED BY mentions_by_entity "
        f"WHERE collection = ?1 AND entity {among} AND uses > 0 AND ({asserted})"
    )
    yield from (Entry(load_mention(mention).name, iri) for mention, iri in record.database.run(sql, parameters))


def _entity_contexts(record: Record, iris: Collection[str]) -> Iterator[Context]:
    directory, sentences = Directory(record), _sentences(record, iris)
    for iri in iris:
        profile = directory.profile(iri)
        types = sorted(map(directory.ontology.label, profile.types))
        yield Context(iri, profile.label, types, list(dict.fromkeys(sentences.get(iri, ())))[:MOST_SENTENCES])


def _sentences(record: Record, iris: Collection[str]) -> dict[str, list[str]]:
    """The descriptions that loaded data gives of each entity, and then the quotes of its accepted facts."""
    sentences = defaultdict(list)
    sql = (
        "SELECT subject, object FROM claims INDEXED BY claims_by_subject WHERE collection = ? "
        "AND subject IN (SELECT value FROM json_each(?)) AND +predicate IN (SELECT value FROM json_each(?)) "
        "AND datatype != '' AND proposal IS NULL AND status = 'accepted'"
    )
    for iri, text in record.database.run(sql, [record.key, dump(list(iris)), dump(DESCRIPTION_PROPERTIES)]):
        sentences[iri].append(text)
    places = defaultdict(set)
    for end in _ENDS if record.mentions.exist() else ():
        sql = (
            f"SELECT DISTINCT source, starts, ends FROM claims WHERE collection = ? AND {end.format('?')} "
            f"AND status = 'accepted' AND proposal IS NOT NULL LIMIT {MOST_SENTENCES}"
        )
        for iri in iris:
            for source, start, stop in record.database.run(sql, [record.key, iri]):
                places[source].add((start, stop, iri))
    for source in sorted(places):
        text = record.sources.document(source).text
        for start, stop, iri in sorted(places[source]):
            sentences[iri].append(" ".join(text[start:stop].split()))
    return sentences
