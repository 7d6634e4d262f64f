"""When no query can be made: what is stored near the question, clearly marked as no answer."""

from collections.abc import Callable, Sequence

from factloom.questions.answers import Answer
from factloom.questions.attempts import Linked
from factloom.questions.planning import Unplanned
from factloom.results import Fact
from factloom.search.match import Match

_MOST_THINGS = 3
_MOST_FACTS = 5


def related(
    question: str,
    refusal: Unplanned,
    linked: Sequence[Linked],
    find: Callable[[str], list[Match]],
    facts: Callable[..., list[Fact]],
) -> Answer:
    lines = [f"I could not answer that. {refusal.reason}", *(f"- {reading}" for reading in refusal.readings)]
    if refusal.readings:
        return Answer(False, "\n".join(lines), readings=refusal.readings)
    names = sorted(
        (name for one in linked for name in one.names), key=lambda name: (-name.score, name.start - name.end)
    )
    iris = [name.iri for name in names if name.iri]
    matches = [] if iris else find(question[names[0].start : names[0].end] if names else question)
    iris += [match.index_value[0] for match in matches if match.index_name == "entity" and match.schema is None]
    found = [fact for iri in list(dict.fromkeys(iris))[:_MOST_THINGS] for fact in facts(about=iri)[:_MOST_FACTS]]
    nearest = list({fact.id: fact for fact in found}.values())
    listed = [f'- {fact}: "{" ".join(fact.evidence[0].quote.split())}"' for fact in nearest]
    listed += [
        f"- {match.schema}: "
        + "; ".join(f"{name}: {value}" for name, value in match.rows[0].items() if value is not None)
        for match in matches[:_MOST_THINGS]
        if match.schema and match.rows
    ]
    lines += ["This is not an answer, but it is what is stored nearest the question:", *listed] if listed else []
    return Answer(False, "\n".join(lines), citations=list(dict.fromkeys(fact.evidence[0] for fact in nearest)))
