"""Reading and writing RDF. The syntax is told from the content, and nothing is ever downloaded."""

import io
import json
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import PurePath
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

import pyoxigraph
from pyoxigraph import Quad, RdfFormat, Triple

from factloom.decoding import unicode_text
from factloom.errors import Error, did_you_mean
from factloom.ontology.files.nesting import JSON_BRACKETS, PARENTHESES, TRIPLE_QUOTES, refuse_depth, text_depth
from factloom.ontology.files.owl_syntaxes import OWL_PREFIXES, OwlSyntax, owl_to_rdfxml
from factloom.ontology.files.tidying import fit_for_xml, label_blank_nodes, mend_triple, valid_prefixes

RDF_SUFFIXES = frozenset(
    {".ttl", ".turtle", ".n3", ".nt", ".nq", ".trig", ".rdf", ".rdfs", ".jsonld", ".owl", ".owx", ".ofn", ".obo"}
)
MAX_TERM_MB = 16
RELATIVE_BASE = "urn:factloom:file:/"
"""With the file's name, the base of its relative IRIs."""

RDF_FORMATS = {
    **dict.fromkeys(("turtle", "ttl"), RdfFormat.TURTLE),
    **dict.fromkeys(("rdfxml", "rdf", "xml", "owl"), RdfFormat.RDF_XML),
    **dict.fromkeys(("ntriples", "nt"), RdfFormat.N_TRIPLES),
    **dict.fromkeys(("nquads", "nq"), RdfFormat.N_QUADS),
    "jsonld": RdfFormat.JSON_LD,
    "trig": RdfFormat.TRIG,
}

_HEAD_BYTES = 65536
_COMMENTS = r"(?:\s|[#!][^\n]*+)*+"
_XML = re.compile(r"\s*+<(?:[?!]|[\w:.-]++\s++[\w:.-]++\s*+=)")
_JSON = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+\{)')
_JSON_LD_KEYWORD = re.compile(r'"@(?:context|id|graph|type)"\s*+:')
_OWL_SYNTAXES: dict[OwlSyntax, re.Pattern[str]] = {
    "ofn": re.compile(_COMMENTS + r"(?:Prefix|Ontology)\s*\("),
    "obo": re.compile(_COMMENTS + r"(?:format-version:|ontology:\s|\[Term\])"),
}
_PARSER_POSITION = re.compile(r"^Parser error [^:]*: ")


class Parsed(NamedTuple):
    triples: list[Triple]
    prefixes: dict[str, str]


def parse_rdf(data: bytes, name: str) -> Parsed:
    """The triples of all graphs, and the prefixes. Blank nodes are labelled by the content, so never shared."""
    try:
        triples, prefixes = _parse_any(data, name)
    except MemoryError as error:
        if "buffer" not in str(error):  # This is how the parsers say that their buffer is full.
            raise
        raise term_too_long(name) from error
    return Parsed(triples, valid_prefixes(prefixes))


def term_too_long(name: str) -> Error:
    return Error(f"{name} holds a text or an IRI of over {MAX_TERM_MB} MB. Shorten it.")


def _parse_any(data: bytes, name: str) -> Parsed:
    head = data[:_HEAD_BYTES].decode(json.detect_encoding(data), errors="ignore")
    if head.lstrip().lower().startswith(("<!doctype html", "<html")):
        raise Error(f"{name} is a web page, not RDF. Download the raw file.")
    if _XML.match(head):
        return _parse_xml(data, name)
    try:
        text = unicode_text(data)
    except Error as error:
        raise Error(f"{name}: {error}") from None
    if _JSON.match(head):
        return _parse_json(text, name)
    for syntax, start in _OWL_SYNTAXES.items():
        if start.match(head):
            return _parse_owl_text(text, syntax, name)
    if "<<" in text:
        refuse_depth(text_depth(text, TRIPLE_QUOTES), name)
    # TriG takes in Turtle and N-Triples.
    if name.lower().endswith((".nq", ".nt")):
        return _parse_text(text, name, RdfFormat.N_QUADS, RdfFormat.TRIG)
    return _parse_text(text, name, RdfFormat.TRIG, RdfFormat.N_QUADS)


def serialize(statements: Iterable[Triple | Quad], format: str, prefixes: Mapping[str, str], output: BinaryIO) -> None:
    """Write the statements as they come. A format without named graphs gets the triples of all graphs."""
    chosen = RDF_FORMATS.get(format_key(format))
    if chosen is None:
        known = "turtle, rdfxml, jsonld, ntriples, nquads or trig"
        raise Error(f"Unknown RDF format {format!r}.{did_you_mean(format, RDF_FORMATS)} Choose {known}.")
    writable: Iterable[Any] = statements
    if not chosen.supports_datasets:
        writable = (statement.triple if isinstance(statement, Quad) else statement for statement in statements)
    if chosen == RdfFormat.RDF_XML:
        writable = map(fit_for_xml, writable)
    try:
        pyoxigraph.serialize(writable, output, chosen, prefixes=valid_prefixes(prefixes))
    except OSError as error:
        if error.errno is not None:  # the output failed, not the format
            raise
        raise Error(f"This cannot be written as {chosen.name}: {error}. Export it as Turtle.") from error


