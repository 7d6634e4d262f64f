"""The selected terms as a prompt shows them, under short ids that lead back to their IRIs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import regex

from factloom.namespaces import local_name
from factloom.ontology.axioms.vocabulary import namespace_of
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Class, Individual, Property, Requirement, Term
from factloom.values.data_range import ANY_LITERAL, DataRange

_WORD = regex.compile(r"[\w+#]+")
_SENTENCE_END = regex.compile(r"(?<=\p{Ll}{2}\.) (?=\p{Lu})")
_ID_LENGTH = 60
_DESCRIPTION_LENGTH = 160
_CHOICES_SHOWN = 40
_SMALL_UNION = 3


@dataclass(frozen=True)
class ShownClass:
    id: str
    parents: Sequence[str]
    members: str
    description: str


@dataclass(frozen=True)
class ShownProperty:
    id: str
    domain: str
    range: str
    description: str
    vocabulary: int
    """Properties of one namespace share a number, counted from 1."""


@dataclass(frozen=True)
class ShownIndividual:
    name: str
    aliases: Sequence[str]
    types: Sequence[str]


class Vocabulary:
    def __init__(
        self, ontology: Ontology, classes: Iterable[Class], properties: Iterable[Property], described: int | None = None
    ) -> None:
        """Terms come best first. Descriptions are most of a prompt, so only so many of a kind are `described`."""
        classes, properties = list(classes), list(properties)
        self.ontology = ontology
        self._gists = {term.iri: _gist(term.description) for term in (*classes[:described], *properties[:described])}
        self.free = not ontology.classes and not ontology.properties
        chosen = _without_echoes(ontology, properties)
        class_iris = {term.iri for term in classes}
        # A fact can only conform if the model may name a class that its property asks for.
        for term in chosen:
            for group in (*term.domain, *term.range):
                if group.isdisjoint(class_iris) or len(group) <= _SMALL_UNION:
                    class_iris |= group
        # Equivalent classes have the same ancestors, and share an id.
        distinct: dict[frozenset[str], Class] = {}
        for kind in sorted((ontology.classes[iri] for iri in class_iris), key=_described_first):
            distinct.setdefault(ontology.ancestors(kind.iri), kind)
        self.class_iris = _by_id(distinct.values())
        self.property_iris = _by_id(chosen)
        ids = {ontology.ancestors(iri): term_id for term_id, iri in self.class_iris.items()}
        self._class_ids = {iri: ids[ontology.ancestors(iri)] for iri in class_iris}

    def shown_classes(self) -> list[ShownClass]:
        terms = {term_id: self.ontology.classes[iri] for term_id, iri in self.class_iris.items()}
        return [
            ShownClass(
                term_id,
                self._nearest(iri for iri in self.ontology.ancestors(term.iri) if self._class_ids.get(iri) != term_id),
                self._names(term.members),
                self._gists.get(term.iri, ""),
            )
            for term_id, term in terms.items()
        ]

    def shown_properties(self) -> list[ShownProperty]:
        namespaces: dict[str, int] = {}
        shown = []
        for term_id, iri in self.property_iris.items():
            term = self.ontology.properties[iri]
            number = namespaces.setdefault(namespace_of(iri), len(namespaces) + 1)
            domain = self._requirement(term.domain)
            shown.append(ShownProperty(term_id, domain, self._range(term), self._gists.get(iri, ""), number))
        return shown

    def shown_individuals(self, individuals: Iterable[Individual]) -> list[ShownIndividual]:
        return [
            ShownIndividual(
                _one_line(individual.label),
                [_one_line(name) for name in individual.names if name != individual.label][:_CHOICES_SHOWN],
                self._nearest(self.ontology.closure(individual.types)),
            )
            for individual in sorted(individuals, key=lambda individual: individual.iri)
        ]

    def _nearest(self, iris: Iterable[str]) -> list[str]:
        """The ids of the most specific of these classes that are shown."""
        return sorted(self._class_ids[iri] for iri in self.ontology.most_specific(self._class_ids.keys() & iris))

    def _requirement(self, requirement: Requirement) -> str:
        groups = {"|".join(sorted({self._class_ids[iri] for iri in self._class_ids.keys() & g})) for g in requirement}
        return " & ".join(sorted(groups)) or "any thing"

    def _range(self, term: Property) -> str:
        things = [self._names(term.range_individuals) or self._requirement(term.range)] if term.takes_entities else []
        choices = [_one_of(values.one_of) for values in term.values if values.one_of]
        datatypes = "|".join(dict.fromkeys(_datatype(values) for values in term.values if not values.one_of))
        return " or ".join([*things, *choices, *([f"{datatypes} value"] if datatypes else [])])

    def _names(self, individuals: Iterable[str]) -> str:
        return _one_of(sorted(map(self.ontology.label, individuals)))


def _without_echoes(ontology: Ontology, properties: Iterable[Property]) -> list[Property]:
    """Leaves out the bare properties of other vocabularies that these are mapped to, which follow from them anyway."""
    terms = sorted(properties, key=_described_first)
    echoes: set[str] = set()
    for term in terms:
        if term.iri in echoes:
            continue
        for iri, backwards in ontology.implied((term.iri, False)):
            other = ontology.properties[iri]
            if not backwards and not other.description and namespace_of(iri) != namespace_of(term.iri):
                equivalent = (term.iri, False) in ontology.implied((iri, False))
                if equivalent or not (other.domain or other.range):
                    echoes.add(iri)
    return [term for term in terms if term.iri not in echoes]


def _by_id(terms: Iterable[Term]) -> Mapping[str, str]:
    """Each IRI under a short id. The order is fixed, so that chunks with the same terms share a prompt's start."""
    by_id: dict[str, str] = {}
    for term in sorted(terms, key=_described_first):
        first, *others = _WORD.findall(term.label) or ["term"]
        stem = term_id = (first + "".join(word[0].upper() + word[1:] for word in others))[:_ID_LENGTH]
        count = 1
        while term_id in by_id:
            count += 1
            term_id = f"{stem}_{count}"
        by_id[term_id] = term.iri
    return by_id


def _described_first(term: Term) -> tuple[bool, str]:
    return not term.description, term.iri


def _datatype(values: DataRange) -> str:
    return "any" if values.datatype == ANY_LITERAL else local_name(values.datatype)


def _one_of(choices: Sequence[str]) -> str:
    shown = [f'"{_one_line(choice)}"' for choice in choices[:_CHOICES_SHOWN]]
    return f"one of {', '.join(shown)}{', …' if len(choices) > len(shown) else ''}" if choices else ""


def _gist(description: str) -> str:
    gist: str = _SENTENCE_END.split(_one_line(description), maxsplit=1)[0]
    return gist


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _DESCRIPTION_LENGTH else line[:_DESCRIPTION_LENGTH].rsplit(" ", 1)[0] + "…"
