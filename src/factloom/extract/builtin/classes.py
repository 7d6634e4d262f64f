"""What class a thing is of, by what the text calls it and what a property demands of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from factloom.extract.builtin.english import singular
from factloom.extract.builtin.kinds import Kind, Kinds, head_word, kind_of_noun
from factloom.extract.builtin.passages import Discourse
from factloom.extract.builtin.slots import Side, Slots, namespace, value_shape
from factloom.names import name_key
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Individual

_LONGEST_CLASS_NAME = 4
_UNLIKELY = 0.03


class Fit(Enum):
    STATED = "the text or the ontology says that it is of such a class"
    PLAUSIBLE = "nothing speaks against it"
    DOUBTFUL = "its name, or another fact, points to another class"
    WRONG = "it is plainly something else"


@dataclass(frozen=True)
class Typing:
    iri: str | None
    fit: Fit


class Classifier:
    """Knows the things of one chunk."""

    def __init__(
        self, ontology: Ontology, slots: Slots, kinds: Kinds, discourse: Discourse, individuals: Sequence[Individual]
    ) -> None:
        self._ontology, self._slots, self._kinds, self._discourse = ontology, slots, kinds, discourse
        self._stated: dict[str, set[str]] = defaultdict(set)
        self._learnt: dict[str, set[str]] = defaultdict(set)
        for individual in individuals:
            for name in (individual.label, *individual.names):
                self._stated[name_key(name)] |= individual.types
        for name, iri, _ in self.statements():
            self._stated[name_key(name)].add(iri)

    def statements(self) -> Iterator[tuple[str, str, str]]:
        """A name, its class, and the sentence that says so."""
        for name, descriptions in self._discourse.descriptions.items():
            for description in descriptions:
                yield from ((name, iri, description.sentence) for iri in self._classes_called(description.words))

    def learn(self, name: str, iri: str | None) -> None:
        """Notes the class that a sure fact gave a thing."""
        if iri:
            self._learnt[name_key(name)].add(iri)

    def is_known(self, name: str) -> bool:
        return bool(self._stated.get(name_key(name)))

    def classify(self, name: str, side: Side, vocabulary: str, is_name: bool = True) -> Typing:
        stated = self._stated.get(name_key(name), set())
        options = sorted({iri for group in side.requirement for iri in group})
        # What another ontology calls the thing has no bearing on this one's properties.
        related = {namespace(iri) for iri in options} | {vocabulary}
        if not options:
            return Typing(self._narrowest({iri for iri in stated if namespace(iri) in related}), Fit.PLAUSIBLE)
        if fitting := {iri for iri in stated if self._ontology.meets([iri], side.requirement)}:
            return Typing(self._narrowest(fitting), Fit.STATED)
        options = [iri for iri in options if self._ontology.meets([iri], side.requirement)] or options
        learnt = self._learnt.get(name_key(name), set())
        own = self._classes_called(name.lower().split(" of ")[0].split()) if " " in name or not is_name else []
        chosen = self._narrowest({iri for iri in (*learnt, *own) if self._ontology.meets([iri], side.requirement)})
        chosen = chosen or max(options, key=lambda iri: (self._share(name, iri), -len(self._ontology.ancestors(iri))))
        if self._clashes(chosen, {iri for iri in stated if namespace(iri) in related}):
            return Typing(chosen, Fit.DOUBTFUL)
        fit = self._fit_by_kind(name, chosen) if is_name else Fit.PLAUSIBLE
        if fit is Fit.PLAUSIBLE and self._clashes(chosen, {iri for iri in learnt if namespace(iri) in related}):
            fit = Fit.DOUBTFUL
        return Typing(chosen, fit)

    def _clashes(self, iri: str, others: set[str]) -> bool:
        """Whether the thing is known only by classes that are neither above nor below this one."""
        above = self._ontology.ancestors
        return bool(others) and not any(iri in above(other) or other in above(iri) for other in others)

    def _fit_by_kind(self, name: str, iri: str) -> Fit:
        wanted, said = self._slots.kind_of_class(iri), self._said_kind(name)
        if wanted is None or said is wanted:
            return Fit.PLAUSIBLE
        if said is Kind.PERSON or (said is None and self._kinds.is_personal(name)):
            # Ships, films and towns are named after people; companies seldom go by a bare full name.
            named_after = {Kind.PERSON: Fit.PLAUSIBLE, Kind.ORGANISATION: Fit.WRONG}
            return Fit.WRONG if said else named_after.get(wanted, Fit.DOUBTFUL)
        if said and wanted is Kind.PERSON:
            return Fit.WRONG
        return Fit.DOUBTFUL if wanted is Kind.PERSON and self._share(name, iri) < 0.1 else Fit.PLAUSIBLE

    def _said_kind(self, name: str) -> Kind | None:
        nouns = [description.words[-1] for description in self._discourse.descriptions.get(name, ())]
        said = next(filter(None, map(kind_of_noun, nouns)), None)
        if said or " " not in name or self._kinds.is_personal(name):
            return said
        head = kind_of_noun(head_word(name))
        return head if head in (Kind.ORGANISATION, Kind.PLACE) else None

    def _share(self, name: str, iri: str) -> float:
        kind = self._slots.kind_of_class(iri)
        if kind and kind is self._said_kind(name):
            return 1.0
        shares = self._kinds.of_name(name)
        return shares[kind] if kind in shares and kind is not Kind.OTHER else shares[Kind.OTHER] * 0.5

    def _narrowest(self, classes: set[str]) -> str | None:
        return min(self._ontology.most_specific(classes), default=None)

    def _classes_called(self, words: Sequence[str]) -> list[str]:
        """In each vocabulary, the class named by the most of the last words."""
        found: dict[str, str] = {}
        for start in range(max(len(words) - _LONGEST_CLASS_NAME, 0), len(words)):
            phrase = " ".join([*words[start:-1], singular(words[-1])])
            for term in self._ontology.classes_named(phrase):
                if not term.deprecated and not value_shape(phrase):
                    found.setdefault(namespace(term.iri), term.iri)
        return list(found.values())
