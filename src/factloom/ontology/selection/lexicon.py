"""The names of an ontology's terms, laid out in arrays so that a sentence is compared with all of them at once."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from factloom.models.embedder import Embedder, Vectors, unit_rows
from factloom.models.vector_cache import stored_vectors
from factloom.names import words
from factloom.namespaces import local_name
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.selection.wording import is_latin, name_words
from factloom.ontology.terms import Class, Property, Requirement
from factloom.values.datatypes import DATE, DATE_TIME, NUMERIC, YEAR, YEAR_MONTH, family

Numbers = NDArray[np.float32]
Indexes = NDArray[np.intp]

LARGE_VOCABULARY = 300
DESCRIPTION_CHARACTERS = 200

# What a model finds in any word or sentence is subtracted. That puts the cosines of different models on a like scale.
_ANY_WORDS = """thing way time people work make take good new part place year give find use case point group number
water house hand night money story book run move light small old open help play change question""".split()  # noqa: SIM905
_ANY_SENTENCES = [
    "It was not the first time that this had happened.",
    "The report was sent to the office on Monday.",
    "She said that they would come back later.",
    "There are several reasons for the change.",
    "The old house stands at the end of the road.",
    "Maria Holm was born in Bergen in 1970.",
    "Prices rose by four percent last year.",
    "The device measures heat and light.",
    "He is known for his work on the project.",
    "Children like to play in the water.",
    "The group has about 200 members.",
    "Oda is a small town in the north of the country.",
]


class Runs:
    """Lists of positions, none of them empty, over which an array is reduced in one step."""

    def __init__(self, runs: Sequence[Sequence[int]]) -> None:
        self._positions = np.array([position for run in runs for position in run], np.intp)
        self._lengths = np.array([len(run) for run in runs], np.intp)
        self._starts = np.cumsum(self._lengths) - self._lengths

    def mean(self, values: Numbers) -> Numbers:
        return (np.add.reduceat(values[self._positions], self._starts) / self._lengths).astype(np.float32)

    def min(self, values: Numbers) -> Numbers:
        return np.minimum.reduceat(values[self._positions], self._starts)

    def max(self, values: Numbers) -> Numbers:
        return np.maximum.reduceat(values[self._positions], self._starts)


class Lexicon:
    """A term has a row for each of its names: label, synonyms, translations and local name."""

    def __init__(self, ontology: Ontology) -> None:
        every: list[Class | Property] = [*ontology.properties.values(), *ontology.classes.values()]
        self.terms = sorted((term for term in every if term.is_offered), key=lambda term: term.iri)
        self.is_property = np.array([isinstance(term, Property) for term in self.terms], bool)
        self.vocabulary = _numbered((isinstance(term, Class), _namespace(term.iri)) for term in self.terms)
        """Terms of one kind and namespace share a number."""
        self.in_large_vocabulary = np.bincount(self.vocabulary)[self.vocabulary] > LARGE_VOCABULARY
        self.label = _numbered((isinstance(term, Class), words(term.label)) for term in self.terms)

        names = [_names(term) for term in self.terms]
        self.term_of_row = np.repeat(np.arange(len(names)), [len(own) for own in names])
        rows = iter(range(len(self.term_of_row)))
        self.rows_of_term = Runs([[next(rows) for _ in own] for own in names])

        spelt = [spelling for own in names for spelling in own]
        ranges = [_class_words(ontology, term.range) if isinstance(term, Property) else () for term in self.terms]
        self.words = sorted({word for spelling in spelt + ranges for word in spelling})
        position = {word: index for index, word in enumerate(self.words)}
        self.words_of_row = Runs([[position[word] for word in spelling] for spelling in spelt])
        self.has_range = np.array([bool(spelling) for spelling in ranges], bool)
        self.words_of_range = Runs([[position[word] for word in spelling] or [0] for spelling in ranges])

        kinds = np.array([_value_kind(ontology, term) if isinstance(term, Property) else "" for term in self.terms])
        self.takes_date, self.takes_number = kinds == "date", kinds == "number"
        self.phrases = [
            _phrase(ontology, term, name) for term, own in zip(self.terms, names, strict=True) for name in own.values()
        ]


@dataclass(frozen=True)
class Meanings:
    """The vectors of a lexicon."""

    any_word: Vectors
    any_sentence: Vectors
    words: Vectors
    phrases: Vectors
    described: Indexes
    descriptions: Vectors
    topics: Vectors
    """One for each vocabulary."""


def embed_lexicon(lexicon: Lexicon, embedder: Embedder, cache_dir: Path) -> Meanings:
    # Descriptions take several times as long to embed as names, so a large vocabulary goes without.
    described = {
        index: f"{words(term.label)}: {term.description[:DESCRIPTION_CHARACTERS]}"
        for index, term in enumerate(lexicon.terms)
        if term.description and not lexicon.in_large_vocabulary[index]
    }
    parts = [_ANY_WORDS, _ANY_SENTENCES, lexicon.words, lexicon.phrases, list(described.values())]
    vectors = stored_vectors(embedder, [text for part in parts for text in part], cache_dir)
    any_words, any_sentences, word_vectors, phrases, descriptions = np.split(
        vectors, np.cumsum([len(part) for part in parts[:-1]])
    )
    any_word, any_sentence = any_words.mean(axis=0), any_sentences.mean(axis=0)
    # A model that does not know a script finds all its words alike, so such words match only by their spelling.
    word_vectors = unit_rows(word_vectors - any_word) * np.array([[is_latin(word)] for word in lexicon.words])
    topics = np.zeros((lexicon.vocabulary.max() + 1, phrases.shape[1]), np.float32)
    np.add.at(topics, lexicon.vocabulary[lexicon.term_of_row], phrases)
    return Meanings(
        any_word,
        any_sentence,
        word_vectors,
        unit_rows(phrases - any_sentence),
        np.array(list(described), np.intp),
        unit_rows(descriptions - any_sentence),
        unit_rows(topics),
    )


def _numbered(keys: Iterable[Hashable]) -> Indexes:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def _namespace(iri: str) -> str:
    return iri.rstrip("/#").removesuffix(local_name(iri))


def _names(term: Class | Property) -> dict[tuple[str, ...], str]:
    """Each distinct name, by its words. A local name with a digit is taken for an opaque id."""
    local = local_name(term.iri)
    names: dict[tuple[str, ...], str] = {}
    for name in (term.label, *term.names, *([] if any(map(str.isdigit, local)) else [local])):
        if spelling := name_words(name):
            names.setdefault(spelling, name)
    return names or {(term.iri,): term.iri}


def _class_words(ontology: Ontology, requirement: Requirement) -> tuple[str, ...]:
    return tuple(word for group in requirement for iri in sorted(group) for word in name_words(ontology.label(iri)))


def _phrase(ontology: Ontology, term: Class | Property, name: str) -> str:
    """A class's name, or a property's name between its domain and its range, such as "ship calls at port"."""
    if isinstance(term, Class):
        return words(name)
    domain, range_ = (
        next((ontology.label(min(group)) for group in requirement if len(group) == 1), "")
        for requirement in (term.domain, term.range)
    )
    return " ".join(words(part) for part in (domain, name, range_) if part)


def _value_kind(ontology: Ontology, term: Property) -> str:
    """Many ontologies say that a value is a date or a number only by the name of its class."""
    datatypes = {family(values.datatype) for values in term.values}
    classes = set(_class_words(ontology, term.range))
    if datatypes or classes:
        if datatypes <= {DATE, DATE_TIME, YEAR, YEAR_MONTH} and classes <= {"date", "year"}:
            return "date"
        if datatypes <= NUMERIC and classes <= {"number", "integer", "quantity"}:
            return "number"
    return "date" if not {"date", "year"}.isdisjoint(name_words(term.label)) else ""
