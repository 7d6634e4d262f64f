"""The reply's JSON schema, and the candidates that a reply stands for.

Output tokens are the cost, so a reply gives each thing's types once, and each quote once for all its facts.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from factloom.extract.llm.shapes import array_schema, choice_schema, items_of, object_schema, objects_of, text_of
from factloom.extract.llm.vocabulary import Vocabulary
from factloom.facts.candidates import Candidate
from factloom.models.language_model import JsonObject
from factloom.names import name_key
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Requirement

CONFIDENCE = {"stated": 0.95, "misfit": 0.65, "implied": 0.6, "hedged": 0.4, "denied": 0.1}
UNSTATED_CONFIDENCE = 0.5


def reply_schema(vocabulary: Vocabulary) -> JsonObject:
    text = {"type": "string"}
    lists = {}
    if vocabulary.class_iris or vocabulary.free:
        lists["things"] = array_schema(
            object_schema(name=text, types=array_schema(choice_schema(vocabulary.class_iris)))
        )
    if vocabulary.property_iris or vocabulary.free:
        fact = object_schema(s=text, p=choice_schema(vocabulary.property_iris), o=text, how=choice_schema(CONFIDENCE))
        lists["passages"] = array_schema(object_schema(quote=text, facts=array_schema(fact)))
    return object_schema(**lists)


def read_candidates(vocabulary: Vocabulary, reply: JsonObject) -> list[Candidate]:
    """A malformed fact becomes a candidate with empty parts, so that the gate reports it and no other is lost."""
    needed = "passages" if vocabulary.property_iris or vocabulary.free else "things"
    if not isinstance(reply.get(needed), list):
        raise ValueError(f'has no list of "{needed}"')
    names: dict[str, str] = {}
    types: dict[str, list[str]] = defaultdict(list)
    for thing in objects_of(reply.get("things")):
        if name := text_of(thing.get("name")):
            names.setdefault(name_key(name), name)
            written = filter(None, map(text_of, items_of(thing.get("types"))))
            types[name_key(name)] += [vocabulary.class_iris.get(term_id, term_id) for term_id in written]
    facts = [
        _candidate(vocabulary, fact, text_of(passage.get("quote")), types)
        for passage in objects_of(reply.get("passages"))
        for fact in objects_of(passage.get("facts", passage))
    ]
    is_whole = (fact.subject and fact.predicate and fact.object for fact in facts)
    if (facts and not any(is_whole)) or (needed == "things" and reply["things"] and not names):
        raise ValueError(f'has nothing of the right shape in "{needed}"')
    related = {name_key(str(name)) for fact in facts for name in (fact.subject, fact.object)}
    alone = [
        Candidate(name, "rdf:type", types[key][0], confidence=CONFIDENCE["stated"])
        for key, name in names.items()
        if types[key] and key not in related
    ]
    return list(dict.fromkeys(facts)) + alone


def _candidate(vocabulary: Vocabulary, fact: JsonObject, quote: str, types: Mapping[str, Sequence[str]]) -> Candidate:
    subject, written, value, how = (text_of(fact.get(member)) for member in ("s", "p", "o", "how"))
    predicate = vocabulary.property_iris.get(written, written)
    term = next(iter(vocabulary.ontology.properties_named(predicate)), None)
    how = how.lower()

    def type_of(name: str, requirement: Requirement) -> str | None:
        return _type_for(requirement, types.get(name_key(name), ()), vocabulary.ontology, misfit=how == "misfit")

    return Candidate(
        subject,
        predicate,
        value,
        subject_type=type_of(subject, term.domain if term else ()),
        object_type=None if term and not term.takes_entities else type_of(value, term.range if term else ()),
        quote=quote or None,
        confidence=CONFIDENCE.get(how, UNSTATED_CONFIDENCE),
    )


def _type_for(requirement: Requirement, types: Sequence[str], ontology: Ontology, misfit: bool) -> str | None:
    """Of a thing's types, the one that a property asks for. With None, the thing takes the property's own classes."""
    known = [(name, term.iri) for name in types for term in ontology.classes_named(name)]
    for name, iri in known:
        if ontology.meets([iri], requirement):
            return name
    # Domains are often too narrow. A fact that the model vouches for despite one is worth a review, so it goes untyped.
    if misfit or (known and ontology.meets([iri for _, iri in known], requirement)):
        return None
    return types[0] if types else None
