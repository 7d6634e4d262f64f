"""The reply's JSON schema, and the candidates that a reply stands for.

Output tokens are the cost, so a reply gives each thing's types once, and each quote once for all its facts.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

from factloom.extract.llm.vocabulary import Vocabulary
from factloom.extract.protocol import Candidate
from factloom.models.language_model import JsonObject
from factloom.names import name_key
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.terms import Requirement

CONFIDENCE = {"stated": 0.95, "misfit": 0.65, "implied": 0.6, "hedged": 0.4, "denied": 0.1}
_UNSTATED_CONFIDENCE = 0.5
# OpenAI's strict mode takes 1,000 enumerated values in a schema, and 15,000 characters in a long enumeration.
_ENUM_VALUES = 490
_ENUM_CHARACTERS = 15_000


def reply_schema(vocabulary: Vocabulary) -> JsonObject:
    text = {"type": "string"}
    lists = {}
    if vocabulary.class_iris or vocabulary.free:
        lists["things"] = _array(_object(name=text, types=_array(_choice(vocabulary.class_iris))))
    if vocabulary.property_iris or vocabulary.free:
        fact = _object(s=text, p=_choice(vocabulary.property_iris), o=text, how=_choice(CONFIDENCE))
        lists["passages"] = _array(_object(quote=text, facts=_array(fact)))
    return _object(**lists)


def _object(**members: JsonObject) -> JsonObject:
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}


def _array(items: JsonObject) -> JsonObject:
    return {"type": "array", "items": items}


def _choice(ids: Collection[str]) -> JsonObject:
    if 0 < len(ids) <= _ENUM_VALUES and sum(map(len, ids)) <= _ENUM_CHARACTERS:
        return {"type": "string", "enum": list(ids)}
    return {"type": "string"}


def read_candidates(vocabulary: Vocabulary, reply: JsonObject) -> list[Candidate]:
    """A malformed fact becomes a candidate with empty parts, so that the gate reports it and no other is lost."""
    needed = "passages" if vocabulary.property_iris or vocabulary.free else "things"
    if not isinstance(reply.get(needed), list):
        raise ValueError(f'has no list of "{needed}"')
    names: dict[str, str] = {}
    types: dict[str, list[str]] = defaultdict(list)
    for thing in _objects(reply.get("things")):
        if name := _text(thing.get("name")):
            names.setdefault(name_key(name), name)
            written = filter(None, map(_text, _items(thing.get("types"))))
            types[name_key(name)] += [vocabulary.class_iris.get(term_id, term_id) for term_id in written]
    facts = [
        _candidate(vocabulary, fact, _text(passage.get("quote")), types)
        for passage in _objects(reply.get("passages"))
        for fact in _objects(passage.get("facts", passage))
    ]
    related = {name_key(str(name)) for fact in facts for name in (fact.subject, fact.object)}
    alone = [
        Candidate(name, "rdf:type", types[key][0], confidence=CONFIDENCE["stated"])
        for key, name in names.items()
        if types[key] and key not in related
    ]
    return list(dict.fromkeys(facts)) + alone


def _candidate(vocabulary: Vocabulary, fact: JsonObject, quote: str, types: Mapping[str, Sequence[str]]) -> Candidate:
    subject, written, value, how = (_text(fact.get(member)) for member in ("s", "p", "o", "how"))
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
        confidence=CONFIDENCE.get(how, _UNSTATED_CONFIDENCE),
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


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _objects(value: object) -> list[JsonObject]:
    return [item if isinstance(item, dict) else {} for item in _items(value)]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    # JSON can spell half of a surrogate pair, which no store can hold.
    return str(value).encode(errors="replace").decode().strip() if isinstance(value, str | int | Decimal) else ""
