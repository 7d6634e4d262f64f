"""Reads a row of items from left to right, a phrase at a time. Every item must find its place in some phrase."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

import regex

from factloom.plans.plan import Aggregate, Call, Operator, Query, Ref, Subquery, Value, call
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.conditions import as_number, compare, has_word, is_set
from factloom.questions.builtin.items import Item, Unreadable
from factloom.questions.builtin.lexicon import Lexicon, content_words
from factloom.questions.builtin.sketch import Fact, Measure, Rank, Sketch, Thing, Threshold
from factloom.questions.builtin.things import Binder

Match = regex.Match[str]
Samples = Callable[[Attribute], Sequence[object]]

_LIST = regex.compile(r"([VNQD])(?:,\1)*,?\|\1(?![CO])|([VNQ])(?:,\2)*,?\|\2|(?<=^[^rvRb]*b?[^rvRb]*Ao)V(?:,V)*,?&V")
_NOUN = r"(?:V*[CO]+|V)"
# "the total tonnage", "the number of different ports", "tonnage", "ships"
_MEASURE = rf"(?P<how>(?:go?)?\#?)o?[lui]*(?:[CO]'(?=A))?(?P<what>A|{_NOUN})"
_LIMIT = r"(?:(?P<op>>)=?|(?P<op>B)(?P<value>N)&)?(?P<value>N)(?P<op>z)?"
# The thing that a name or number with no attribute picks out: "ship 3", "the tonnage of Titanic", "call at Atlantis".
_SLOT = regex.compile(
    r"(?<=(?P<thing>[CO])(?:[rbn]*m|b)?)[QN]|(?<=(?P<thing>[CO])[rbn]*)t|(?<=(?P<thing>A)[ob]?)Q|Q(?='?(?P<thing>A))"
    r"|(?<=r(?P<link>C)p)Q|Q(?=r(?P<link>C))"
)
_CONDITION = (
    r"(?:(?P<a>A)(?:(?<=rA)o[CO](?=b))?(?P<gap>[opybrmn]*))?(?:(?P<op>[>tB])t?(?P<a>A)?=?p?)?"
    r"(?P<value>[VQND])(?:(?<=B.*)&(?P<value>[ND]))?(?P<unit>U)?(?P<op>z(?![ND]))?(?:(?P<inside>pi?)?(?P<a>[Aa]))?"
)


class Parser:
    def __init__(
        self, items: Sequence[Item], lexicon: Lexicon, samples: Samples, nested: Callable[[list[Item]], Query]
    ) -> None:
        self._items = _with_lists(items)
        self._tags = "".join(item.tag for item in self._items)
        self._lexicon, self._samples, self._nested = lexicon, samples, nested
        self._sketch = Sketch(self._tags, yes_or_no=self._tags.startswith("b"))
        self._things = Binder(self._items, self._sketch, lexicon).bind()
        self._asking = not self._sketch.yes_or_no
        """Whether the question is still listing what it wants, rather than what must hold."""
        self._compared: int | None = None
        self._descending: bool | None = None

    def parse(self) -> tuple[Sketch, list[Item]]:
        at = 0
        while at < len(self._tags):
            at = self._phrase(at)
        self._finish()
        return self._sketch, self._items

    def _phrase(self, at: int) -> int:
        for pattern, read in _PHRASES:
            match = pattern.match(self._tags, at)
            while match:
                if read(self, match):
                    return match.end()
                # The last word may belong to the next phrase.
                match = pattern.match(self._tags, at, match.end() - 1) if read is Parser._condition else None
        raise Unreadable(self._items[at])

    def _ordering(self, match: Match) -> bool:
        """ "sorted by age", "in descending order of the number of ships", "from old to young"."""
        directions = [self._items[at] for at in match.starts("direction")]
        if directions:
            self._descending = any(item.meaning == "max" for item in directions)
        implied = [at for at in match.starts("direction") if self._items[at].attribute]
        if match["what"] or (implied and not self._sketch.order):
            measure = self._measure(match) if match["what"] else self._attribute(implied[0])
            self._sketch.order.append(Rank(measure, False))
        self._descending = bool(self._descending)
        self._asking = False
        return True

    def _by(self, match: Match) -> bool:
        """ "the top 3 ships by tonnage", "the average tonnage by company"."""
        if self._sketch.limit or {*"sd"} & {*self._tags}:
            self._sketch.order.append(Rank(self._measure(match), False))
            return True
        aggregated = any(output.aggregate for output in self._sketch.outputs)
        return aggregated and self._tags[match.start() - 1] not in "vR" and self._each(match)

    def _each(self, match: Match) -> bool:
        measure = self._measure(match)
        if {*"g#^"} & {*self._tags}:
            self._sketch.groups.append(measure)
        elif not self._asking and self._tags[match.start() - 1] != "o":
            return False
        elif measure.attribute or not self._sketch.outputs:
            self._sketch.outputs.append(measure)
        return True

    def _threshold(self, match: Match) -> bool:
        """ "more than two ships", "a total tonnage over 900"."""
        op = self._items[match.start("op")].meaning if match["op"] else "="
        number = self._items[match.start("value")]
        if number.attribute or number.others or (match["op"] and self._items[match.start("op")].attribute):
            return False
        if match.start("value") < match.start("what") and not match["op"] and self._asking:
            self._sketch.limit = int(number.number)
            return match["what"][-1] != "A" and self._noun(match)
        measure = self._measure(match, counting=True)
        if match["total"] and measure.attribute:
            measure = measure._replace(aggregate="sum")
        if measure.aggregate is None:
            return False
        self._asking = False
        if measure.attribute is None and (op, number.number) in ((">=", 1), (">", 0)):
            self._sketch.facts.append(Fact(measure.thing, measure.at))
        else:
            for one, at in zip((op,) if op else (">=", "<="), match.starts("value"), strict=True):
                self._sketch.thresholds.append(
                    Threshold(measure, call(cast(Operator, one), Value(self._items[at].number)))
                )
        return True

    def _aggregates(self, match: Match) -> bool:
        """ "the average and the highest tonnage", "how many ships"."""
        leading = [self._items[at] for at in match.starts("first")]
        measure = self._measure(match)
        if any(item.tag == "^" for item in leading):
            opening = regex.search(r"(?:^|[wb&,.ip])$", self._tags[: match.start()]) and self._asking
            if not (opening and measure.attribute) or any(
                i.attribute not in (None, measure.attribute) for i in leading
            ):
                return False
        if leading and (measure.attribute is None or (measure.aggregate or "").startswith("count")):
            raise Unreadable(*leading)
        hows = [cast(Aggregate, item.meaning) for item in leading] or [measure.aggregate]
        self._sketch.outputs += [measure._replace(aggregate=how) for how in hows]
        return True

    def _superlative(self, match: Match) -> bool:
        """ "the oldest", "the 3 highest tonnages", "the most ships", "the most common port", "tonnage is lowest"."""
        at = match.start("best")
        item = self._items[at]
        if match["limit"]:
            self._sketch.limit = int(self._items[match.start("limit")].number)
        if match["common"]:
            measure = self._commonest(match)
        elif item.attribute and not match["what"]:
            measure = self._attribute(at)
        elif not match["what"] or item.attribute not in (None, self._items[match.end("what") - 1].attribute):
            return False
        elif item.text.lower() == "top" and match["limit"] and match["what"] != "A":
            self._descending = self._descending if "^" in self._tags[match.end() :] else True
            return self._noun(match)
        elif match["what"] == "A" or match["how"] or item.text.lower() in ("most", "least", "fewest"):
            measure = self._measure(match, counting=True)
            if measure.attribute and not measure.aggregate and match["total"]:
                measure = measure._replace(aggregate="sum")
        else:
            return False
        if self._sketch.best:
            raise Unreadable(item)
        self._sketch.best = Rank(measure, item.meaning == "max")
        if match["what"] == "A" and match["limit"] and not self._sketch.outputs:
            self._sketch.outputs.append(measure)
        return True

    def _commonest(self, match: Match) -> Measure:
        if match["what"]:
            listed = match["what"] == "A" and regex.search(r"&$|^[^CA]*$", self._tags[: match.start()])
            self._sketch.outputs += [self._measure(match)] * bool(listed or not self._sketch.outputs)
        if not self._sketch.outputs:
            raise Unreadable(self._items[match.start("best")])
        kind = self._measure(match) if match["what"] else self._sketch.outputs[0]
        if any(
            not o.aggregate and o[: 1 + bool(kind.attribute)] != kind[: 1 + bool(kind.attribute)]
            for o in self._sketch.outputs
        ):
            raise Unreadable(self._items[match.start("common")])
        others = [thing for thing in self._sketch.things if thing is not kind.thing]
        if kind.attribute and not (others and kind.thing.said):
            return Measure(kind.thing, None, "count", match.end())
        if not others:
            toward = [r for r in self._lexicon.relations if r.range and self._lexicon.fits(kind.thing.classes, r.range)]
            if len(toward) != 1 or not toward[0].domain:
                raise Unreadable(self._items[match.start("common")])
            others = [self._sketch.add_thing(toward[0].domain[0], match.end())]
        return Measure(others[0], None, "count", match.end())

    def _against_another(self, match: Match) -> bool:
        """ "older than the average", "a higher tonnage than Tern": the rest is a question of its own."""
        places = [at for at in (*match.starts("a"), match.start("op")) if self._items[at].attribute]
        if len({self._items[at].attribute for at in places}) != 1:
            return False
        measure, op = self._attribute(places[0]), self._items[match.start("op")].meaning
        rest, own = self._items[match.start("rest") : match.end()], Item("A", attribute=measure.attribute)
        if match["rest"] == "a":
            rest = [replace(rest[0], tag="A")]
        if rest[0].tag == "A" and len(rest) == 1 and rest[0].attribute:
            other: Ref | Subquery = Ref(measure.thing.var, rest[0].attribute.id)
        else:
            stated = regex.match(r"g|\^(?=A)", match["rest"])
            how = rest.pop(0) if stated else Item("^", meaning="max" if op[0] == ">" else "min")
            other = Subquery(self._nested([how, *(rest if rest and rest[0].tag == "A" else [own, Item("o"), *rest])]))
        inner = {self._things.get(at) for at in range(match.start("rest"), match.end())}
        outer = {thing for at, thing in self._things.items() if not match.start("rest") <= at < match.end()}
        self._sketch.things = [thing for thing in self._sketch.things if thing in outer or thing not in inner]
        self._sketch.edges = [e for e in self._sketch.edges if {e.subject, e.object} <= {*self._sketch.things}]
        self._sketch.facts = [fact for fact in self._sketch.facts if fact.thing in self._sketch.things]
        return self._fact(measure.thing, match, call(cast(Operator, op), measure.ref, other))

    def _condition(self, match: Match) -> bool:
        """ "over 900 tons", "whose name is not Tern", "launched between 1990 and 1999", "Oda"."""
        ops = [self._items[at] for at in match.starts("op")]
        values = [self._items[at] for at in match.starts("value")]
        op = ops[-1].meaning or "between" if ops else "="
        if not self._is_whole(match):
            return False
        if match["inside"] and values[0].tag == "Q" and self._items[match.start("inside")].text == "in":
            op = "contains"
        places = [at for at in range(*match.span()) if self._items[at].attribute]
        if op[0] in "cse":
            places = [at for at in places if self._items[at].tag == "A"]
        if len({self._items[at].attribute for at in places}) > 1 or (op == "between") != (len(values) == 2):
            return False
        if values[0].name and values[0].name.iri and op == "=":
            iris = [Value(one.name.iri) for one in (values[0], *values[0].others) if one.name]
            thing = self._things[match.start("value")]
            return not places and self._fact(thing, match, call("in" if iris[1:] else "=", Ref(thing.var), *iris))
        measure = self._attribute(places[0]) if places else self._implied(match, op)
        if measure is None or measure.attribute is None:
            return False
        if match["unit"] and not self._has_unit(measure.attribute, self._items[match.start("unit")]):
            unit = self._items[match.start("unit")].text
            raise Unreadable(
                why=f'The data does not say that {measure.attribute.label} is in {unit}. Leave "{unit}" out.'
            )
        samples = self._samples(measure.attribute) if values[0].tag == "N" else ()
        tests = [
            compare(measure.ref, measure.attribute, one, value, samples)
            for one, value in zip((">=", "<=") if op == "between" else (op,), values, strict=True)
        ]
        self._compared = places[0] if places else self._compared
        test = tests[0] if len(tests) == 1 else call("and", *tests)
        return self._fact(measure.thing, match, call("not", test) if "n" in (match["gap"] or "") else test)

    def _is_whole(self, match: Match) -> bool:
        """False where a word at either end belongs to another phrase."""
        value, gap = self._items[match.start("value")], match["gap"]
        if value.tag == "N" and not value.attribute and regex.match(r"(?<=[Nz])u?[COA]", self._tags, pos=match.end()):
            return False
        if gap is None or match["op"] == "t" or value.tag == "V":
            return not (match["inside"] and value.tag in "ND" and self._tags[match.start()] != "A" and not match["op"])
        asked = self._asking and regex.search(r"^[wW]b?[lu]*$|&i?$", self._tags[: match.start()])
        return "r" not in gap and not (asked and (value.tag == "Q" or gap) and not self._sketch.facts)

    def _has_unit(self, attribute: Attribute, unit: Item) -> bool:
        age = has_word(attribute, "age") and unit.text.startswith("year")
        return age or has_word(attribute, unit.text)

    def _implied(self, match: Match, op: str) -> Measure | None:
        """What is compared, when the phrase does not say."""
        before, value = self._tags[: match.start()], self._items[match.start("value")]
        if self._compared is not None and regex.search(r"[&|][bpn]*$", before):
            return self._attribute(self._compared) if value.tag != "Q" or op != "=" else None
        if op != "=" and (last := regex.search(r"A(?=(?:o[CO])?[rb]*$)" if op[0] in "cse" else "A(?=r?b$)", before)):
            return self._attribute(last.start())
        thing = self._things.get(match.start("value"))
        if thing is None and (slot := _SLOT.match(self._tags, match.start())):
            thing = self._things[slot.start("link" if slot["link"] else "thing")]
            thing = self._open_end(thing, match.start()) if slot["link"] else thing
        if thing is None or (value.tag == "N" and op != "="):
            return None
        if value.tag == "Q" and op == "=" and (value.number or ("n" in before and value.text == value.meaning)):
            return None
        choose = self._lexicon.key_of if value.tag == "N" else self._lexicon.names_of
        found = [attribute for id in sorted(thing.classes) for attribute in choose(id)]
        if value.tag != "N" and not found and not self._lexicon.vocabulary.tables:
            found = [self._lexicon.vocabulary.attributes["label"]]
        thing.named = thing.named or op == "="
        return Measure(thing, found[0]) if found else None

    def _open_end(self, link: Thing, at: int) -> Thing | None:
        """The one end of a table of links that no other word stands for."""
        ends = [relation.range[0] for relation in self._lexicon.links(link.classes)]
        free = [end for end in ends if all(thing.classes != end for thing in self._sketch.things)]
        return self._sketch.add_thing(free[0], at) if len(free) == 1 else None

    def _fact(self, thing: Thing, match: Match, condition: Call | None) -> bool:
        before = self._tags[: match.start()]
        if (
            regex.search(r"(?:rn|nr)$", before)
            and not thing.said
            and any(o.thing is thing and o.attribute for o in self._sketch.outputs)
        ):
            return False  # "cities that have no port in Norway" cannot be told from one port at a time.
        self._sketch.facts.append(Fact(thing, match.end() - 1, condition))
        if match[0] == "V" and not thing.named and self._is_wanted(match) and not self._sketch.outputs:
            self._sketch.outputs.append(Measure(thing, at=match.start()))
        return True

    def _is_wanted(self, match: Match) -> bool:
        """Whether a noun is one of the things asked for."""
        before = self._tags[: match.start()]
        listed = regex.search(r"(?:^[wW]?b?|[&,.][wb]*|^p[wW]|[.,][wW]b?)[elu]*(?:[CV]')?(?:N?\^N?)?[VA]*$", before)
        listed = listed and not (before.endswith("A") and self._sketch.outputs)
        return bool((self._asking and listed) or regex.search("[&r,]i$", before)) and not regex.match(
            r"'|(?<=V)[COV]|A(?![opybrmn]*[>tBVQND])", self._tags, pos=match.end()
        )

    def _bare_attribute(self, match: Match) -> bool:
        at = match.start()
        measure = self._attribute(at)
        before = self._tags[:at]
        meaning = self._items[at].meaning
        if (
            meaning == "implied"
            or measure.attribute is None
            or (meaning == "where" and regex.search("R|VrC", self._tags))
        ):
            return False
        test = is_set(measure.ref, self._samples(measure.attribute))
        describes = self._tags[at + 1 : at + 2] in ("C", "V") or regex.search(r"[rnCOV]b*$", before)
        held = regex.search(r"(?:[COV]r[rb]*n?|n)[rb]*$", before)
        if (describes and test.op == "=") or (held and self._tags[at + 1 : at + 2] in ("", *".&|")):
            return self._fact(measure.thing, match, test)
        repeated = any(output.attribute == measure.attribute for output in self._sketch.outputs)
        if not repeated and (
            held or regex.search(r"A[op]?$", before) or (self._tags[at + 1 : at + 2] == "C" and before[-1:] not in "wW")
        ):
            return False
        if self._sketch.yes_or_no or (regex.search(r"[CO][bp]+$", before) and self._sketch.outputs and "." not in before):
            return False
        self._sketch.outputs.append(measure)
        if before == "w" and self._items[0].text.lower() in ("what", "which") and self._tags.count("A") == 1:
            self._sketch.distinct = not {measure.attribute} & {
                *(a for id in measure.thing.classes for a in self._lexicon.names_of(id))
            }
        return True

    def _noun(self, match: Match) -> bool:
        measure = self._measure(match)
        after = self._tags[match.end() :]
        if self._is_wanted(match):
            self._sketch.outputs.append(measure)
        elif regex.match(r"[&|]C(?![A'])", after) and self._sketch.outputs:
            other = self._things[match.end() + 1]
            if (not self._asking and self._sketch.outputs[0].thing in (other, measure.thing)) or {
                *map(_label, self._sketch.outputs)
            } <= {a.label for id in other.classes for a in self._lexicon.attributes_of(id)}:
                return False  # "the cities of owners and vets" is about two sets of cities.
        verb = regex.match(r"(?<=r)Cp", self._tags, pos=match.start()) and self._lexicon.links(measure.thing.classes)
        if measure.thing.at >= match.start() and not verb:
            self._sketch.facts.append(Fact(measure.thing, match.end() - 1))
        return True

    def _connective(self, match: Match) -> bool:
        at, tag = match.start(), match[0]
        if tag in "n&|":
            self._sketch.connectives[at] = tag
        if (
            tag == "l"
            and not self._asking
            and self._tags[at - 1] not in "o.w"
            and not regex.search(r"[g^#]", self._tags[:at])
        ):
            return False
        if regex.match(r"(?<=[RC]p)iO|e(?!\.|$)", self._tags, pos=at):
            return False
        if (tag in "wW" and regex.search(r"(?:^|[.,&])p?$", self._tags[:at])) or tag == ".":
            self._asking = not self._sketch.yes_or_no
        elif tag in "rnvR" and at > 1:
            self._asking = False
        self._sketch.distinct |= tag == "u"
        return tag not in "wW" or self._asking

    def _attribute(self, at: int) -> Measure:
        return Measure(self._things[at], self._items[at].attribute, at=at)

    def _measure(self, match: Match, counting: bool = False) -> Measure:
        at = match.end("what") - 1
        for place in range(match.start("what"), at + 1):
            if self._tags[place] == "V" and (inner := _VALUE.match(self._tags, place, place + 1)):
                self._condition(inner)
            elif place < at and self._items[place].text.endswith("s") and self._things[place] is not self._things[at]:
                raise Unreadable(self._items[at])  # A plural does not describe another noun.
        measure = self._attribute(at) if self._tags[at] == "A" else Measure(self._things[at], at=at)
        how = match["how"] or ""
        if how.startswith("g") and not (how.endswith("#") and measure.attribute is None):
            if measure.attribute is None:
                raise Unreadable(self._items[match.start("how")])
            return measure._replace(aggregate=cast(Aggregate, self._items[match.start("how")].meaning))
        if how.startswith("g") and self._items[match.start("how")].meaning != "sum":
            raise Unreadable(self._items[match.start("how")])
        if not (how or counting):
            return measure
        if measure.attribute is None:
            if measure.thing.named and self._tags[at] == "V":
                raise Unreadable(self._items[at])
            return measure._replace(aggregate="count")
        # "How many seats" asks for a stored number, and "how many colours" for a count.
        plural = self._items[at].text.lower().endswith(f"{content_words(measure.attribute.label)[-1]}s")
        stored = as_number(measure.ref, measure.attribute, self._samples(measure.attribute))
        stored = None if self._lexicon.is_key(measure.attribute) or "u" in match[0] else stored
        if counting and (stored or self._lexicon.is_time(measure.attribute)) and "u" not in match[0]:
            return measure
        return measure._replace(aggregate="sum" if stored and not plural else "count_distinct")

    def _finish(self) -> None:
        sketch = self._sketch
        if self._descending is not None and not sketch.order:
            if not sketch.outputs or (len(sketch.outputs) > 1 and not any("alpha" in i.text for i in self._items)):
                raise Unreadable(why="I could not tell what to sort by.")
            sketch.order.append(Rank(sketch.outputs[0], False))
        sketch.order = [rank._replace(descending=bool(self._descending)) for rank in sketch.order]
        if not sketch.outputs and not sketch.yes_or_no:
            unsaid = [Measure(thing, at=at) for at, thing in self._things.items() if self._tags[at] == "R"]
            if (
                self._tags.startswith("W")
                and (link := self._things.get(self._tags.find("rC") + 1))
                and (end := self._open_end(link, 0))
            ):
                unsaid.append(Measure(end, at=link.at))
            if regex.match(r"Wb?[>^]", self._tags):
                unsaid.append(Measure(sketch.things[0]))
            sketch.outputs = [measure for measure in unsaid if not measure.thing.named][:1]
        # "Which ships call at Oda? List their names."
        if (stop := self._tags.find(".")) > 0 and any(output.at > stop for output in sketch.outputs):
            added = self._tags[stop + 1] == "&"
            sketch.outputs = [o for o in sketch.outputs if o.at > stop or o.attribute or o.aggregate or added]
        for at, item in enumerate(self._items):
            if item.tag == "W" and not self._answers(item, [o for o in sketch.outputs if o.at >= at] or sketch.outputs):
                raise Unreadable(item)

    def _answers(self, asked: Item, outputs: list[Measure]) -> bool:
        """Whether "when" is answered by a time, and "who" or "where" by no number."""
        attribute = outputs[0].attribute if outputs else None
        if asked.meaning == "when":
            return attribute is not None and (self._lexicon.is_time(attribute) or has_word(attribute, "time"))
        if asked.meaning == "where" and outputs and not attribute:
            return self._tags[outputs[0].at] in "RO" or not outputs[0].thing.said
        return attribute is None or not (self._lexicon.is_amount(attribute) or self._lexicon.is_time(attribute))


def _with_lists(items: Sequence[Item]) -> list[Item]:
    """Alternatives of one sort become one item."""
    listed = list(items)
    for match in reversed(list(_LIST.finditer("".join(item.tag for item in items)))):
        first, *others = [item for item in items[match.start() : match.end()] if item.tag in "VNQD"]
        if all(other.attribute == first.attribute or other.attribute is None for other in others if other.tag != "V"):
            if first.tag != "V" or all(_same_sort(first, other) for other in others):
                listed[match.start() : match.end()] = [replace(first, others=tuple(others))]
    return listed


def _label(measure: Measure) -> str:
    return measure.attribute.label if measure.attribute else ""


def _same_sort(first: Item, second: Item) -> bool:
    shared = first.name and second.name and first.name.classes & second.name.classes
    return first.attribute == second.attribute and bool(first.attribute or shared)


_VALUE = regex.compile(_CONDITION)
_PHRASES: list[tuple[regex.Pattern[str], Callable[[Parser, Match], bool]]] = [
    (regex.compile(pattern), read)
    for pattern, read in (
        (r"(?P<what>(?!))?p(?P<direction>[a^])p[a^]|(?!)", Parser._ordering),
        (rf"(?:s|(?P<direction>d))(?:[syop]|(?P<direction>d))*(?:(?<=[yod]){_MEASURE})?", Parser._ordering),
        (rf"y{_MEASURE}(?![opybrmn]*[>tBVQND])", Parser._by),
        (rf"eu?{_MEASURE}", Parser._each),
        (rf"{_LIMIT}{_MEASURE}(?P<total>g(?!A))?", Parser._threshold),
        (rf"(?=[g#]){_MEASURE}(?:o[CO])?[bro]*{_LIMIT}(?P<total>(?!))?", Parser._threshold),
        (
            rf"(?=[g#A]){_MEASURE}b?(?P<best>\^)(?![ACOfN#gV])(?P<total>g)?(?P<limit>(?P<common>(?!)))?",
            Parser._superlative,
        ),
        (rf"(?:(?P<first>[g^])[,&]*)*(?P<first>[g^])o?(?![gf]){_MEASURE}", Parser._aggregates),
        (rf"(?=[g#])(?P<first>(?!))?{_MEASURE}(?![bro]*\^(?![ACO]))", Parser._aggregates),
        (
            rf"(?P<limit>N)?(?P<best>\^)(?P<limit>N)?(?P<common>f)?v?(?:{_MEASURE})(?P<total>g(?!A))?",
            Parser._superlative,
        ),
        (r"(?P<limit>N)?(?P<best>\^)(?P<limit>N)?(?P<common>f)?(?P<total>(?P<what>(?!)))?", Parser._superlative),
        (
            r"(?:(?P<a>A)[br]*)?(?P<op>>)(?P<a>A)?(?:=|(?=g))b?(?P<rest>[g^lVCOAa][^.,s]*?)(?=$|[.,]|p?[sd])",
            Parser._against_another,
        ),
        (_CONDITION, Parser._condition),
        (r"A", Parser._bare_attribute),
        (r"(?P<how>)(?P<what>[CO]+)", Parser._noun),
        (r"[wWbrnvRoypm'ilue&|,.]", Parser._connective),
    )
]
