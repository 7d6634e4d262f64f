"""How much the graph has of each class and property."""

from collections import Counter, defaultdict

from factloom.review.results import Coverage
from factloom.stores.record.record import Record


def coverage(record: Record) -> list[Coverage]:
    """Classes, then properties, each with the most used first."""
    ontology = record.ontology()
    types: dict[str, set[str]] = defaultdict(set)
    doubtful: dict[str, set[str]] = defaultdict(set)
    for iri, its_types, used in record.mentions.types():
        (types if used else doubtful)[iri].update(its_types)
    for iri, its_type in record.claims.stated_types():
        types[iri].add(its_type)
    accepted = Counter(frozenset(found) for found in types.values())
    held = Counter(frozenset(found) for iri, found in doubtful.items() if iri not in types)
    members, waiting = Counter[str](), Counter[str]()
    for groups, counts in ((accepted, members), (held, waiting)):
        for found, number in groups.items():
            counts.update(dict.fromkeys(ontology.closure(found), number))
    rows = [
        Coverage("class", term.label, members[iri], waiting[iri], None, iri)
        for iri, term in ontology.classes.items()
        if term.is_offered or members[iri]
    ]
    uses = record.claims.uses()
    for iri, term in ontology.properties.items():
        (facts, subjects), (doubts, _) = (uses.get((iri, status), (0, 0)) for status in ("accepted", "held"))
        domain = sum(n for found, n in accepted.items() if ontology.meets(found, term.domain)) if term.domain else 0
        if term.is_offered or facts or doubts:
            filled = round(min(subjects / domain, 1), 3) if domain else None
            rows.append(Coverage("property", term.label, facts, doubts, filled, iri))
    return sorted(rows, key=lambda row: (row.kind, -row.accepted, -row.held, row.label, row.iri))
