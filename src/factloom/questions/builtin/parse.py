"""The state of a row of items that is being read, and what all sorts of phrase need of it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

import regex

from factloom.extract.builtin.english import singular
from factloom.plans.plan import Aggregate, Query
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.conditions import as_number, is_one_of, yes_of
from factloom.questions.builtin.items import Item, Unreadable
from factloom.questions.builtin.lexicon import Lexicon, content_words
from factloom.questions.builtin.sketch import Fact, Measure, Sketch, Thing
from factloom.questions.builtin.things import Binder

Match = regex.Match[str]
Samples = Callable[[Attribute], Sequence[object]]

# "tonnage", "French ports", "the total tonnage", "the number of different ports"
MEASURE = r"(?P<how>(?:go?)?\#?)o?[lui]*(?:[CO]'(?=A))?(?P<what>A|V*[CO]+|V)"
# After an attribute, this makes it the subject of a test.
TESTED = r"[opybrmn]*[>tBVQND]"
_ALTERNATIVES = regex.compile(r"([VNQD])(?:,\1)*,?\|\1|(?<=^[^rvR]*Ao[AC]?)V(?:,V)*,?&V")


class Parse:
    def __init__(
        self, items: Sequence[Item], lexicon: Lexicon, samples: Samples, nested: Callable[[list[Item]], Query]
    ) -> None:
        self.items = _with_lists(items)
        for found in regex.finditer("(?<=#)AC", "".join(item.tag for item in self.items)):
            flag, noun = self.items[slice(*found.span())]
            if flag.attribute and yes_of(samples(flag.attribute)) is not None:  # "How many retired ships"
                self.items[slice(*found.span())] = noun, flag
        self.tags = "".join(item.tag for item in self.items)
        self.lexicon, self.samples, self.nested = lexicon, samples, nested
        self.sketch = Sketch(self.tags, yes_or_no=self.tags.startswith("b"))
        self.things = Binder(self.items, self.sketch, lexicon).bind()
        self.asking = not self.sketch.yes_or_no
        """Whether the question is still listing what it wants, rather than what must hold."""
        self.compared: Measure | None = None
        self.descending: bool | None = None

    def item(self, match: Match, group: str) -> Item:
        return self.items[match.start(group)]

    def follows(self, pattern: str, at: int) -> bool:
        return bool(regex.search(f"(?:{pattern})$", self.tags[:at]))

    def precedes(self, pattern: str, at: int) -> bool:
        return bool(regex.match(pattern, self.tags, pos=at))

    def about(self, at: int) -> Measure:
        item = self.items[at]
        period = item.meaning if item.tag == "A" and item.meaning in ("year", "month") else ""
        return Measure(self.things[at], None if item.tag == "V" else item.attribute, at=at, period=period)

    def measure(self, match: Match, counting: bool = False) -> Measure:
        """With `counting`, a noun stands for how many there are, as in "the most ships"."""
        measure, how = self._head(match), match["how"]
        attribute = measure.attribute
        if how.startswith("g") and (attribute or not how.endswith("#")):
            if attribute is None:
                raise Unreadable(self.item(match, "how"))
            return measure._replace(aggregate=cast(Aggregate, self.item(match, "how").meaning))
        if not (how or counting):
            return measure
        if attribute is None:
            if how.startswith("g") or (measure.thing.named and self.tags[measure.at] == "V"):
                raise Unreadable(*self.items[match.start() : match.end()])
            return measure._replace(aggregate="count")
        # "How many seats" asks for a stored number, and "how many years" for a count.
        said, named = self.items[measure.at].text.lower().split(), content_words(attribute.label)
        plural = any(word != singular(word) and word not in named and singular(word) in named for word in said)
        stored = as_number(measure.ref, attribute, self.samples(attribute)) or self.lexicon.is_time(attribute)
        if stored and not (self.lexicon.is_key(attribute) or "u" in match[0] or (plural and how)):
            return measure
        # Texts such as "1,200 (est.)" are amounts that cannot be added up, and their number is of no interest.
        figures = [sample for sample in self.samples(attribute) if regex.match(r"\W{0,3}\d", str(sample))]
        countable = stored or self.lexicon.is_key(attribute) or "u" in match[0]
        if not countable and (len(figures) > 1 or not (plural or how)):
            raise Unreadable(why=f"The values of {attribute.label} are not all numbers.")
        return measure._replace(aggregate="count_distinct")

    def _head(self, match: Match) -> Measure:
        """The last of "French cargo ships". The words before it say what it must have."""
        start, end = match.span("what")
        head = self.about(end - 1)
        for at in range(start, end):
            if self.tags[at] == "V":
                self.sketch.facts.append(Fact(self.things[at], at, is_one_of(self.items[at], self.things[at])))
            elif self.things[at] is not head.thing:
                if self.items[at].text.endswith("s"):
                    raise Unreadable(self.items[end - 1])
                self.sketch.facts.append(Fact(self.things[at], at))
                self.sketch.doubt += 0.5
        return head

    def open_end(self, link: Thing, at: int) -> Thing | None:
        """The one end of a table of links that no word stands for."""
        ends = [relation.range[0] for relation in self.lexicon.links(link.classes)]
        free = [end for end in ends if all(thing.classes != end for thing in self.sketch.things)]
        return self.sketch.add_thing(free[0], at) if len(free) == 1 else None


def _with_lists(items: Sequence[Item]) -> list[Item]:
    """Alternatives of one sort, such as "Oda, Vik or Sund", become one item."""
    listed, tags = list(items), "".join(item.tag for item in items)
    if denied := regex.search("(?<=.b)Vn(?=[RrvC])", tags):  # In "Which ports does Tern not call at?", Tern is denied.
        listed[denied.start() : denied.end()] = reversed(listed[denied.start() : denied.end()])
    for match in reversed(list(_ALTERNATIVES.finditer(tags))):
        first, *others = [item for item in items[match.start() : match.end()] if item.tag in "VNQD"]
        if all(_same_sort(first, other) for other in others):
            listed[match.start() : match.end()] = [replace(first, others=tuple(others))]
    return listed


def _same_sort(first: Item, second: Item) -> bool:
    if first.name and second.name and not (first.attribute or second.attribute):
        return bool(first.name.classes & second.name.classes)
    return first.attribute == second.attribute or not (second.attribute or second.name)
