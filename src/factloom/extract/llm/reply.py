"""The reply's JSON schema, and the candidates that a reply stands for.

Output tokens are the cost, so a reply gives each thing's types once, and each quote once for all its facts.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from factloom.extract.llm.end_types import Thing, type_ends
from factloom.extract.llm.shapes import array_schema, choice_schema, items_of, object_schema, objects_of, text_of
from factloom.extract.llm.vocabulary import Vocabulary
from factloom.facts.candidates import Candidate
from factloom.facts.misfits import MISFIT_CONFIDENCE
from factloom.models.language_model import JsonObject
from factloom.names import name_key

CONFIDENCE = {"stated": 0.95, "misfit": MISFIT_CONFIDENCE, "implied": 0.6, "hedged": 0.4, "denied": 0.1}
UNSTATED_CONFIDENCE = 0.5
_DOUBTS = {
    "implied": "the model says that the text only implies it",
    "hedged": "the model says that the text gives it as possible, planned, conditional or alleged",
    "denied": "the model says that the text denies it",
}


def reply_schema(vocabulary: Vocabulary) -> JsonObject:
    text = {"type": "string"}
    lists = {}
    if vocabulary.class_iris or vocabulary.free:
        lists["things"] = array_schema(
            object_schema(name=text, types=array_schema(choice_schema(vocabulary.class_iris)))
        )
    if vocabulary.property_iris or vocabulary.free:
        how = choice_schema(["stated", *_DOUBTS])
        fact = object_schema(s=text, p=choice_schema(vocabulary.property_iris), o=text, how=how)
        lists["passages"] = array_schema(object_schema(quote=text, facts=array_schema(fact)))
    return object_schema(**lists)


def read_candidates(vocabulary: Vocabulary, reply: JsonObject) -> list[Candidate]:
    """The reply's facts, and a type statement for each thing that is in none.

    A malformed fact becomes a candidate with empty parts, so that the gate reports it and no other is lost.
    """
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
    subject, written, object, how = (text_of(fact.get(member)) for member in ("s", "p", "o", "how"))
    predicate = vocabulary.property_iris.get(written, written)
    ends = [Thing(name, types.get(name_key(name))) for name in (subject, object)]
    typing = type_ends(vocabulary.ontology, predicate, *ends)
    how = how.lower()
    confidence = CONFIDENCE.get(how, UNSTATED_CONFIDENCE)
    # The gate sees a misfit by its type, so it cannot see one that has none.
    if typing.misfits and any(end.types == [] for end in ends):
        confidence = min(confidence, MISFIT_CONFIDENCE)
    doubts = [_DOUBTS[how]] if how in _DOUBTS else []
    return Candidate(
        subject,
        predicate,
        object,
        typing.subject_type,
        typing.object_type,
        quote or None,
        confidence,
        doubt="; ".join([*doubts, *typing.misfits]) or None,
    )