def format_key(format: str) -> str:
    """One spelling for "RDF/XML", "json-ld", ".TTL" and their like."""
    return re.sub(r"[\W_]", "", format.lower())


def _parse_xml(data: bytes, name: str) -> Parsed:
    from factloom.ontology.files.xml_documents import XmlDocument

    document = XmlDocument(data, name)
    if document.is_owl_xml:
        refuse_depth(document.depth, name)
        return _parse_owl(document.content.decode(), "owx", name, document.line_at)
    try:
        return Parsed(_parse(document.content, name, RdfFormat.RDF_XML).triples, document.prefixes)
    except SyntaxError as error:
        line = document.line_at(_offset_of_fault(document.content, name))
        raise Error(f"{name}, line {line}: not valid RDF/XML: {error.msg}. Correct the file.") from error


def _parse_owl_text(text: str, syntax: OwlSyntax, name: str) -> Parsed:
    if syntax == "ofn":
        refuse_depth(text_depth(text, PARENTHESES), name)
        # OWL predeclares these prefixes, but the parser does not.
        text = "".join(f"Prefix({prefix}:=<{iri}>) " for prefix, iri in OWL_PREFIXES.items()) + text
    return _parse_owl(text, syntax, name, lambda offset: text.encode().count(b"\n", 0, offset) + 1)


def _parse_owl(text: str, syntax: OwlSyntax, name: str, line_at: Callable[[int], int]) -> Parsed:
    rdfxml, prefixes = owl_to_rdfxml(text, syntax, name, line_at)
    return Parsed(_parse_text(rdfxml, name, RdfFormat.RDF_XML).triples, prefixes)


def _parse_json(text: str, name: str) -> Parsed:
    if _JSON_LD_KEYWORD.search(text):
        refuse_depth(text_depth(text, JSON_BRACKETS), name)
        return _parse_text(text, name, RdfFormat.JSON_LD)
    from factloom.ontology.files.trustgraph import read_trustgraph

    triples, prefixes = read_trustgraph(text, name, _base(name))
    return Parsed(label_blank_nodes(triples, sha256(text.encode()).hexdigest()), prefixes)


def _parse_text(text: str, name: str, *formats: RdfFormat) -> Parsed:
    """Parse in the first format that fits. If none does, the fault is that of the one which read furthest."""
    content, faults = text.encode(), []
    for format in formats:
        try:
            return _parse(content, name, format)
        except SyntaxError as error:
            faults.append(error)
    fault = max(faults, key=lambda fault: fault.lineno or 0)
    if "remote context" in fault.msg:
        raise Error(f"{name} names a remote @context, and nothing is downloaded. Put the context in the file.")
    where = f"{name}, line {fault.lineno}" if fault.lineno else name
    raise Error(f"{where}: not valid RDF: {_PARSER_POSITION.sub('', fault.msg)[:200]}. Correct the file.")


def _parse(content: bytes, name: str, format: RdfFormat) -> Parsed:
    try:
        parser = pyoxigraph.parse(content, format, base_iri=_base(name))
        triples = [quad.triple for quad in parser]
    except SyntaxError as fault:
        # The fault may be only an IRI or a language tag that is spelled loosely.
        try:
            parser = pyoxigraph.parse(content, format, base_iri=_base(name), lenient=True)
            triples = [mend_triple(quad.triple) for quad in parser]
        except (SyntaxError, ValueError):
            raise fault from None
    return Parsed(label_blank_nodes(triples, sha256(content).hexdigest()), parser.prefixes)


def _base(name: str) -> str:
    return RELATIVE_BASE + quote(PurePath(name).name, errors="replace")


class _TagByTag(io.BytesIO):
    def read(self, size: int | None = -1) -> bytes:
        start = self.tell()
        block = super().read(min(size or 0, 256))
        tag = block[: block.find(b">") + 1] or block
        self.seek(start + len(tag))
        return tag


def _offset_of_fault(content: bytes, name: str) -> int:
    """The RDF/XML parser reports no positions, so see how much of the input it takes before it stops."""
    source = _TagByTag(content)
    with suppress(SyntaxError):
        for _ in pyoxigraph.parse(source, RdfFormat.RDF_XML, base_iri=_base(name)):
            pass
    return source.tell()
