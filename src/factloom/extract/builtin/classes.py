"""What class a thing is of, by what the text calls it and what a property demands of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from factloom.extract.builtin.english import singular
from factloom.extract.builtin.kinds import Kind, Kinds, head_word, kind_of_noun
from factloom.extract.builtin.passages import Discourse
from factloom.extract.builtin.shapes import value_shape
from factloom.extract.builtin.slots import Side, Slot, Slots
from factloom.models.reader import Reader
from factloom.names import name_key
from factloom.ontology.axioms.vocabulary import namespace_of
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Individual

_LONGEST_CLASS_NAME = 4
_SYNONYMS = {"film": "movie", "movie": "film", "firm": "company", "harbour": "port", "medicine": "drug"}
_SYNONYMS |= {"novel": "book", "album": "music album", "band": "music group"}
_LIKELY, _UNLIKELY = 0.5, 0.1
_PERHAPS_PERSON, _SURELY_PERSON = 0.3, 0.9
# The reader's belief that a phrase is a kind of some class, plus the cosine of the two.
_MEMBER, _PERHAPS_MEMBER = 0.55, 0.4


class Fit(IntEnum):
    WRONG = 0
    DOUBTFUL = 1
    """Its name, or another fact, points to another class."""
    PLAUSIBLE = 2
    STATED = 3


class Typing(NamedTuple):
    iri: str | None
    fit: Fit


class Classifier:
    """Knows the things of one chunk.

    A focused ontology is about the documents that it is used on, so a thing may be of any class that nothing speaks
    against. A broad one has a property for nearly every verb, so there something must speak for the class.
    """

    def __init__(
        self, ontology: Ontology, slots: Slots, kinds: Kinds, discourse: Discourse, individuals: Sequence[Individual]
    ) -> None:
        self._ontology, self._slots, self._kinds, self._discourse = ontology, slots, kinds, discourse
        self._stated: dict[str, set[str]] = defaultdict(set)
        self._learnt: dict[str, set[str]] = defaultdict(set)
        self._memberships: dict[tuple[str, str], float] = {}
        self._looks_human: dict[str, bool] = {}
        for individual in individuals:
            for name in (individual.label, *individual.names):
                self._stated[name_key(name)] |= individual.types
        for name, typing, _ in self.statements():
            if typing.iri and typing.fit is Fit.STATED:
                self._stated[name_key(name)].add(typing.iri)

    def statements(self) -> Iterator[tuple[str, Typing, str]]:
        """A name, its class, and the sentence that says so."""
        for name, descriptions in self._discourse.descriptions.items():
            for description in descriptions:
                noun = description.words[-1]
                called = self._classes_called(description.words)
                is_role = noun.endswith(("er", "or", "ist", "ian")) and self._kinds.is_personal(name)
                kind = kind_of_noun(noun) or (Kind.PERSON if is_role else None)
                for iri in self._slots.classes_of_kind(kind):
                    if namespace_of(iri) not in map(namespace_of, called) and self._agrees(name, kind):
                        yield name, Typing(iri, Fit.STATED), description.sentence
                for iri in called:
                    # A broad ontology's Series or Role is seldom what a text means by that word.
                    sure = not self._slots.is_broad(namespace_of(iri)) or self._is_concrete(name, iri)
                    yield name, Typing(iri, Fit.STATED if sure else Fit.DOUBTFUL), description.sentence

    def is_broad(self, vocabulary: str) -> bool:
        return self._slots.is_broad(vocabulary)

    def is_described(self, name: str) -> bool:
        return name in self._discourse.descriptions

    def learn(self, name: str, iri: str | None) -> None:
        """Notes the class that a sure fact gave a thing."""
        if iri:
            self._learnt[name_key(name)].add(iri)

    def ask_about_phrases(self, phrases: Iterable[tuple[str, Side]], reader: Reader) -> None:
        """Finds out whether each everyday phrase can name a member, as "aspirin" can a drug and "version" cannot."""
        pairs = sorted({(text.lower(), self._slots.class_noun(iri)) for text, side in phrases for iri in side.classes})
        beliefs = reader.choose([f"Is {text} a kind of {noun}?" for text, noun in pairs], ("yes", "no"))
        for pair, (belief, _) in zip(pairs, beliefs, strict=True):
            self._memberships[pair] = belief + self._kinds.nearness(*pair)

    def ask_about_names(self, names: Iterable[str], reader: Reader) -> None:
        """Gets a second opinion on the names that may be people's."""
        unsure = sorted(
            {name for name in names if " " in name and self._kinds.of_name(name)[Kind.PERSON] > _PERHAPS_PERSON}
        )
        options = ("person", "organization", "place", "other")
        beliefs = reader.choose([f"Is {name} a person, organization, place or other?" for name in unsure], options)
        for name, (person, body, *_) in zip(unsure, beliefs, strict=True):
            is_person = person > (_LIKELY if self._kinds.is_personal(name) else _SURELY_PERSON)
            if is_person or body > _LIKELY:
                self._looks_human[name] = is_person

    def classify(self, name: str, side: Side, slot: Slot, is_name: bool, is_entry: bool) -> Typing:
        """The class that a thing would have at this side of a property, and how well that suits it."""
        # What another ontology calls the thing has no bearing on this one's properties.
        related = {slot.vocabulary, *map(namespace_of, side.classes)}
        stated = self._stated.get(name_key(name), set())
        broad = self.is_broad(slot.vocabulary)
        if not side.classes:
            iri = self._narrowest(iri for iri in stated if namespace_of(iri) in related)
            if is_name or iri:
                return Typing(iri, Fit.PLAUSIBLE)
            return Typing(None, Fit.WRONG if broad else Fit.DOUBTFUL)
        if iri := self._narrowest(stated, side):
            return Typing(iri, Fit.STATED)
        options = [iri for iri in side.classes if self._ontology.meets([iri], side.requirement)] or side.classes
        fits = {
            iri: self._name_fit(name, iri, broad) if is_name else self._phrase_fit(name, iri, broad) for iri in options
        }
        chosen = max(options, key=lambda iri: (fits[iri], self._share(name, iri), -len(self._ontology.ancestors(iri))))
        fit, learnt = fits[chosen], self._learnt.get(name_key(name), set())
        in_name = self._classes_called(name.lower().split(" of ")[0].split()) if " " in name else []
        in_name = [iri for iri in in_name if not broad or (is_name and self._is_concrete(name, iri))]
        if narrower := self._narrowest([*learnt, *in_name], side):
            chosen = narrower
            if is_name:
                fit = max(fit, Fit.PLAUSIBLE)
        if fit is Fit.WRONG and broad and is_name and not stated:
            trusted = [iri for iri in options if is_entry or (slot.is_everyday and self._is_general(iri))]
            return self._by_relation(name, trusted)
        others = {iri for iri in stated or learnt if namespace_of(iri) in related}
        if others and not any(self._can_be_both(chosen, other) for other in others):
            fit = min(fit, Fit.DOUBTFUL)
        # Where a property demands two classes at once, neither alone will do, and the gate supplies both.
        return Typing(chosen if self._ontology.meets([chosen], side.requirement) else None, fit)

    def unless_everyday(self, name: str, typing: Typing) -> Typing:
        """For a word that opens a sentence: "Tern" may well be a name, but "Revenue" is not."""
        if typing.fit is Fit.PLAUSIBLE and " " not in name and self._kinds.is_abstract(name.lower()):
            return typing._replace(fit=Fit.PLAUSIBLE if self.is_described(name) else Fit.WRONG)
        return typing

    def _can_be_both(self, one: str, other: str) -> bool:
        """A pilot can be an author too, but a ferry is seldom a tug."""
        above, kind_of = self._ontology.ancestors, self._slots.kind_of_class
        return one in above(other) or other in above(one) or kind_of(one) is kind_of(other) is Kind.PERSON

    def _by_relation(self, name: str, options: Sequence[str]) -> Typing:
        """An everyday relation speaks for the class, as "founded by" does. So does a label such as "ISBN:"."""
        said, kind_of = self._said_kind(name), self._slots.kind_of_class
        possible = [
            iri for iri in options if (kind_of(iri) is said if said else self._kinds.may_be(name, kind_of(iri)))
        ]
        by_default = len(options) > 1 and " " in name and all(self._share(name, iri) < _LIKELY for iri in possible)
        # With no class, the gate holds the fact unless another fact gives one.
        return Typing(
            possible[0] if len(possible) == 1 and not by_default else None, Fit.PLAUSIBLE if possible else Fit.WRONG
        )

    def _is_general(self, iri: str) -> bool:
        """As Product and Event are, which have only Thing above them."""
        is_concrete = kind_of_noun(head_word(self._slots.class_noun(iri))) is not None
        return (
            is_concrete and sum(namespace_of(each) == namespace_of(iri) for each in self._ontology.ancestors(iri)) <= 2
        )

    def _is_concrete(self, name: str, iri: str) -> bool:
        """Whether the class is named by an everyday noun of a kind that suits the name."""
        kind = self._slots.kind_of_class(iri)
        return kind is kind_of_noun(head_word(self._slots.class_noun(iri))) and self._agrees(name, kind)

    def _agrees(self, name: str, kind: Kind | None) -> bool:
        if kind is Kind.PERSON:
            return self._kinds.of_name(name)[kind] > _UNLIKELY
        return kind is not None and (kind is Kind.WORK or not self._kinds.is_personal(name))

    def _name_fit(self, name: str, iri: str, broad: bool) -> Fit:
        wanted, said = self._slots.kind_of_class(iri), self._said_kind(name)
        if broad:
            if len(self._ontology.ancestors(iri)) == 1 and self._slots.class_noun(iri) == "thing":
                return Fit.PLAUSIBLE
            if iri not in self._slots.classes_of_kind(wanted) or self._share(name, iri) < _LIKELY:
                return Fit.WRONG
        if wanted is None or said is wanted:
            return Fit.PLAUSIBLE
        if wanted is Kind.ORGANISATION and name in self._looks_human and not self.is_described(name):
            return Fit.WRONG if self._looks_human[name] else Fit.PLAUSIBLE
        if said is Kind.PERSON:
            # Ships, films and towns are named after people.
            return Fit.DOUBTFUL if self._kinds.is_personal(name) else Fit.WRONG
        if wanted is Kind.PERSON:
            # Park and Lake are surnames too.
            if said and (said is not Kind.PLACE or self.is_described(name)):
                return Fit.WRONG
            return Fit.DOUBTFUL if said or (" " in name and self._share(name, iri) < _UNLIKELY) else Fit.PLAUSIBLE
        # A university is an organisation and a place at once, but neither is likely to be a ship or a book.
        bodies = (Kind.ORGANISATION, Kind.PLACE)
        return Fit.DOUBTFUL if said in bodies and wanted not in bodies else Fit.PLAUSIBLE

    def _phrase_fit(self, phrase: str, iri: str, broad: bool) -> Fit:
        # "The drug" is no drug, and nor is "antibiotics" if the ontology has them as a class.
        classes = self._classes_called([phrase.lower()])
        if broad or iri in classes or (classes and singular(phrase.lower()) != phrase.lower()):
            return Fit.WRONG
        belief = self._memberships.get((phrase.lower(), self._slots.class_noun(iri)), _MEMBER)
        if belief >= _MEMBER:
            return Fit.PLAUSIBLE
        return Fit.DOUBTFUL if belief >= _PERHAPS_MEMBER else Fit.WRONG

    def _said_kind(self, name: str) -> Kind | None:
        nouns = [description.words[-1] for description in self._discourse.descriptions.get(name, ())]
        return self._kinds.evident(name, nouns)

    def _share(self, name: str, iri: str) -> float:
        """How likely the name is to be of the class's kind."""
        kind, said = self._slots.kind_of_class(iri), self._said_kind(name)
        if said:
            return float(kind is said)
        bodily = kind in (Kind.PERSON, Kind.ORGANISATION, Kind.PLACE)
        return self._kinds.share(name, [kind or Kind.OTHER]) * (1 if bodily else _LIKELY)

    def _narrowest(self, classes: Iterable[str], side: Side | None = None) -> str | None:
        fitting = [iri for iri in classes if side is None or self._ontology.meets([iri], side.requirement)]
        return min(self._ontology.most_specific(fitting), default=None)

    def _classes_called(self, words: Sequence[str]) -> list[str]:
        """In each vocabulary, the class named by the most of the last words."""
        found: dict[str, str] = {}
        named = self._ontology.classes_named
        for start in range(max(len(words) - _LONGEST_CLASS_NAME, 0), len(words)):
            phrase = " ".join([*words[start:-1], singular(words[-1])])
            for term in named(phrase) or named(_SYNONYMS.get(phrase, phrase)):
                if term.is_offered and not value_shape(phrase) and not self._slots.is_outside(term.iri):
                    found.setdefault(namespace_of(term.iri), term.iri)
        return list(found.values())
