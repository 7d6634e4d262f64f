"""What an ontology lacks for a sighting, and which of those lacks recur."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from factloom.facts.readings import Refusal, classes, properties
from factloom.names import words
from factloom.namespaces import XSD, local_name
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Property
from factloom.pipeline.suggesting.sightings import Sighting
from factloom.values.data_range import DataRange

DECIMAL, INTEGER = XSD + "decimal", XSD + "integer"


class Need(NamedTuple):
    kind: Literal["class", "property", "domain", "range"]
    term: str
    """The words of a new term, or the IRI of the property to widen."""
    wanted: str = ""
    """What it must take too: the words of a new class, or the IRI of a class or datatype."""


class Needs:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._known: dict[Sighting, list[Need]] = {}
        self._classes: dict[str | None, str | None] = {}

    def of(self, sighting: Sighting) -> list[Need]:
        if (key := sighting._replace(quote="")) not in self._known:
            self._known[key] = list(dict.fromkeys(self._find(sighting)))
        return self._known[key]

    def recurring(self, sightings: Sequence[Sighting], least: int) -> list[Sighting]:
        """A rare class comes along with a need that recurs. A rare property does not."""
        counts = Counter(need for sighting in sightings for need in self.of(sighting))
        return [
            sighting
            for sighting in sightings
            if any(counts[need] >= least for need in self.of(sighting))
            and all(counts[need] >= least for need in self.of(sighting) if need.kind == "property")
        ]

    def class_of(self, name: str | None) -> str | None:
        """The IRI of a known class, or the words of a new one. None for no class in particular."""
        if name not in self._classes:
            try:
                self._classes[name] = next(iter(classes(self.ontology, name)[0]), None)
            except Refusal:
                self._classes[name] = words_of(name or "") or None
        return self._classes[name]

    def _find(self, sighting: Sighting) -> list[Need]:
        subject, object = self.class_of(sighting.subject_type), self.class_of(sighting.object_type)
        choices = [[Need("property", words_of(sighting.predicate))]] if sighting.predicate else [[]]
        with suppress(Refusal):
            terms = properties(self.ontology, sighting.predicate or "")
            choices = [self._widenings(term, subject, object, sighting.datatype) for term in terms]
            object = object if terms[0].takes_entities else None
        new = [Need("class", name) for name in (subject, object) if name and name not in self.ontology.classes]
        return new + min(choices, key=len)

    def _widenings(self, term: Property, subject: str | None, object: str | None, datatype: str) -> list[Need]:
        needs = []
        if subject and not self.ontology.meets([subject], term.domain):
            needs.append(Need("domain", term.iri, subject))
        if object and term.takes_entities and not self.ontology.meets([object], term.range):
            needs.append(Need("range", term.iri, object))
        # Other misfits, such as words for a number, are more likely the extractor's fault than the ontology's.
        if datatype == DECIMAL and term.values == (DataRange(datatype=INTEGER),):
            needs.append(Need("range", term.iri, DECIMAL))
        return needs


def words_of(name: str) -> str:
    """The name may be an IRI, or have a prefix."""
    spelt = name if " " in name or ":" not in name else local_name(name)
    return words(spelt.encode(errors="replace").decode())
