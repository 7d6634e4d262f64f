"""The terms of other vocabularies that say something about an ontology's own terms."""

from factloom.namespaces import OWL, PROV, RDF, RDFS, SKOS, XSD, local_name

DCTERMS = "http://purl.org/dc/terms/"
_DC = "http://purl.org/dc/elements/1.1/"
_OBO = "http://purl.obolibrary.org/obo/"
_OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
_OMG = "https://www.omg.org/spec/Commons/AnnotationVocabulary/"
_FIBO = "https://spec.edmcouncil.org/fibo/ontology/FND/Utilities/AnnotationVocabulary/"


def schema_org(name: str) -> tuple[str, str]:
    """A schema.org term, in both of the spellings that are in use."""
    return f"https://schema.org/{name}", f"http://schema.org/{name}"


def is_built_in(iri: str) -> bool:
    """Whether the term belongs to the languages that ontologies are written in."""
    return iri.startswith((RDF, RDFS, OWL, XSD))


def namespace_of(iri: str) -> str:
    return iri.removesuffix(local_name(iri))


TYPE = RDF + "type"
SUBCLASS_OF = RDFS + "subClassOf"
SUBPROPERTY_OF = RDFS + "subPropertyOf"
DOMAIN = RDFS + "domain"
RANGE = RDFS + "range"
DOMAIN_INCLUDES = (*schema_org("domainIncludes"), "http://purl.org/dc/dcam/domainIncludes")
RANGE_INCLUDES = (*schema_org("rangeIncludes"), "http://purl.org/dc/dcam/rangeIncludes")
INVERSE_OF = (OWL + "inverseOf", *schema_org("inverseOf"))

LABEL_PROPERTIES = (RDFS + "label", SKOS + "prefLabel", *schema_org("name"), "http://xmlns.com/foaf/0.1/name")
SYNONYM_PROPERTIES = (
    SKOS + "altLabel",
    *schema_org("alternateName"),
    _OBO_IN_OWL + "hasExactSynonym",
    _OBO + "IAO_0000118",  # alternative label
    *(namespace + name for namespace in (_OMG, _FIBO) for name in ("synonym", "abbreviation")),
    _OMG + "acronym",
)
NAME_PROPERTIES = LABEL_PROPERTIES + SYNONYM_PROPERTIES
"""The properties that give a thing a name, those that give its label first."""

DESCRIPTION_PROPERTIES = (
    SKOS + "definition",
    _OBO + "IAO_0000115",  # definition
    PROV + "definition",
    RDFS + "comment",
    DCTERMS + "description",
    _DC + "description",
    *schema_org("description"),
)

LANGUAGE_TERMS = {
    prefix: names.split()
    for prefix, names in {
        "rdf": """type first rest nil value subject predicate object Property List Statement Bag Seq Alt langString
            dirLangString PlainLiteral XMLLiteral HTML JSON langRange reifies language direction CompoundLiteral""",
        "rdfs": """subClassOf subPropertyOf domain range label comment seeAlso isDefinedBy member Class Resource
            Literal Datatype Container ContainerMembershipProperty Proposition""",
        "owl": """AllDifferent AllDisjointClasses AllDisjointProperties Annotation AnnotationProperty AsymmetricProperty
            Axiom Class DataRange DatatypeProperty DeprecatedClass DeprecatedProperty FunctionalProperty
            InverseFunctionalProperty IrreflexiveProperty NamedIndividual NegativePropertyAssertion Nothing
            ObjectProperty Ontology OntologyProperty ReflexiveProperty Restriction SymmetricProperty Thing
            TransitiveProperty allValuesFrom annotatedProperty annotatedSource annotatedTarget assertionProperty
            backwardCompatibleWith bottomDataProperty bottomObjectProperty cardinality complementOf
            datatypeComplementOf deprecated differentFrom disjointUnionOf disjointWith distinctMembers equivalentClass
            equivalentProperty hasKey hasSelf hasValue imports incompatibleWith intersectionOf inverseOf maxCardinality
            maxQualifiedCardinality members minCardinality minQualifiedCardinality onClass onDataRange onDatatype oneOf
            onProperties onProperty priorVersion propertyChainAxiom propertyDisjointWith qualifiedCardinality rational
            real sameAs someValuesFrom sourceIndividual targetIndividual targetValue topDataProperty topObjectProperty
            unionOf versionInfo versionIRI withRestrictions""",
    }.items()
}
"""Every name in the RDF, RDFS and OWL namespaces, by prefix."""
