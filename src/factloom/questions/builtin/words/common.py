"""The senses that words have as plain English, whatever the data's terms are called."""

from collections.abc import Iterator
from dataclasses import replace

from factloom.extract.builtin.english import FUNCTION_WORDS, infinitive, lemmas, singular, tag_of
from factloom.plans.vocabulary import Attribute, Relation
from factloom.questions.builtin.items import Item, Sense, Tag
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.sketch import classes_of
from factloom.questions.builtin.words import phrases
from factloom.questions.builtin.words.units import UNITS
from factloom.questions.linking import LinkedName

_OPPOSITE = {"max": "min", "min": "max"}
_QUESTION_FOLLOWS = frozenset({".", "?", ",", "and", "please", "also", "i", "me", "you"})
_IDLE = {("whose", "name"), ("the", "year"), ("in", "year")}
_IDLE_NOUNS = phrases.VAGUE_NOUNS | phrases.TEXT_NOUNS


def common_senses(phrase: str, before: str, after: str, lexicon: Lexicon) -> Iterator[Sense]:
    """`before` and `after` are the words around the phrase, or "." if there is none."""
    yield from _grammar(phrase, before, lexicon)
    yield from _idle(phrase, before)
    yield from _units_and_periods(phrase, before, lexicon)
    yield from _people_and_names(phrase, lexicon)
    yield from _pointed_to(phrase, before, lexicon)
    yield from _adjectives(phrase, lexicon)
    if tag_of(after) != "p":  # What is "departed to" is no origin.
        yield from _route_ends(phrase, lexicon)
    if "VERB" in lemmas(phrase) and phrase not in phrases.PHRASES and before not in phrases.NOUN_FOLLOWS:
        yield from _verbs(phrase, lexicon)


def _verbs(word: str, lexicon: Lexicon) -> Iterator[Sense]:
    """Those that the data need have no term for."""
    forms = {word, infinitive(word)}
    if forms & phrases.LIGHT_VERBS:
        yield Sense((Item("VERB", meaning="light"),), 0.6)
    elif not forms & phrases.NARROWING_VERBS:
        yield Sense((Item("VERB"),), 0.9)
    if forms & phrases.GAINING_VERBS:
        yield Sense((Item("THAT", meaning="gains"),), 0.7)
    if forms & phrases.BEGINNING_VERBS and tag_of(word) == "v":
        times = (time for time in lexicon.measuring(phrases.TIME) if not lexicon.doubt_as_time(time))
        yield from (Sense((Item("ATTRIBUTE", meaning="implied", attribute=time),), 0.6) for time in times)


def _may_open(before: str) -> bool:
    """Whether a question may start after this word, as in "and when ..." and "at which ..."."""
    return before in _QUESTION_FOLLOWS or tag_of(before) in "poy"


