"""What terms are called, and the other things that annotations say of them."""

from typing import TypedDict

from pyoxigraph import Literal

from factloom.namespaces import FACTLOOM, OWL, RDF, local_name
from factloom.ontology.axioms.graph import Graph
from factloom.ontology.axioms.vocabulary import (
    DESCRIPTION_PROPERTIES,
    DOMAIN,
    DOMAIN_INCLUDES,
    LABEL_PROPERTIES,
    RANGE,
    RANGE_INCLUDES,
    SUBCLASS_OF,
    SUBPROPERTY_OF,
    SYNONYM_PROPERTIES,
    TYPE,
    namespace_of,
    schema_org,
)

_RESTRICTION_PARTS = [OWL + name for name in ("onProperty", "onClass", "someValuesFrom", "allValuesFrom")]
_USES = (TYPE, DOMAIN, RANGE, *DOMAIN_INCLUDES, *RANGE_INCLUDES, RDF + "first", *_RESTRICTION_PARTS)
# Ranks of a text's language: the one asked for, a variant of it, none, English, any other.
_ASKED, _VARIANT, _UNTAGGED, _ENGLISH, _OTHER = range(5)


class TermFields(TypedDict):
    iri: str
    label: str
    names: tuple[str, ...]
    description: str
    deprecated: bool
    borrowed: bool


class Naming:
    def __init__(self, graph: Graph, language: str) -> None:
        self._language = language.lower().replace("_", "-")
        self._labels = graph.literals_by_subject(*LABEL_PROPERTIES)
        self._synonyms = graph.literals_by_subject(*SYNONYM_PROPERTIES)
        self._descriptions = graph.literals_by_subject(*DESCRIPTION_PROPERTIES)
        self._questions = graph.literals_by_subject(FACTLOOM + "question")
        self._deprecated = _deprecated(graph)
        self._borrowed = _borrowed(graph)

    def fields(self, iri: str) -> TermFields:
        labels = self._labels.get(iri, [])
        names = self._texts(labels) or [local_name(iri) or iri]
        if all(self._rank(label) > _UNTAGGED for label in labels) and not any(map(str.isdigit, local_name(iri))):
            names.append(local_name(iri) or iri)  # it may be the only name that the reader knows
        descriptions = self._texts(self._descriptions.get(iri, []))
        return TermFields(
            iri=iri,
            label=names[0],
            names=tuple(dict.fromkeys(names + self._texts(self._synonyms.get(iri, [])))),
            description=descriptions[0] if descriptions else "",
            deprecated=iri in self._deprecated,
            borrowed=iri in self._borrowed,
        )

    def question(self, iri: str) -> str:
        return next(iter(self._texts(self._questions.get(iri, []))), "")

    def _texts(self, literals: list[Literal]) -> list[str]:
        """The texts in the preferred language first, and within a language in the order of their properties."""
        if not literals:
            return []
        ranked = sorted(literals, key=self._rank) if len(literals) > 1 else literals
        return list(filter(None, (" ".join(literal.value.split()) for literal in ranked)))

    def _rank(self, literal: Literal) -> int:
        if (tag := literal.language) is None:
            return _UNTAGGED
        if tag == self._language:
            return _ASKED
        language = tag.partition("-")[0]
        if language == self._language.partition("-")[0]:
            return _VARIANT
        return _ENGLISH if language == "en" else _OTHER


def _deprecated(graph: Graph) -> set[str]:
    flags = graph.literals_by_subject(OWL + "deprecated")
    flagged = {iri for iri in flags if any(flag.value in ("true", "1") for flag in flags[iri])}
    retired = graph.instances(OWL + "DeprecatedClass", OWL + "DeprecatedProperty")
    return flagged | retired | graph.subjects(*schema_org("supersededBy"))


def _borrowed(graph: Graph) -> set[str]:
    """The terms that others are aligned with and nothing else uses, from namespaces in which nothing is described."""
    described = graph.subjects(*graph.predicates() - {TYPE})
    aligned = graph.objects(SUBCLASS_OF, SUBPROPERTY_OF, OWL + "equivalentClass", OWL + "equivalentProperty")
    bare = {iri: namespace_of(iri) for iri in aligned - described - graph.objects(*_USES)}
    candidates = tuple(set(bare.values()))
    own = {namespace_of(iri) for iri in described if iri.startswith(candidates)}
    return {iri for iri, namespace in bare.items() if namespace not in own}
