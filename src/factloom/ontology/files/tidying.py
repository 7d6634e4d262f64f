"""Making triples and prefixes valid and repeatable."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from factloom.errors import Error

_PREFIX = re.compile(r"(?:[^\W\d_][\w.-]*+(?<!\.))?")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_REVERSED_XML_NAME = re.compile(r"[\d.-]*+[^\W\d]")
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


def valid_prefixes(prefixes: Mapping[str, str]) -> dict[str, str]:
    """Those that Turtle, SPARQL and XML all allow."""
    valid = {}
    for prefix, iri in prefixes.items():
        if _PREFIX.fullmatch(prefix) and prefix not in ("xml", "xmlns"):
            with suppress(ValueError):
                valid[prefix] = mend_iri(iri).value
    return valid


def fit_for_xml(triple: Triple) -> Triple:
    """XML has no way to write control characters, so they become spaces."""
    if not _REVERSED_XML_NAME.match(triple.predicate.value[::-1]):
        raise Error(f"RDF/XML cannot hold the property {triple.predicate}, which ends in no name. Export as Turtle.")
    target = triple.object
    if not isinstance(target, Literal) or not _NOT_IN_XML.search(target.value):
        return triple
    text = _NOT_IN_XML.sub(" ", target.value)
    plain = Literal(text, language=target.language) if target.language else Literal(text, datatype=target.datatype)
    return Triple(triple.subject, triple.predicate, plain)


def _mended(term: Any) -> Any:
    if isinstance(term, NamedNode):
        return mend_iri(term.value)
    if not isinstance(term, Literal):
        return mend_triple(term) if isinstance(term, Triple) else term
    if term.language is not None:
        return text_literal(term.value, term.language)
    return Literal(term.value, datatype=mend_iri(term.datatype.value))
