"""When no query can be made: what is stored about the thing asked about, or else what is near the question."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice

from factloom.names import name_key
from factloom.questions.answers import Answer
from factloom.questions.attempts import Linked
from factloom.questions.linking import LinkedName
from factloom.questions.planning import Unplanned
from factloom.questions.relevance import roots
from factloom.questions.running import MOST_CITATIONS
from factloom.results import Fact, Resource
from factloom.search.match import Match
from factloom.stores.facts import DESCRIPTIVE, FactReader
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.encoding import fact_id
from factloom.stores.record.record import Record

_MOST_THINGS = 3
_MOST_FACTS = 5
_MOST_READ = 500
_ABOUT = re.compile(
    r"((who|what) (is|are|was|were)|(tell me|what do (we|you) know|what is known) about|describe) (the )?",
    re.IGNORECASE,
)


def description(question: str, linked: Sequence[Linked], record: Record) -> Answer | None:
    """The answer to "Who is Ada?", if that is all the question says, and one entity has that very name."""
    if not (opening := _ABOUT.match(question)):
        return None
    key = name_key(question[opening.end() :].rstrip("?.! "))
    named = {name.iri for name in _names(linked) if name.iri and name_key(name.value) == key}
    if len(named) != 1:
        return None
    with record.database.reading():
        reader, iri = FactReader(record), named.pop()
        thing, claims = reader.resource(iri), _claims(iri, record)
        facts = sorted(reader.facts(claims[:MOST_CITATIONS]), key=lambda fact: fact.subject != thing)
        classes = ", ".join(map(record.ontology().label, thing.types))
    if not facts:
        return None
    truncated = len(claims) > MOST_CITATIONS
    ends = [(fact.subject, fact.predicate, fact.object) for fact in facts]
    return Answer(
        answered=True,
        text="\n".join([f"{thing.label} ({classes})" if classes else thing.label, *_by_property(facts, thing)]),
        columns=["subject", "property", "value"],
        rows=[tuple(end.iri if isinstance(end, Resource) else end.value for end in three) for three in ends],
        labels={end.iri: end.label for three in ends for end in three if isinstance(end, Resource)},
        reading=f"What is stored about {thing.label}.",
        confidence=1.0,
        citations=list(dict.fromkeys(fact.evidence[0] for fact in facts)),
        notes=["There is more, which `factloom facts NAME` lists."] if truncated else [],
        disputed=any(fact.disputed for fact in facts),
        truncated=truncated,
        planner="builtin",
    )


def related(
    question: str, refusal: Unplanned, linked: Sequence[Linked], find: Callable[[str], list[Match]], record: Record
) -> Answer:
    """A refusal, with the facts and rows that are stored nearest the question."""
    lines = [f"I could not answer that. {refusal.reason}", *(f"- {reading}" for reading in refusal.readings)]
    if refusal.readings:
        return Answer(False, "\n".join(lines), readings=refusal.readings)
    names = _names(linked)
    iris = [name.iri for name in names if name.iri]
    matches = [] if iris else find(question[names[0].start : names[0].end] if names else question)
    iris += [match.index_value[0] for match in matches if match.index_name == "entity" and match.schema is None]
    things = list(dict.fromkeys(iris))[:_MOST_THINGS]
    with record.database.reading():
        claims = [claim for iri in things for claim in _nearest(iri, question, record)]
        facts = FactReader(record).facts(claims)
    # The quote of loaded data only repeats the fact.
    quoted = {fact_id(claim.edge) for claim in claims if not claim.loaded}
    listed = [_fact_line(fact, fact.id in quoted) for fact in facts]
    listed += [_row_line(match) for match in matches[:_MOST_THINGS] if match.schema and match.rows]
    if listed:
        lines += ["This is not an answer, but it is what is stored nearest the question:", *listed]
    return Answer(False, "\n".join(lines), citations=list(dict.fromkeys(fact.evidence[0] for fact in facts)))


def _fact_line(fact: Fact, with_quote: bool) -> str:
    quote = " ".join(fact.evidence[0].quote.split())
    return f'- {fact}: "{quote}"' if with_quote else f"- {fact}"


def _row_line(match: Match) -> str:
    cells = "; ".join(f"{name}: {value}" for name, value in match.rows[0].items() if value is not None)
    return f"- {match.schema}: {cells}"


def _names(linked: Sequence[Linked]) -> list[LinkedName]:
    """The surest first, and then the longest."""
    return sorted((name for one in linked for name in one.names), key=lambda name: (-name.score, name.start - name.end))


def _claims(iri: str, record: Record) -> list[StoredClaim]:
    """Those in which it is the subject come first."""
    claims = islice(record.claims.about(iri), _MOST_READ)
    return [claim for claim in claims if claim.status == "accepted" and claim.edge.predicate not in DESCRIPTIVE]


def _nearest(iri: str, question: str, record: Record) -> list[StoredClaim]:
    """Those whose property the question speaks of, and then those from a text."""
    asked, claims, label = roots(question), _claims(iri, record), record.ontology().label
    wanted = {predicate for predicate in {claim.edge.predicate for claim in claims} if asked & roots(label(predicate))}
    return sorted(claims, key=lambda claim: (claim.edge.predicate not in wanted, claim.loaded))[:_MOST_FACTS]


def _by_property(facts: Sequence[Fact], thing: Resource) -> list[str]:
    own, others = defaultdict(list), []
    for fact in facts:
        if fact.subject == thing:
            own[fact.predicate.label].append(fact.object.label)
        else:
            others.append(f"- {fact}")
    return [*(f"- {label}: {', '.join(values)}" for label, values in own.items()), *others]
