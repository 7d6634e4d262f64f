"""A graph's vocabulary and layout. Where the data and the ontology disagree, they follow the data."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from heapq import nsmallest
from itertools import chain

from factloom.namespaces import PREFIXES, RDF, XSD, local_name
from factloom.ontology import terms
from factloom.ontology.axioms.building import Builder
from factloom.ontology.axioms.naming import Naming
from factloom.ontology.axioms.vocabulary import namespace_of
from factloom.ontology.files.reading import OntologyFile, as_ntriples
from factloom.ontology.hierarchy import Ontology, Role
from factloom.plans.from_ontology import CLASS, IS_A, SUBCLASS_OF, from_ontology
from factloom.plans.sparql.layout import Layout, Stored
from factloom.plans.sparql.terms import DATATYPES
from factloom.plans.vocabulary import Attribute, Property, unique_name
from factloom.questions.graph.census import LABEL, Census, Types, Usage
from factloom.questions.graph.classes import Classes
from factloom.questions.graph.literals import stored_as
from factloom.questions.graph.overview import Overview
from factloom.stores.graph.closure import Closure
from factloom.stores.graph.ntriples import Batch, quads_of, write_triple
from factloom.stores.record.record import Record
from factloom.values.data_range import DataRange

# An ontology with more terms than this loses those that have no data.
_LARGE = 200
_MANY_SUBJECTS = 2000
_MOST_SAMPLES = 50
_LONGEST_SAMPLE = 200


def survey(record: Record, language: str) -> Overview:
    return _Survey(record, language).overview()


class _Survey:
    def __init__(self, record: Record, language: str) -> None:
        self._stored = record.ontology()
        sources = (source.id for source in record.sources.all() if source.edition.kind == "ontology")
        declared = (claim.edge for id in sources for claim in record.claims.of_source(id))
        self._census = Census(chain.from_iterable(Closure(record).of_accepted()), declared)
        self._ontology = self._whole_ontology(record, language)
        self._classes = Classes(self._census, self._ontology)

    def overview(self) -> Overview:
        vocabulary = from_ontology(self._as_used())
        ids = {term.iri: id for id, term in vocabulary.classes.items() if not term.built_in}
        properties = {
            IS_A.id: Stored(path=self._classes.is_a, sharing=1e9),
            SUBCLASS_OF.id: Stored(path=self._classes.above),
        }
        attributes, relations, samples = [], [], {}
        for attribute in vocabulary.attributes.values():
            usage = self._usage(attribute.iri, self._census.attributes)
            stored = stored_as(usage.values, attribute.kind, self._path(attribute.iri, self._census.attributes))
            properties[attribute.id] = self._counted(stored, attribute, usage, ids)
            kind = "number" if stored.form == "double" else stored.form
            choices = attribute.choices if all(text in attribute.choices for text, _ in usage.values) else ()
            attributes.append(replace(attribute, kind=kind, single=usage.single, choices=choices))
            samples[attribute.id] = _samples(usage, stored)
        for relation in vocabulary.relations.values():
            if not relation.built_in:
                usage = self._usage(relation.iri, self._census.relations)
                stored = Stored(path=self._path(relation.iri, self._census.relations))
                properties[relation.id] = self._counted(stored, relation, usage, ids)
            relations.append(relation)
        layout = Layout(
            properties=properties,
            members={id: self._classes.members(iri) for iri, id in ids.items()}
            | {CLASS.id: self._classes.declarations()},
            class_sizes={ids[iri]: size for iri, size in self._classes.sizes.items() if iri in ids},
            not_classes=self._classes.built_in(),
            prefixes=_prefixes(self._ontology.prefixes, (term.iri for term in vocabulary.terms.values())),
        )
        return Overview(
            classes=list(vocabulary.classes.values()),
            attributes=attributes,
            relations=relations,
            layout=layout,
            samples=samples,
            shapes=self._census.shapes(),
            statements=sum(
                u.values.total() for u in (*self._census.relations.values(), *self._census.attributes.values())
            ),
            labels={
                iri: term.label for iri, term in (*self._ontology.classes.items(), *self._ontology.properties.items())
            },
            roles={term.iri: sorted(self._ontology.implying((term.iri, False))) for term in (*attributes, *relations)},
        )

    def _whole_ontology(self, record: Record, language: str) -> Ontology:
        """The stored ontologies, any that came within the data, and the terms that are only used."""
        census = self._census
        definitions = quads_of([Batch("", list(map(write_triple, census.definitions)))])
        within = OntologyFile("", None, as_ntriples(quad.triple for quad in definitions), {})
        builder = Builder([*record.ontology_files(), within], language)
        built, naming = builder.ontology(), Naming(builder.graph, language)
        classes = {iri: terms.Class(**naming.fields(iri)) for types in census.members for iri in types}
        properties = {iri: terms.Property(**naming.fields(iri)) for iri in (*census.attributes, *census.relations)}
        return Ontology({**classes, **built.classes}, {**properties, **built.properties}, prefixes=built.prefixes)

    def _as_used(self) -> Ontology:
        census, whole = self._census, self._ontology
        usages = {
            iri: (self._usage(iri, census.relations), self._usage(iri, census.attributes))
            for iri in whole.properties
            if iri != LABEL
        }
        properties = {iri: self._observed(whole.properties[iri], *both) for iri, both in usages.items()}
        if len(whole.classes) + len(whole.properties) <= _LARGE or not (census.in_data or census.members):
            return Ontology(whole.classes, properties)
        # The ontology's own individuals count only when there is no other data.
        used = {iri for iri, both in usages.items() if any(u.in_data if census.in_data else u.values for u in both)}
        used -= {iri for own in used if not properties[own].borrowed for iri in self._aligned(own)}
        seen = {*(census.in_data or census.members), *(types for iri in used for types in usages[iri][0].objects)}
        ends = (group for iri in used for group in (*properties[iri].domain, *properties[iri].range))
        lowest = {iri for types in seen for iri in whole.most_specific(types)}
        lowest |= {iri for group in ends for iri in group if self._classes.is_known_by_use(iri)}
        kept = {iri for iri in whole.closure(lowest) if iri in lowest or not whole.classes[iri].borrowed}

        def narrowed(term: terms.Property) -> terms.Property:
            domain, range = (tuple(group & kept for group in end if group & kept) for end in (term.domain, term.range))
            return replace(term, domain=domain, range=range)

        return Ontology({iri: whole.classes[iri] for iri in kept}, {iri: narrowed(properties[iri]) for iri in used})

    def _aligned(self, iri: str) -> list[str]:
        """Other vocabularies' properties that only repeat this one's values."""
        implied = (other for other, _ in self._ontology.implied((iri, False)))
        return [other for other in implied if self._ontology.properties[other].borrowed]

    def _observed(self, term: terms.Property, entities: Usage, literals: Usage) -> terms.Property:
        if not (entities.values or literals.values):
            return term
        return replace(
            term,
            domain=self._requirement(term.domain, {*entities.subjects, *literals.subjects}),
            range=self._requirement(term.range, entities.objects),
            takes_entities=bool(entities.values),
            values=(term.values or (DataRange(),)) if literals.values else (),
            functional=entities.single,
        )

    def _requirement(self, declared: terms.Requirement, seen: Collection[Types]) -> terms.Requirement:
        """What is declared, if the data bears it out, and otherwise the classes that the data has there."""
        ontology, typed = self._ontology, [types for types in seen if types]
        if declared and typed and all(ontology.meets(types, declared) for types in typed):
            return declared
        found = {iri for types in typed for iri in ontology.most_specific(types)}
        found |= {iri for group in declared for iri in group if self._classes.is_known_by_use(iri)}
        return (frozenset(found),) if found else ()

    def _roles(self, iri: str, usages: Mapping[str, Usage]) -> list[Role]:
        """The property itself, and those that imply it although the graph lacks that closure."""
        unstated = self._ontology.implying((iri, False)) - self._stored.implying((iri, False))
        of_entities = usages is self._census.relations
        return [
            (iri, False),
            *(role for role in sorted(unstated) if role[0] in usages and (of_entities or not role[1])),
        ]

    def _path(self, iri: str, usages: Mapping[str, Usage]) -> str:
        return "|".join(f"{'^' * backwards}<{other}>" for other, backwards in self._roles(iri, usages))

    def _usage(self, iri: str, usages: Mapping[str, Usage]) -> Usage:
        roles = self._roles(iri, usages)
        if len(roles) == 1:
            return usages.get(iri) or Usage()
        merged = Usage(single=False)
        for usage, backwards in ((usages[other], backwards) for other, backwards in roles if other in usages):
            subjects, objects = (
                (usage.objects, set(usage.subjects)) if backwards else (set(usage.subjects), usage.objects)
            )
            merged.subjects.update(dict.fromkeys(subjects, 0))
            merged.objects |= objects
            merged.values += usage.values
            merged.in_data |= usage.in_data
        return merged

    def _counted(self, stored: Stored, term: Property, usage: Usage, ids: Mapping[str, str]) -> Stored:
        others = self._census.relations if isinstance(term, Attribute) else self._census.attributes
        have = self._ontology.closure(iri for types in usage.subjects for iri in types)
        lacking = (types for types, count in self._census.members.items() if usage.subjects[types] < count)
        complete = have - self._ontology.closure(iri for types in lacking for iri in types) if have else have

        def implied(ends: Collection[Types]) -> frozenset[str]:
            if not ends or usage.subjects.total() < _MANY_SUBJECTS:
                return frozenset()
            return frozenset(
                ids[iri] for iri in frozenset.intersection(*map(self._ontology.closure, ends)) if iri in ids
            )

        return replace(
            stored,
            mixed=bool(self._usage(term.iri, others).values),
            complete=frozenset(ids[iri] for iri in complete if iri in ids),
            implied=implied(usage.subjects),
            implied_of_objects=implied(usage.objects),
            sharing=usage.values.total() / len(usage.values) if usage.values else 1,
            size=usage.values.total(),
        )


def _samples(usage: Usage, stored: Stored) -> list[tuple[str, str]]:
    """The commonest short literals, each with the datatype that it is read as."""
    read_as = XSD + "string" if stored.form == "text" else DATATYPES.get(stored.form, "").strip("<>")
    short = ((-count, *literal) for literal, count in usage.values.items() if len(literal[0]) <= _LONGEST_SAMPLE)
    samples = (
        (text, read_as or (RDF + "langString" if datatype.startswith("@") else datatype))
        for _, text, datatype in nsmallest(_MOST_SAMPLES, short)
    )
    return list(dict.fromkeys(samples))


def _prefixes(declared: Mapping[str, str], iris: Iterable[str]) -> dict[str, str]:
    """A namespace that has no prefix is called by its last word."""
    prefixes = {**declared, **PREFIXES}
    taken = set(prefixes)
    for namespace in sorted(set(map(namespace_of, iris)) - set(prefixes.values())):
        word = re.findall("[A-Za-z][A-Za-z0-9]*", local_name(namespace)) or ["ns"]
        prefixes[unique_name("_".join(word).lower()[:24], taken)] = namespace
    return prefixes
