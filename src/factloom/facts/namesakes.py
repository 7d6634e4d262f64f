"""What one source says about the things that share a name in it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, product

from factloom.facts.claims import Claim, Mention
from factloom.facts.kinship import akin, kinds
from factloom.facts.rules import one_of
from factloom.names import name_key
from factloom.ontology.hierarchy import Ontology
from factloom.values.literals import Value

Identity = tuple[tuple[str, str], ...]


@dataclass
class _Stretch:
    """A stretch of text in which a name has one set of identifying values."""

    start: int
    types: tuple[str, ...]
    values: dict[str, set[str]] = field(default_factory=dict)


def tell_namesakes_apart(claims: Sequence[Claim], ontology: Ontology) -> None:
    _hold_unlikely_assumptions(claims, ontology)
    if identifying_keys(ontology):
        _attach_identities(claims, ontology)


@lru_cache(maxsize=16)
def identifying_keys(ontology: Ontology) -> list[frozenset[str]]:
    """The sets of properties whose values tell namesakes apart.

    An inverse-functional relation with many objects, such as "has engine", is not one: two engines are no sign of
    two ships.
    """
    alone = {
        frozenset({term.iri})
        for term in ontology.properties.values()
        if term.inverse_functional and (term.values or term.functional or not term.range)
    }
    return sorted(alone | {key for term in ontology.classes.values() for key in term.keys}, key=sorted)


def identity_of(values: Mapping[str, Iterable[str]], ontology: Ontology) -> Identity:
    """A pair for each key that these values of properties complete."""
    keys = [sorted(key) for key in identifying_keys(ontology) if all(iri in values for iri in key)]
    pairs = ((" ".join(key), "\t".join(parts)) for key in keys for parts in product(*(values[iri] for iri in key)))
    return tuple(sorted(pairs))


def _hold_unlikely_assumptions(claims: Sequence[Claim], ontology: Ontology) -> None:
    """Where the source calls Oda a Port, a property for ships is more likely a mistake than a second Oda."""
    accepted = [claim for claim in claims if claim.verdict == "accepted"]
    mentions = {mention for claim in accepted for mention in claim.mentions}
    mentions = {mention for mention in mentions if kinds(ontology, mention.types)}
    stated: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for mention in mentions:
        if not mention.assumed:
            stated[name_key(mention.name)].add(mention.types)
    unlikely = {
        mention: min(others)
        for mention in mentions
        if mention.assumed and (others := stated.get(name_key(mention.name)))
        if not any(akin(ontology, mention.types, types) for types in others)
    }
    for claim in accepted if unlikely else ():
        for mention in claim.mentions:
            if mention in unlikely and not claim.decided:
                claim.verdict = "held"
                claim.reason = (
                    f"it makes {mention.name} {one_of(ontology, mention.types, ' and ')}, "
                    f"which this source calls {one_of(ontology, unlikely[mention], ' and ')}"
                )


def _attach_identities(claims: Sequence[Claim], ontology: Ontology) -> None:
    """Give each mention the identifying values that the text last stated for its name."""
    stretches = _stretches(claims, ontology)

    def identified(mention: Mention, claim: Claim) -> Mention:
        found = stretches.get(name_key(mention.name))
        if not found:
            return mention
        stretch = found[max(bisect_right(found, claim.end - 1, key=lambda stretch: stretch.start) - 1, 0)]
        if not akin(ontology, mention.types, stretch.types):
            return mention
        return mention._replace(identity=identity_of(stretch.values, ontology))

    for claim in claims:
        if assertion := claim.assertion:
            object = identified(assertion.object, claim) if isinstance(assertion.object, Mention) else assertion.object
            claim.assertion = assertion._replace(subject=identified(assertion.subject, claim), object=object)


def _stretches(claims: Sequence[Claim], ontology: Ontology) -> dict[str, list[_Stretch]]:
    identifying = frozenset().union(*identifying_keys(ontology))
    statements = []
    for claim in claims:
        if claim.verdict == "accepted" and claim.assertion and claim.assertion.predicate in identifying:
            subject, predicate, object, _ = claim.assertion
            value = object.lexical if isinstance(object, Value) else getattr(object, "name", "")
            statements.append((name_key(subject.name), claim.end - 1, subject.types, predicate, name_key(value)))
    stretches: dict[str, list[_Stretch]] = defaultdict(list)
    for (name, place), group in groupby(sorted(statements), key=lambda statement: statement[:2]):
        together = list(group)
        values: dict[str, set[str]] = defaultdict(set)
        for *_, predicate, value in together:
            values[predicate].add(value)
        known = stretches[name][-1].values if stretches[name] else None
        if known is None or any(known[iri].isdisjoint(values[iri]) for iri in values if iri in known):
            stretches[name].append(_Stretch(place, together[0][2]))
        for iri, found in values.items():
            stretches[name][-1].values.setdefault(iri, set()).update(found)
    return stretches