def _grammar(phrase: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    if before in (".", "?", "please") and phrase in phrases.OPENERS:
        yield Sense((Item(phrases.OPENERS[phrase]),), -0.2)
    if phrase == "popular" and not any(map(lexicon.measuring, phrases.POPULARITY)):
        yield Sense((Item("COMMON"),), 0.2)
    for listed in phrases.PHRASES.get(phrase, ()):
        items = tuple(replace(item, number=1) if item.tag == "NUMBER" else item for item in listed)
        tags = [item.tag for item in items]
        if phrase in ("which", "who", "whom", "whose", "where", "when"):
            # Such a word either asks, or begins a description.
            asks, first = tags != ["THAT"], before in (".", "?")
            if asks == first or (asks and phrase != "whose"):
                yield Sense(items, 0 if asks == (_may_open(before) and before != ",") else 0.4)
        elif phrase == "number of" and 0 in lexicon.matches((before, "number")).values():
            yield Sense(items, 0.6)  # "The phone number of Ada" counts nothing.
        elif phrase == "amount of" and 0 in lexicon.matches(("amount",)).values():
            yield Sense(items, 0.9)  # Nor does "the amount of the orders", where they have an amount.
        elif " " in phrase:
            yield Sense(items, 0.2 if phrase == "amount of" or tags == ["SHARE"] else -0.3)
        else:
            # Words such as "record", "type" and "use" give way to a term of that name.
            weak = phrase in phrases.WEAK_PHRASES or (tags in (["THAT"], ["KIND"]) and phrase not in FUNCTION_WORDS)
            yield Sense(items, 0.45 if weak else 0)


def _idle(phrase: str, before: str) -> Iterator[Sense]:
    """Words that may add nothing, as in "the names of the ships" and "in the year 1998"."""
    if phrase in ("name of", "names of"):
        yield Sense((), 0.9)
    if singular(phrase) in _IDLE_NOUNS or (before, phrase) in _IDLE:
        yield Sense((), 0.6)


def _units_and_periods(phrase: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    """Such as "kg", and the "month" of any date in "per month"."""
    if singular(phrase) in UNITS and phrase not in ("age", "tonnage"):
        yield Sense((Item("UNIT", meaning=singular(phrase)),), 0.45)
    if phrase in ("year", "month") and before in ("per", "each", "by", "and", "which", "what"):
        for date in (attribute for attribute in lexicon.attributes if attribute.kind in ("date", "timestamp")):
            yield Sense((Item("ATTRIBUTE", meaning=phrase, attribute=date),), 0.6 + lexicon.doubt_as_time(date))


def _people_and_names(phrase: str, lexicon: Lexicon) -> Iterator[Sense]:
    """Those with a first and a last name are "people", "women" are stored as F, a key is a "code", and a "name" may
    be two columns."""
    vocabulary = lexicon.vocabulary
    if phrase == "people":
        people = (term for id, term in vocabulary.classes.items() if len(lexicon.names_of(id)) > 1)
        yield from (Sense((Item("CLASS", of=term),), 0.5) for term in people)
    if initial := phrases.SEXES.get(singular(phrase)):
        for sex in lexicon.measuring("sex"):
            yield Sense((Item("NAME", attribute=sex, name=LinkedName(0, 0, 1, initial, sex.id)),), 0.8)
    if phrase in ("code", "codes"):
        keys = (key for key in lexicon.attributes if key.identifies and key.kind == "text")
        yield from (
            Sense((Item("ATTRIBUTE", attribute=key),), 0.7)
            for key in keys
            if not lexicon.is_name(key, classes_of(key.domain))
        )
    if phrase in ("name", "names"):
        if not vocabulary.tables:
            yield Sense((Item("ATTRIBUTE", attribute=vocabulary.attributes["label"]),), 0.55)
        for names in filter(None, dict.fromkeys(tuple(lexicon.names_of(id)) for id in vocabulary.classes)):
            listed = [item for name in names for item in (Item("AND"), Item("ATTRIBUTE", attribute=name))]
            yield Sense(tuple(listed[1:]), 0.3)


def _pointed_to(phrase: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    """As "when" points to a date, and "how much" to a price."""
    asking = Item("COUNT" if "many" in phrase else "WHAT")
    for word in phrases.POINTERS.get(phrase, ()) if _may_open(before) else ():
        for attribute in lexicon.measuring(word):
            yield Sense((asking, Item("ATTRIBUTE", meaning=phrase, attribute=attribute)), 0.5)


def _route_ends(phrase: str, lexicon: Lexicon) -> Iterator[Sense]:
    """As "from" and "left" point to an origin."""
    first, space, rest = phrase.partition(" ")
    for term in lexicon.named_any(phrases.ROUTE_ENDS.get(infinitive(first) + space + rest, ())):
        if isinstance(term, Relation):
            yield Sense((Item("RELATION", meaning="implied", relation=term),), -0.05)
        elif isinstance(term, Attribute):
            yield Sense((Item("ATTRIBUTE", meaning="implied", attribute=term),), -0.3)


def _adjectives(phrase: str, lexicon: Lexicon) -> Iterator[Sense]:
    """Such as "old", "older", "oldest", "most expensive" and "how old", alone and with what they may measure."""
    degree, _, word = phrase.rpartition(" ")
    base = next((form for form in (word, *lemmas(word).get("ADJ", ())) if form in phrases.ADJECTIVES), None)
    if base is None or degree not in ("", "how", "more", "less", "most", "least"):
        return
    direction, scale = phrases.ADJECTIVES[base]
    if degree in ("less", "least"):
        direction = _OPPOSITE[direction]
    superlative = phrase.endswith("st") or degree.endswith("st")
    tag: Tag = "MOST" if superlative else "COMPARE" if degree or word != base else "ADJECTIVE"

    def item(direction: str, attribute: Attribute | None = None) -> Item:
        meaning = {"max": ">", "min": "<"}[direction] if tag == "COMPARE" else direction
        return Item(tag, meaning=meaning, attribute=attribute)

    if degree != "how" and base in phrases.GENERAL_ADJECTIVES:
        yield Sense((item(direction),))
    found = {measure: attributes for measure in scale if (attributes := lexicon.measuring(measure.lstrip("-")))}
    for rank, (measure, attributes) in enumerate(found.items()):
        turned, doubt = measure.startswith("-"), 0.2 + 0.25 * rank
        for attribute in attributes:
            if degree != "how":
                aside = lexicon.doubt_as_time(attribute) if phrases.TIME in measure else 0
                yield Sense((item(_OPPOSITE[direction] if turned else direction, attribute),), doubt + aside)
            elif not turned:
                yield Sense((Item("WHAT"), Item("ATTRIBUTE", attribute=attribute)), doubt)
