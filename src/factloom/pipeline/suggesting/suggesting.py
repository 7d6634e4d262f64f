"""The next version of an ontology, or a first one."""

from collections.abc import Iterable, Sequence
from itertools import chain

from factloom.facts.readings import readings
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import FileContent, OntologyFile, load_ontology
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.results import Suggestions
from factloom.pipeline.suggesting.extension import Extension
from factloom.pipeline.suggesting.needs import Needs
from factloom.pipeline.suggesting.phrases import in_phrases
from factloom.pipeline.suggesting.sightings import Sighting, in_claims, in_schemas
from factloom.settings import Settings
from factloom.stores.record.record import Record

_FROM_PHRASES = (
    "No language model was used, so the terms from documents are only English phrases that recur. Expect gaps and "
    "slips. With a model named in FACTLOOM_LLM_MODEL, `factloom ontology suggest --draft PATH` does better."
)


def from_refusals(record: Record, base: OntologyFile | None, least: int, settings: Settings) -> Suggestions:
    """Suggests the terms and widenings that the gate's refusals have wanted at least `least` times.

    Without a `base`, the ontology that grows is the one that has most of the terms concerned.
    """
    needs, files = Needs(record.ontology()), record.ontology_files()
    sightings = [
        sighting
        for source in record.sources.all()
        if source.edition.kind == "document"
        for sighting in _refused_in(record, source.id, settings)
    ]
    wanted = needs.recurring(sightings, least)
    if not wanted:
        rare = sum(bool(needs.of(sighting)) for sighting in sightings)
        hint = f"`--min-count 1` takes in the {rare} rarer refusals." if rare else "`--draft` reads the documents."
        return Suggestions("", [], [f"The gate has not refused {least} or more claims for want of one term. {hint}"])
    base = base or _most_concerned(files, needs, wanted)
    extension = Extension(base, needs, wanted)
    grown = load_ontology(FileContent(base.name, extension.turtle().encode()))
    ontology = build_ontology([grown, *(file for file in files if file.name != base.name)], settings.language)
    helped = [sighting for sighting in wanted if _is_allowed(ontology, sighting)]
    notes = []
    if len(helped) < len(wanted):
        extension = Extension(base, needs, helped)
        notes.append(
            f"Left out: {len(wanted) - len(helped)} of the claims, which a restriction or another ontology than "
            f"{base.name} would still refuse."
        )
    return Suggestions(extension.turtle() if helped else "", extension.suggestions(), notes)


def first_draft(record: Record, more_texts: Iterable[str], least: int, settings: Settings) -> Suggestions:
    """Drafts an ontology from the tables and documents.

    Of unchecked documents it takes the terms that a language model chose, and of the others their phrases.
    """
    kinds = {source.id: source.edition.kind for source in record.sources.all()}
    seen = [
        sighting
        for source, kind in kinds.items()
        if kind == "unchecked"
        for sighting in in_claims(record.sources.document(source).text, record.claims.proposals(source), settings)
    ]
    texts = (record.sources.document(source).text for source, kind in kinds.items() if kind == "document")
    needs, phrases = Needs(Ontology()), in_phrases(chain(texts, more_texts), least)
    schemas = {name: table.schema for name, table in record.tables.all().items()}
    recurring = needs.recurring([*seen, *phrases], least)
    sightings = [*in_schemas(schemas), *recurring]
    if not sightings:
        hint = "Try `--min-count 1`." if least > 1 else "Name a language model in FACTLOOM_LLM_MODEL."
        return Suggestions(
            "", [], [f"No table was found, and no term that documents use {least} or more times. {hint}"]
        )
    extension = Extension(OntologyFile("draft", f"{settings.base_iri.rstrip('#')}ontology", "", {}), needs, sightings)
    notes = [] if set(phrases).isdisjoint(recurring) else [_FROM_PHRASES]
    return Suggestions(extension.turtle(), extension.suggestions(), notes)


def _refused_in(record: Record, source: int, settings: Settings) -> Iterable[Sighting]:
    """A model's misfits are held, not rejected, but show a narrow domain or range just as well."""
    refused = [proposal for proposal, _ in record.claims.rejected(source)]
    refused += [proposal for proposal in record.claims.proposals(source) if proposal.candidate.doubt]
    return in_claims(record.sources.document(source).text, refused, settings) if refused else ()


def _most_concerned(files: Sequence[OntologyFile], needs: Needs, sightings: Sequence[Sighting]) -> OntologyFile:
    widened = {need.term for sighting in sightings for need in needs.of(sighting) if need.wanted}
    classes = {needs.class_of(sighting.subject_type) for sighting in sightings}
    return max(
        files, key=lambda file: [sum(f"<{iri}> <" in file.ntriples for iri in iris) for iris in (widened, classes)]
    )


def _is_allowed(ontology: Ontology, sighting: Sighting) -> bool:
    return not sighting.predicate or bool(
        readings(ontology, sighting.predicate, sighting.subject_type, sighting.object_type, False)[0]
    )
