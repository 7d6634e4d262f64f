"""A misfit is a thing that is not of the class that a property asks for, though nothing says that it cannot be."""

from dataclasses import replace

from factloom.facts import rules
from factloom.facts.candidates import Candidate
from factloom.facts.readings import readings
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Requirement

MISFIT_CONFIDENCE = 0.65


def lacking_class(ontology: Ontology, types: tuple[str, ...], requirement: Requirement) -> frozenset[str] | None:
    """The classes of which a misfit would need one. None if the types fit, or exclude them."""
    could_fit = ontology.satisfiable((*requirement, *(frozenset({iri}) for iri in types)))
    return rules.unmet_group(ontology, types, requirement) if could_fit else None


def without_misfit_types(ontology: Ontology, candidate: Candidate) -> Candidate:
    """Domains are often too narrow. Untyped, a misfit takes the class that is asked for, and so can be reviewed."""
    terms = ontology.properties_named(candidate.predicate)
    allowed, _ = readings(ontology, candidate.predicate, candidate.subject_type, candidate.object_type, False)
    if allowed or not terms:
        return candidate

    def unless_misfit(name: str | None, requirement: Requirement) -> str | None:
        types = tuple(term.iri for term in ontology.classes_named(name or ""))
        return None if types and lacking_class(ontology, types, requirement) else name

    return replace(
        candidate,
        subject_type=unless_misfit(candidate.subject_type, terms[0].domain),
        object_type=unless_misfit(candidate.object_type, terms[0].range),
        confidence=min(candidate.confidence, MISFIT_CONFIDENCE),
    )
