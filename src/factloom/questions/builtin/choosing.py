"""The one best reading of a question, or the readings between which the user must choose."""

from collections.abc import Sequence
from typing import NamedTuple

from factloom.plans.plan import Query
from factloom.plans.vocabulary import Vocabulary
from factloom.questions.builtin.items import MARGIN, Item
from factloom.questions.builtin.reading.names import notes_on_names
from factloom.questions.planning import Planned, Unplanned
from factloom.questions.targets import Target

MOST_RIVALS = 10
# Past this doubt, too many answers are wrong. A short question bears more, as it has fewer ways to be misread.
_MOST_DOUBT, _SHORT = 1.6, 13


class Reading(NamedTuple):
    doubt: float
    query: Query
    items: Sequence[Item]
    path: str = ""
    """The wording of the path that it took, where several were as short."""


def choose(readings: Sequence[Reading], target: Target) -> Planned | Unplanned:
    ranked = sorted(readings, key=lambda one: one.doubt)
    best, rivals = ranked[0], list[Reading]()
    for reading in ranked:
        if reading.doubt < best.doubt + MARGIN and all(reading.query != rival.query for rival in rivals):
            rivals.append(reading)
    doubt = best.doubt - sum(map(_borne_out, best.items))
    if doubt > _MOST_DOUBT * min(2, max(1, _SHORT / len(best.items))):
        return Unplanned("I would have to guess at too many of the question's words. Use the data's own names.")
    if chosen := best if len(rivals) == 1 else _settled(rivals, target):
        return Planned(
            chosen.query, round(min(0.95, 1 - best.doubt / 10), 2), tuple(notes_on_names(chosen.items, target))
        )
    shared = set.intersection(*(set(rival.items) for rival in rivals))
    wordings = []
    for rival in rivals:
        own = [_wording(item, target.vocabulary) for item in rival.items if item not in shared and item.tag != "THAT"]
        wordings.append(", ".join(own + [f"linked by {rival.path}"] * bool(rival.path)) or "as the data's own names")
    return Unplanned("The question can be read in more than one way.", list(dict.fromkeys(wordings)))


def _borne_out(item: Item) -> float:
    """The doubt that made a sense a last resort, but that is no guess once nothing else fits."""
    if item.name and item.name.shortened:
        return 0.7
    return 1 if item.tag in ("TEXT", "UNIT") else 0.4 if item.tag == "VERB" else 0


def _settled(rivals: Sequence[Reading], target: Target) -> Reading | None:
    """The data may make the choice needless."""
    if len(rivals) > MOST_RIVALS:
        return None
    names = {tuple(item.name.iri or item.name.value for item in one.items if item.name) for one in rivals}
    results = [sorted(map(_comparable, target.run(one.query).rows)) for one in rivals]
    if len(names) == 1:
        return rivals[0] if all(result == results[0] for result in results) else None
    # In "Ann from Sales", the second name tells which Ann is meant.
    namesakes = len({(one.path, *(item for item in one.items if not item.name)) for one in rivals}) == 1
    found = [rival for rival, result in zip(rivals, results, strict=True) if result]
    return found[0] if namesakes and len(found) == 1 and len(min(names)) > 1 else None


def _comparable(row: Sequence[object]) -> str:
    """A sum of floats can differ in its last digits from plan to plan."""
    return repr([f"{cell:.10g}" if isinstance(cell, float) else cell for cell in row])


def _wording(item: Item, vocabulary: Vocabulary) -> str:
    def labels(ids: frozenset[str]) -> str:
        return " or ".join(sorted(vocabulary.classes[id].label for id in ids))

    if item.name and item.name.iri:
        kind = f"the {labels(item.name.classes)} " if item.name.classes else ""
        return f'"{item.text}" as {kind}{item.name.value} <{item.name.iri}>'
    if item.attribute:
        owner = "".join(f" of {labels(group)}" for group in item.attribute.domain[:1])
        value = f"{item.name.value}, " if item.name else ""
        return f'"{item.text}" as {value}the {item.attribute.label}{owner}'
    if item.relation:
        return f'"{item.text}" as the link {item.relation.label}'
    return f'"{item.text}" as {item.of.label if item.of else "a sum" if item.meaning == "sum" else "an ordinary word"}'
