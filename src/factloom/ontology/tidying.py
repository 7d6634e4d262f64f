"""Making freshly parsed triples valid and repeatable."""

import re
from typing import Any
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

_NOT_IN_IRI = re.compile(r"%(?![0-9A-Fa-f]{2})|[^\w%:/?#@!$&'()*+,;=.~-]")


def label_blank_nodes(triples: list[Triple], digest: str) -> list[Triple]:
    """Parsers label blank nodes at random. Number them in order instead, under the digest of their file."""
    labels: dict[BlankNode, BlankNode] = {}

    def labelled(term: Any) -> Any:
        if isinstance(term, Triple):
            return Triple(labelled(term.subject), term.predicate, labelled(term.object))
        if not isinstance(term, BlankNode):
            return term
        if term not in labels:
            labels[term] = BlankNode(f"b{digest[:16]}n{len(labels)}")
        return labels[term]

    return [
        labelled(triple)
        if isinstance(triple.subject, BlankNode) or isinstance(triple.object, (BlankNode, Triple))
        else triple
        for triple in triples
    ]


def mend_triple(triple: Triple) -> Triple:
    """The triple with valid IRIs and language tags. Raises ValueError where it is past mending."""
    return Triple(_mended(triple.subject), _mended(triple.predicate), _mended(triple.object))


def mend_iri(iri: str) -> NamedNode:
    """Percent-encode what an IRI may not hold, such as a space or a second "#"."""
    try:
        return NamedNode(iri)
    except ValueError:
        if "<" in iri or "\n" in iri:  # an IRI that was never closed has swallowed what follows it
            raise
    start, mark, fragment = _NOT_IN_IRI.sub(lambda match: quote(match[0]), iri.strip()).partition("#")
    return NamedNode(start + mark + fragment.replace("#", "%23"))


def text_literal(text: str, language: str | None) -> Literal:
    """A literal with its language tag, or without one if that is no tag at all."""
    try:
        return Literal(text, language=language.replace("_", "-") if language else None)
    except ValueError:
        return Literal(text)


def _mended(term: Any) -> Any:
    if isinstance(term, NamedNode):
        return mend_iri(term.value)
    if not isinstance(term, Literal):
        return mend_triple(term) if isinstance(term, Triple) else term
    if term.language is not None:
        return text_literal(term.value, term.language)
    return Literal(term.value, datatype=mend_iri(term.datatype.value))
