"""A property as the extractor sees it: how to ask for it, and what can fill it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import regex

from factloom.extract.builtin.english import is_known, root
from factloom.extract.builtin.kinds import Kind, Kinds, head_word
from factloom.extract.builtin.questions import Form, Wording, content_words, everyday_wordings, word_label
from factloom.extract.builtin.shapes import THINGS, Shape, value_shape
from factloom.facts.evidence.relations import phrases_by_label
from factloom.facts.evidence.tokens import word_set
from factloom.names import words
from factloom.namespaces import XSD, local_name
from factloom.ontology.axioms.vocabulary import namespace_of
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Class, Property, Requirement, Term

_MOST_FOCUSED_PROPERTIES = 150
_WHOLE_KINDS = {
    Kind.PERSON: ("person", "human"),
    Kind.ORGANISATION: ("organization", "organisation"),
    Kind.PLACE: ("place",),
    Kind.WORK: ("creative work",),
    Kind.EVENT: ("event",),
}
_UNIT = regex.compile(r"(?: in)? (?:k?g|[kcm]?m|eur|usd)$")
_EMPTY_WORDS = word_set("number date year total value")


@dataclass(frozen=True)
class Side:
    """A property's domain or range."""

    requirement: Requirement
    classes: tuple[str, ...]
    """Those that it names, but for any that stand for values."""
    noun: str
    """What to call a member in a question; empty if anything will do."""
    kinds: frozenset[Kind | None]
    """Of the classes that it allows. None is a class of unknown kind."""

    @property
    def needs_name(self) -> bool:
        return self.kinds.isdisjoint({Kind.OTHER, None})


@dataclass(frozen=True, eq=False)
class Slot:
    term: Property
    wordings: tuple[Wording, ...]
    """Of its label, then of its English synonyms and the everyday ways to say the same."""
    shapes: frozenset[Shape]
    domain: Side
    range: Side

    @cached_property
    def vocabulary(self) -> str:
        """Properties compete only with those of their own namespace, so one ontology never crowds out another."""
        return namespace_of(self.term.iri)

    @cached_property
    def cues(self) -> list[list[str]]:
        """Each is a set of words that a sentence with this property might have."""
        asked = [word for word in content_words(words(self.term.question).rstrip("?")) if word.isalpha()]
        return [cue_words(wording) for wording in self.wordings] + ([asked] if asked else [])

    @cached_property
    def is_everyday(self) -> bool:
        return self.wordings[-1].borrowed

    @cached_property
    def takes_things(self) -> bool:
        return Shape.NAME in self.shapes and self.term.takes_entities

    @cached_property
    def takes_only_links(self) -> bool:
        return {values.datatype for values in self.term.values} == {XSD + "anyURI"}

    @cached_property
    def takes_times(self) -> bool:
        return not self.shapes.isdisjoint({Shape.DATE, Shape.YEAR}) and not self.takes_things

    @cached_property
    def value_class(self) -> str | None:
        return min({iri for group in self.term.range for iri in group} - set(self.range.classes), default=None)

    def ask_object(self, subject: str) -> str:
        """`subject` is the name that the passage is about, for a question of the ontology's own to use."""
        if self.term.question:
            return self.term.question.replace("{subject}", subject)
        if self.takes_times:
            wanted = "when"
        elif self.range.kinds == {Kind.PERSON}:
            wanted = "who"
        else:
            wanted = self.range.noun if self.takes_things and self.range.noun else "what"
        return self.wordings[0].ask_object(f"the {self.domain.noun}" if self.domain.noun else "it", wanted)


def cue_words(wording: Wording) -> list[str]:
    """The words that a sentence would use: "employees" for "number of employees"."""
    content = content_words(wording.phrase) or list(wording.words)
    if wording.form is not Form.NOUN:
        return content
    return [word for word in content if word not in _EMPTY_WORDS] or content


def cue_roots(wording: Wording) -> list[str]:
    return [root(word) for word in cue_words(wording)]


def english_names(term: Term) -> list[str]:
    """Its label and synonyms, without those in other languages if it has any in English."""
    names = list(dict.fromkeys(words(name) for name in (term.label, *term.names)))
    return [name for name in names if all(map(is_known, name.split()))] or names[:1]


