"""Which thing each word is about, and which things the named relations join."""

from collections.abc import Iterator, Sequence
from itertools import product

import regex

from factloom.extract.builtin.english import lemmas, tag_of
from factloom.names import words
from factloom.ontology.terms import Requirement
from factloom.plans.vocabulary import Relation
from factloom.questions.builtin.items import Item, Unreadable
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.sketch import Edge, Fact, Sketch, Thing

# From an attribute to its owner: "the name and age of each young teacher", and "the oldest teacher".
_OWNER_AFTER = regex.compile(r"A(?:[,&]+[g^#ui]*A)*[op][elu^#fN]*[AV]??(?P<owner>[COV])|[V^]N?V?(?P<owner>[CO])")
# A name that is not stored, at one end of a relation: "call at Atlantis".
_UNKNOWN_END = regex.compile(r"(?<=R[pyo]?|Oo)Q|Q(?=[br]*R|'O)")


class Binder:
    def __init__(self, items: Sequence[Item], sketch: Sketch, lexicon: Lexicon) -> None:
        self._items, self._tags, self._sketch, self._lexicon = items, sketch.tags, sketch, lexicon
        self.things: dict[int, Thing] = {}
        """By the place of each item that is about one."""

    def bind(self) -> dict[int, Thing]:
        for at, item in enumerate(self._items):
            if item.tag in "CO":
                self.things[at] = self._noun(at, item)
        for at, item in enumerate(self._items):
            if self._is_name(item):
                self.things[at] = self._named(at, item)
                self.things[at].named = True
            elif _UNKNOWN_END.match(self._tags, at):
                self.things[at] = self._sketch.add_thing(frozenset(), at)
        for at, item in enumerate(self._items):
            if at not in self.things and (item.attribute or item.name):
                self.things[at] = self._owner(at, item)
        # Names that "and" or "or" joins are most likely of one sort.
        for pair in regex.finditer("[VQ][&|,]+n?p?[VQ]", self._tags, overlapped=True):
            first, second = self._items[pair.start()], self._items[pair.end() - 1]
            self._sketch.doubt += (0.5 + (first.stored or second.stored)) * (first.attribute != second.attribute)
        for at, item in enumerate(self._items):
            if item.relation:
                self._relate(at, item, item.relation)
        return self.things

    def _noun(self, at: int, item: Item) -> Thing:
        classes = frozenset({item.of.id}) if item.of else _classes(_ends(item.relation)[0] if item.relation else ())
        for before, thing in self._before(at):
            between, earlier = self._tags[before + 1 : at], self._items[before]
            beside = regex.fullmatch("r?b?|r?bn", between) and self._may_be(thing.classes, classes)
            again = (earlier.of, earlier.relation) == (item.of, item.relation) and not self._turns(thing, before, at)
            if again or (beside and between != "r" and not (earlier.relation and item.relation)):
                thing.classes |= frozenset() if "n" in between else classes
                return thing
        return self._sketch.add_thing(classes, at, said=True)

    def _is_name(self, item: Item) -> bool:
        if item.name is None or item.name.iri:
            return item.name is not None
        return any(item.attribute in self._lexicon.names_of(id) for id in item.name.classes)

    def _named(self, at: int, item: Item) -> Thing:
        """The noun beside a name is the same thing, and "at Oda but not at Vik" speaks twice of one port."""
        classes = item.name.classes if item.name else frozenset()
        for place, thing in sorted(self.things.items(), key=lambda entry: abs(entry[0] - at)):
            if place < at and "=" in (self._tags[at - 1], self._tags[place - 1]):
                continue  # What follows "than" stands apart.
            low, high = sorted((place, at))
            between = self._tags[low + 1 : high]
            if place > at:
                as_a = self._items[at + 1].text == "as" and between in ("p", "pi")
                asked = self._tags.startswith("bVOo") and place == 2
                same = as_a or asked or between + self._tags[place] in ("C", "bC")
            elif self._tags[place] == "V":
                terms = [(other.of, other.relation) for other in self._items]
                fresh = [i for i in range(low + 1, high) if self._tags[i] in "COR" and terms[i] not in terms[:i]]
                same = not fresh and (not between or bool({*between} & {*"&|n"}))
            elif item.attribute in (other.attribute for other in self._items[low:high] if other.tag == "A"):
                same = not self._turns(thing, low + 1, high)
            else:
                same = bool(regex.fullmatch("[rbnm]*" if self._tags[place] == "O" else "[rbnmo]*", between))
                same = same and (between != "o" or place > 1) and between != "r"
            if same and self._may_be(classes, thing.classes):
                thing.classes = thing.classes or classes
                return thing
        return self._sketch.add_thing(classes, at)

    def _may_be(self, classes: frozenset[str], others: frozenset[str]) -> bool:
        return self._lexicon.fits(classes, tuple(frozenset({id}) for id in others))

    def _owner(self, at: int, item: Item) -> Thing:
        domain = item.attribute.domain if item.attribute else ()
        domain = (item.name.classes,) if item.name and item.name.classes else domain
        verb = self._tags.find("rC")
        if item.meaning == "when" and verb >= 0 and not self._fit(self.things[verb + 1], domain):
            raise Unreadable(item)  # "When did Ann order?" asks for the time of the order.
        after = _OWNER_AFTER.match(self._tags, at)
        owner = self.things.get(after.start("owner")) if after else None
        beside = self._tags[at - 1 : at] in ("C", "O", "'") and item.tag == "A"
        nouns = (place for place, _ in self._before(at) if self._tags[place] in "COV" and self._tags[place - 1] != "=")
        earlier = [self.things[place] for place in nouns]
        later = [thing for place, thing in sorted(self.things.items()) if place > at]
        # After a full stop, "and" or "their", the sentence's subject is as likely as the last thing named.
        resumed = regex.search(r"[.i][^CO]*$|[&|][^CO]*$", self._tags[:at]) and not beside
        likely = [owner] if owner and not beside else [*earlier[-1:] * bool(resumed), *earlier[:1]] or later[:1]
        if item.tag == "A" and self._tags[at + 1 : at + 2] in ("V", "b", "o"):
            value = next((i for i in (at + 1, at + 2) if self._tags[i : i + 1] == "V"), None)
            if value in self.things and self._items[value].attribute == item.attribute:
                return self.things[value]
        if item.attribute and likely and (owner or regex.search(r"Cr?\^?$", self._tags[:at])):
            own = (other for id in likely[0].classes for other in self._lexicon.attributes_of(id))
            if not self._fit(likely[0], domain) and any(other.label == item.attribute.label for other in own):
                raise Unreadable(item)  # The thing has its own attribute of that name.
        for rank, thing in enumerate([*likely, *earlier, *later, *self._sketch.things]):
            if self._fit(thing, domain):
                self._sketch.doubt += 0.05 * rank if thing in likely else 0.6 if owner or beside else 0.3
                self._sketch.doubt += 0.6 * bool(owner and not beside and thing.said and thing.at > owner.at)
                thing.classes = thing.classes or _classes(domain)
                return thing
        if likely and (item.tag in "ND" or item.meaning in ("when", "where")):
            raise Unreadable(item)  # It is the time or place of something else.
        if owner and regex.match("(?<![g#^]o?)Ao", self._tags, pos=at) and self._is_of_members(item, owner):
            raise Unreadable(item)
        self._sketch.doubt += 1.2 if beside else (0.6 if item.tag in "^>a" else 0.3) * bool(likely)
        return self._sketch.add_thing(_classes(domain), at)

    def _is_of_members(self, item: Item, owner: Thing) -> bool:
        """The age of a ship is not that of its crew."""
        lexicon, domain = self._lexicon, item.attribute.domain if item.attribute else ()
        names = [name for id in _classes(domain) for name in lexicon.names_of(id)]
        back = any(link.domain == domain and self._fit(owner, link.range) for link in lexicon.relations)
        return back and bool(names) and item.attribute not in names and " " not in item.text

    def _relate(self, at: int, item: Item, relation: Relation) -> None:
        doubt, agent, other, turned = min(self._pairs(at, item, relation), key=lambda pair: pair[0], default=_NO_PAIR)
        if (agent is None and other is None) or (item.meaning == "implied" and None in (agent, other)):
            raise Unreadable(item)
        self._sketch.doubt += doubt
        wanted = _ends(relation)[:: -1 if turned else 1]
        ends = []
        for thing, requirement in zip((agent, other), wanted, strict=True):
            if thing is None:
                thing = self._sketch.add_thing(_classes(requirement), at)
                self.things.setdefault(at, thing)
                self._sketch.facts.append(Fact(thing, at))
            thing.classes = thing.classes or _classes(requirement)
            ends.append(thing)
        subject, object = ends if _agent_is_subject(relation) != turned else ends[::-1]
        if (edge := Edge(subject, relation, object, said=True)) not in self._sketch.edges:
            self._sketch.edges.append(edge)

    def _pairs(self, at: int, item: Item, relation: Relation) -> Iterator["_Pair"]:
        """Who may do it and to whom, with the doubt of each choice. None is a thing that no word stands for."""
        before = dict.fromkeys(thing for _, thing in self._before(at))
        left: _Choices = [(0.15 * rank, thing) for rank, thing in enumerate(before)]
        after = dict.fromkeys(thing for place, thing in sorted(self.things.items()) if place > at)
        right: _Choices = [(0.15 * rank, thing) for rank, thing in enumerate(after)]
        unsaid: _Choices = [(0.6, None)]
        following = self._tags[at + 1 : at + 2]
        if item.tag == "O":
            near, far = (right, left) if following in ("o", "p") else (left, right)
            agents: _Choices = [(0, self.things[at])]
            others = [*near, *((doubt + 0.3, thing) for doubt, thing in far), *unsaid]
        else:
            agents, others = [*left, *unsaid], [*right, *((doubt + 0.2, thing) for doubt, thing in left), *unsaid]
        for (first_doubt, first), (second_doubt, second) in product(agents, others):
            agent, other = (second, first) if following == "y" and item.tag == "R" else (first, second)
            for turned in (False, True)[: 1 + (item.tag == "R")]:
                ends = zip((agent, other), _ends(relation)[:: -1 if turned else 1], strict=True)
                if agent is not other and all(thing is None or self._fit(thing, end) for thing, end in ends):
                    yield first_doubt + second_doubt + 0.1 * turned, agent, other, turned

    def _before(self, at: int) -> list[tuple[int, Thing]]:
        return sorted(((place, thing) for place, thing in self.things.items() if place < at), key=lambda e: -e[0])

    def _turns(self, thing: Thing, start: int, end: int) -> bool:
        """Whether a relation among these items leads from the thing's class back to it."""
        relations = (item.relation for item in self._items[start:end] if item.relation)
        return any(self._fit(thing, relation.domain + relation.range) for relation in relations)

    def _fit(self, thing: Thing, requirement: Requirement) -> bool:
        return self._lexicon.fits(thing.classes, requirement)


_Choices = list[tuple[float, Thing | None]]
_Pair = tuple[float, Thing | None, Thing | None, bool]
_NO_PAIR: _Pair = (0, None, None, False)


def _classes(requirement: Requirement) -> frozenset[str]:
    return frozenset(id for group in requirement if len(group) == 1 for id in group)


def _agent_is_subject(relation: Relation) -> bool:
    """True of "owns" and "member of", and false of "owned by" and "has owner"."""
    last = words(relation.label).rpartition(" ")[2]
    return tag_of(last) in ("o", "p") or (tag_of(last) in ("z", "v") and "VERB" in lemmas(last))


def _ends(relation: Relation) -> tuple[Requirement, Requirement]:
    """What its agent must be, and what the other end must."""
    return (relation.domain, relation.range) if _agent_is_subject(relation) else (relation.range, relation.domain)
