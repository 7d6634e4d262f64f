"""Ontologies as one file, in the format that another tool wants."""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import combinations

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, parse

from factloom.errors import Error, did_you_mean
from factloom.namespaces import OWL, RDF, RDFS, XSD
from factloom.ontology.axioms.building import Builder, build_ontology
from factloom.ontology.axioms.graph import Graph, is_named
from factloom.ontology.axioms.vocabulary import LABEL_PROPERTIES, TYPE, is_built_in
from factloom.ontology.files.owl_syntaxes import OWL_PREFIXES, OwlSyntax, rdfxml_to_owl
from factloom.ontology.files.rdf import RDF_FORMATS, format_key, parse_rdf, serialize
from factloom.ontology.files.reading import OntologyFile, as_ntriples, merged_ntriples, merged_prefixes
from factloom.ontology.hierarchy import Ontology

EXPORT_FORMATS = ("turtle", "rdfxml", "jsonld", "ntriples", "nquads", "trig", "owlxml", "functional", "trustgraph")
_OWL_FORMATS: dict[str, OwlSyntax] = {"owlxml": "owx", "owx": "owx", "functional": "ofn", "ofn": "ofn"}
_EQUATING = {OWL + "equivalentClass", OWL + "equivalentProperty", OWL + "inverseOf", RDFS + "subPropertyOf"}
_COUNT = NamedNode(XSD + "nonNegativeInteger")
_REDECLARED = {
    NamedNode(iri)
    for iri in (RDFS + "Class", RDF + "Property", OWL + "Ontology", OWL + "ObjectProperty", OWL + "DatatypeProperty")
}


def export_ontology(files: Sequence[OntologyFile], format: str) -> str:
    """The ontologies as one text. `format` is one of EXPORT_FORMATS, or a file suffix."""
    key = format_key(format)
    prefixes = OWL_PREFIXES | merged_prefixes(files)
    if key in RDF_FORMATS:
        return _as_rdf(_triples(files), key, prefixes)
    if key in _OWL_FORMATS:
        return _as_owl(files, _OWL_FORMATS[key], prefixes)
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


def _as_owl(files: Sequence[OntologyFile], syntax: OwlSyntax, prefixes: dict[str, str]) -> str:
    """These syntaxes hold only well-formed OWL 2. A closing comment names the terms that lose something by that."""
    builder = Builder(files, "en")
    ontology = builder.ontology()
    main = min((file.iri for file in files if file.iri), default=None)
    triples = [*_under_one_header(_triples(files), builder.graph, main), *_spelled_out(ontology, builder.graph)]
    kept = [triple for triple in dict.fromkeys(triples) if not _mixes_kinds(triple, ontology)]
    text = rdfxml_to_owl(_as_rdf(kept, "rdfxml", {}), syntax, prefixes)
    written = as_ntriples(parse_rdf(text.encode(), "the export").triples)
    lost = _axioms(ontology) - _axioms(build_ontology([OntologyFile("export", main, written, {})]))
    if not lost:
        return text
    concerned = " ".join(sorted({iri for iri, _ in lost}))
    note = f"Some axioms could not be written; Turtle keeps them all. They concern: {concerned}"
    return f"{text}\n<!-- {note.replace('--', '-%2D')} -->\n" if syntax == "owx" else f"{text}\n# {note}\n"


def _axioms(ontology: Ontology) -> set[tuple[str, object]]:
    axioms: set[tuple[str, object]] = set()
    for iri, term in ontology.classes.items():
        links = (term.parents, term.equivalents, term.disjoint, term.members)
        axioms.update((iri, axiom) for axiom in (links, *term.keys, *term.restrictions))
    for iri, role in ontology.properties.items():
        signature = (frozenset(role.domain), frozenset(role.range), frozenset(role.values), role.functional)
        axioms.add((iri, (role.parents, role.equivalents, role.inverses, signature)))
    return axioms


def _mixes_kinds(triple: Triple, ontology: Ontology) -> bool:
    """Whether it equates terms of different kinds, which OWL forbids."""
    if triple.predicate.value not in _EQUATING:
        return False
    ends = [end.value for end in (triple.subject, triple.object) if isinstance(end, NamedNode)]
    return len({_kind(iri, ontology) if iri in ontology.properties else None for iri in ends}) > 1


def _kind(iri: str, ontology: Ontology) -> str:
    """OWL has no property that takes both entities and values. One that may take anything follows those below it."""
    term = ontology.properties[iri]
    below = [other for other, _ in ontology.implying((iri, False))] if term.values and not term.range else [iri]
    takes_entities = all(ontology.properties[other].takes_entities for other in below)
    return "ObjectProperty" if takes_entities else "DatatypeProperty"


def _under_one_header(triples: Iterable[Triple], graph: Graph, main: str | None) -> Iterator[Triple]:
    others = {NamedNode(iri) for iri in graph.instances(OWL + "Ontology") if iri != main and is_named(iri)}
    header = NamedNode(main) if main else BlankNode("ontology")
    yield Triple(header, NamedNode(TYPE), NamedNode(OWL + "Ontology"))
    for triple in triples:
        predicate, target = triple.predicate.value, triple.object
        if predicate == OWL + "imports":
            yield Triple(header, triple.predicate, target)
        elif predicate.lower().endswith("cardinality") and is_built_in(predicate) and isinstance(target, Literal):
            yield Triple(triple.subject, triple.predicate, Literal(target.value, datatype=_COUNT))
        elif triple.subject not in others and not (predicate == TYPE and target in _REDECLARED):
            yield triple


def _spelled_out(ontology: Ontology, graph: Graph) -> Iterator[Triple]:
    """A declaration for every term, and disjointness pair by pair, which the converter needs."""
    kinds = [(iri, "Class") for iri in sorted(graph.instances(RDFS + "Class").union(ontology.classes)) if is_named(iri)]
    kinds += [(iri, "NamedIndividual") for iri in ontology.individuals]
    kinds += [(iri, _kind(iri, ontology)) for iri in ontology.properties]
    annotations = sorted(graph.predicates().difference(ontology.properties))
    kinds += [(iri, "AnnotationProperty") for iri in annotations if not is_built_in(iri)]
    yield from (Triple(NamedNode(iri), NamedNode(TYPE), NamedNode(OWL + kind)) for iri, kind in kinds)
    for axiom in sorted(graph.instances(OWL + "AllDisjointClasses")):
        for first, second in combinations(filter(is_named, graph.listed(axiom, OWL + "members")), 2):
            yield Triple(NamedNode(first), NamedNode(OWL + "disjointWith"), NamedNode(second))


def _as_trustgraph(files: Sequence[OntologyFile]) -> str:
    from factloom.ontology.files.trustgraph import write_trustgraph

    builder = Builder(files, "en")
    ontology = builder.ontology()
    labels = {iri: builder.graph.literals(iri, *LABEL_PROPERTIES) for iri in (*ontology.classes, *ontology.properties)}
    name = ", ".join(sorted(file.name for file in files))
    return write_trustgraph(ontology, name, files[0].iri if len(files) == 1 else None, labels)