class Slots:
    def __init__(self, ontology: Ontology, kinds: Kinds) -> None:
        self._ontology, self._kinds = ontology, kinds
        self._class_kinds: dict[str, Kind | None] = {}

    @cached_property
    def all(self) -> list[Slot]:
        return [slot for slot in map(self._slot, self._offered) if slot.shapes]

    @cached_property
    def has_focused(self) -> bool:
        return not all(self.is_broad(namespace_of(term.iri)) for term in self._offered)

    @cached_property
    def phrases(self) -> frozenset[str]:
        return frozenset(wording.phrase for slot in self.all for wording in slot.wordings)

    def is_broad(self, vocabulary: str) -> bool:
        return self._sizes[vocabulary] > _MOST_FOCUSED_PROPERTIES

    def is_outside(self, iri: str) -> bool:
        """Whether a term is known only because one of another namespace is mapped to it."""
        return iri in self._outside

    def classes_of_kind(self, kind: Kind | None) -> list[str]:
        """Those that hold all things of this kind, as Place does and Airport does not."""
        nouns = _WHOLE_KINDS.get(kind, ()) if kind else ()
        found = (term.iri for noun in nouns for term in self._ontology.classes_named(noun))
        return [iri for iri in found if not self.is_outside(iri)]

    @cached_property
    def _offered(self) -> list[Property]:
        terms = sorted(self._ontology.properties.values(), key=lambda term: term.iri)
        return [term for term in terms if term.is_offered and not self.is_outside(term.iri)]

    @cached_property
    def _sizes(self) -> Counter[str]:
        return Counter(map(namespace_of, self._ontology.properties))

    @cached_property
    def _outside(self) -> set[str]:
        terms: dict[str, Class | Property] = {**self._ontology.classes, **self._ontology.properties}
        used = {
            iri for term in self._ontology.properties.values() for group in term.domain + term.range for iri in group
        }
        mapped = {
            iri
            for term in terms.values()
            for iri in term.parents | term.equivalents
            if namespace_of(iri) != namespace_of(term.iri)
            and self._sizes[namespace_of(iri)] < self._sizes[namespace_of(term.iri)]
        }
        bare = (terms[iri] for iri in mapped - used)
        return {term.iri for term in bare if not term.description and not (isinstance(term, Property) and term.domain)}

    def kind_of_class(self, iri: str) -> Kind | None:
        if iri not in self._class_kinds:
            lineage = sorted(self._ontology.ancestors(iri), key=lambda at: (len(self._ontology.ancestors(at)), at))
            self._class_kinds[iri] = self._kinds.of_class(map(self.class_noun, lineage))
        return self._class_kinds[iri]

    def class_noun(self, iri: str) -> str:
        term = self._ontology.classes.get(iri)
        return english_names(term)[0] if term else words(local_name(iri))

    def _slot(self, term: Property) -> Slot:
        shapes, domain, wanted = self._shapes(term), self._side(term.domain), self._side(term.range)
        takes_text = any(values.datatype == XSD + "string" for values in term.values)
        if wanted.classes and takes_text and wanted.kinds.isdisjoint({Kind.PERSON, Kind.ORGANISATION, Kind.PLACE}):
            # Where a job title may be text or a Defined Term, a text gives the former.
            shapes = shapes - THINGS or shapes
        if wanted.needs_name:
            shapes -= {Shape.PHRASE}
        takes_values = Shape.NAME not in shapes
        names = english_names(term)
        # A recipe's "recipe ingredient" is its ingredient, and "weight kg" its weight.
        shorter = [_UNIT.sub("", name).removeprefix(f"{domain.noun} ") for name in names]
        broad = self.is_broad(namespace_of(term.iri))
        names += [name for name in shorter if not broad or name in phrases_by_label(False)]
        wordings = [word_label(name, wanted.noun, takes_values) for name in dict.fromkeys(names)]
        everyday = next(filter(None, (everyday_wordings(label, wanted.noun, broad) for label in wordings)), [])
        return Slot(term, (*wordings, *everyday), shapes, domain, wanted)

    def _side(self, requirement: Requirement) -> Side:
        classes = sorted(iri for group in requirement for iri in group if not self._as_value(iri))
        nouns = {self.class_noun(iri) for iri in classes}
        noun = min(nouns) if len(nouns) == 1 and nouns != {"thing"} else ""
        return Side(requirement, tuple(classes), noun, frozenset(map(self.kind_of_class, classes)) or frozenset({None}))

    def _as_value(self, iri: str) -> Shape | None:
        shapes = (value_shape(self.class_noun(at)) for at in sorted(self._ontology.ancestors(iri)))
        return next(filter(None, shapes), None)

    def _shapes(self, term: Property) -> frozenset[Shape]:
        """The forms that its objects can take. A truth value has none, since no span of the text gives it."""
        declared = [value_shape(local_name(values.datatype)) for values in term.values]
        classes = [self._as_value(iri) for group in term.range for iri in group]
        shapes = {shape for shape in declared + classes if shape}
        if term.takes_entities and (not classes or None in classes):
            shapes |= THINGS
        label = words(term.label)
        implied = value_shape(head_word(label))
        if not term.range and shapes <= {Shape.TEXT, *THINGS} and shapes and implied not in (None, Shape.TEXT):
            # With no range to go by, "launch date" still takes dates. A "phone number" may well be text.
            return frozenset(filter(None, {implied} | (shapes & {Shape.TEXT} if implied is Shape.NUMBER else set())))
        if implied is Shape.YEAR and shapes == {Shape.NUMBER}:
            return frozenset({Shape.YEAR})
        if Shape.NUMBER in classes and label.endswith("number"):
            shapes.add(Shape.TEXT)
        return frozenset(shapes)
