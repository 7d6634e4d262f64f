"""Ontologies as one file, in the format that another tool wants."""

from collections.abc import Iterator, Sequence
from io import BytesIO

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, parse

from factloom.errors import Error, did_you_mean
from factloom.namespaces import OWL, PREFIXES, RDF, RDFS
from factloom.ontology.building import Builder
from factloom.ontology.owl_syntaxes import OwlSyntax, rdfxml_to_owl
from factloom.ontology.rdf import RDF_FORMATS, format_key, serialize
from factloom.ontology.reading import OntologyFile, merged_ntriples, merged_prefixes
from factloom.ontology.vocabulary import LABEL_PROPERTIES, TYPE, is_built_in

EXPORT_FORMATS = ("turtle", "rdfxml", "jsonld", "ntriples", "nquads", "trig", "owlxml", "functional", "trustgraph")
_OWL_FORMATS: dict[str, OwlSyntax] = {"owlxml": "owx", "owx": "owx", "functional": "ofn", "ofn": "ofn"}


def export_ontology(files: Sequence[OntologyFile], format: str) -> str:
    """`format` is one of EXPORT_FORMATS, or a file suffix."""
    key = format_key(format)
    prefixes = {prefix: PREFIXES[prefix] for prefix in ("rdf", "rdfs", "owl", "xsd")} | merged_prefixes(files)
    if key in RDF_FORMATS:
        return _as_rdf(_triples(files), key, prefixes)
    if key in _OWL_FORMATS:
        return rdfxml_to_owl(_as_rdf(_as_owl(files), "rdfxml", {}), _OWL_FORMATS[key], prefixes)
    if key in ("trustgraph", "json"):
        return _as_trustgraph(files)
    choices = ", ".join(EXPORT_FORMATS)
    raise Error(f"Unknown ontology format {format!r}.{did_you_mean(key, EXPORT_FORMATS)} Choose one of {choices}.")


def _as_rdf(triples: list[Triple], format: str, prefixes: dict[str, str]) -> str:
    output = BytesIO()
    serialize(triples, format, prefixes, output)
    return output.getvalue().decode()


def _triples(files: Sequence[OntologyFile]) -> list[Triple]:
    """All the triples but the imports that were found, since their content is here."""
    missing = {NamedNode(iri) for file in files for iri in file.missing_imports}
    imports = NamedNode(OWL + "imports")
    quads = parse(merged_ntriples(files), RdfFormat.N_TRIPLES)
    return [quad.triple for quad in quads if quad.predicate != imports or quad.object in missing]


def _as_owl(files: Sequence[OntologyFile]) -> list[Triple]:
    """The triples as OWL's own syntaxes need them: under one header, and with every term declared."""
    builder = Builder(files, "en")
    headers = builder.graph.instances(OWL + "Ontology")
    main = next((file.iri for file in files if file.iri), None)
    header = NamedNode(main) if main else BlankNode("ontology")
    loose = {NamedNode(RDFS + "Class"), NamedNode(RDF + "Property"), NamedNode(OWL + "Ontology")}
    triples = [Triple(header, NamedNode(TYPE), NamedNode(OWL + "Ontology"))]
    for triple in _triples(files):
        subject = triple.subject.value if isinstance(triple.subject, NamedNode) else str(triple.subject)
        if triple.predicate.value == OWL + "imports":
            triples.append(Triple(header, triple.predicate, triple.object))
        elif (subject == main or subject not in headers) and not (
            triple.predicate.value == TYPE and triple.object in loose
        ):
            triples.append(triple)
    declared = (Triple(NamedNode(iri), NamedNode(TYPE), NamedNode(kind)) for iri, kind in _declarations(builder))
    return list(dict.fromkeys([*triples, *declared]))


def _declarations(builder: Builder) -> Iterator[tuple[str, str]]:
    ontology, graph = builder.ontology(), builder.graph
    yield from ((iri, OWL + "Class") for iri in ontology.classes)
    yield from ((iri, OWL + "NamedIndividual") for iri in ontology.individuals)
    for iri, term in ontology.properties.items():
        yield iri, OWL + ("ObjectProperty" if term.takes_entities else "DatatypeProperty")
    for iri in sorted(graph.predicates().difference(ontology.properties)):
        if not is_built_in(iri):
            yield iri, OWL + "AnnotationProperty"


def _as_trustgraph(files: Sequence[OntologyFile]) -> str:
    from factloom.ontology.trustgraph import write_trustgraph

    builder = Builder(files, "en")
    ontology = builder.ontology()
    labels: dict[str, list[Literal]] = {
        iri: builder.graph.literals(iri, *LABEL_PROPERTIES) for iri in (*ontology.classes, *ontology.properties)
    }
    name = ", ".join(sorted(file.name for file in files))
    return write_trustgraph(ontology, name, files[0].iri if len(files) == 1 else None, labels)
