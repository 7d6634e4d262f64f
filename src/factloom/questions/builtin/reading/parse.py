"""The state of a sentence that is being read."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from factloom.ontology.terms import Requirement
from factloom.plans.plan import Link, Node, Plan, Query
from factloom.plans.vocabulary import Attribute, Relation
from factloom.questions.builtin.building.wrapping import has_match
from factloom.questions.builtin.items import Item
from factloom.questions.builtin.lexicon import lexicon_of
from factloom.questions.builtin.reading.conditions import yes_of
from factloom.questions.builtin.sentence import Sentence
from factloom.questions.builtin.sketch import Measure, Sketch, Thing
from factloom.questions.targets import Target

VALUE = "[NAME TEXT NUMBER DATE]"
_SAMPLES = 20
# "Oda, Vik or Sund", and "the tonnages of Tern and Gull"
_LIST = (
    rf"({VALUE}) (COMMA \1)* COMMA? OR \1"
    "| (?<= ^ [^THAT VERB RELATION]* ATTRIBUTE OF [ATTRIBUTE CLASS]?) NAME (COMMA NAME)* COMMA? AND NAME"
)


class Parse(Sentence):
    def __init__(self, items: Sequence[Item], target: Target, plan_part: Callable[[list[Item]], Query]) -> None:
        self.target, self.lexicon = target, lexicon_of(target.vocabulary)
        super().__init__(self._reordered(_with_lists(items)))
        self.plan_part = plan_part
        """Plans a question within the question."""
        self.sketch = Sketch(self, yes_or_no=self.tag(0) == "BE")
        self.things: dict[int, Thing] = {}
        """By the place of each item that is about one."""
        self.asking = not self.sketch.yes_or_no
        """Whether the question is still listing what it wants, rather than what must hold."""
        self.compared: Measure | None = None
        """What was last tested, which "over 900 tons and under 2000" tests again."""
        self.descending: bool | None = None

    def samples(self, attribute: Attribute) -> Sequence[object]:
        return self.target.samples(attribute.id, _SAMPLES)

    def is_used(self, relation: Relation, by: str | None = None) -> bool:
        """Whether a stored fact has it, or one about the entity with this IRI."""
        link = Plan(nodes=(Node("a", iri=by), Node("b")), links=(Link("a", relation.id, "b"),), select=())
        return self.lexicon.vocabulary.tables or has_match(link, self.target)

    def about(self, at: int) -> Measure:
        """The thing or the attribute that the item stands for."""
        item = self.items[at]
        period = item.meaning if item.tag == "ATTRIBUTE" and item.meaning in ("year", "month") else ""
        return Measure(self.things[at], None if item.tag == "NAME" else item.attribute, at=at, period=period)

    def things_before(self, at: int) -> dict[int, Thing]:
        """The nearest first."""
        return {place: self.things[place] for place in sorted(self.things, reverse=True) if place < at}

    def things_after(self, at: int) -> dict[int, Thing]:
        return {place: self.things[place] for place in sorted(self.things) if place > at}

    def fits(self, thing: Thing, requirement: Requirement) -> bool:
        return self.lexicon.fits(thing.classes, requirement)

    def open_end(self, link: Thing, at: int) -> Thing | None:
        """The one end of a table of links that no word stands for: the port in "Where does Tern call?"."""
        ends = [relation.range[0] for relation in self.lexicon.links(link.classes)]
        free = [end for end in ends if all(thing.classes != end for thing in self.sketch.things)]
        return self.sketch.add_thing(free[0], at) if len(free) == 1 else None

    def _reordered(self, items: list[Item]) -> list[Item]:
        """Puts "how many retired ships" as "how many ships retired", and "does Tern not" as "does not Tern"."""
        pairs = "(?<= COUNT) ATTRIBUTE CLASS | (?<= . BE) NAME NOT (?= [RELATION THAT VERB CLASS])"
        for start, end in (match.span() for match in Sentence(items).find_all(pairs)):
            first, second = items[start:end]
            if first.name or (first.attribute and yes_of(self.samples(first.attribute)) is not None):
                items[start:end] = second, first
        return items


def _with_lists(items: Sequence[Item]) -> list[Item]:
    """Values of one sort that are listed become one item."""
    merged = list(items)
    for match in reversed(list(Sentence(items).find_all(_LIST))):
        first, *others = (item for item in items[slice(*match.span())] if item.tag not in ("COMMA", "OR", "AND"))
        if all(_same_sort(first, other) for other in others):
            merged[slice(*match.span())] = [replace(first, others=tuple(others))]
    return merged


def _same_sort(first: Item, second: Item) -> bool:
    if first.name and second.name and not (first.attribute or second.attribute):
        return bool(first.name.classes & second.name.classes)
    return first.attribute == second.attribute or not (second.attribute or second.name)
