"""All that each run of a question's words may mean."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, infinitive, lemmas, singular, tag_of
from factloom.names import words
from factloom.plans.vocabulary import Attribute, Class, Relation, Term
from factloom.questions.builtin.items import Item, Sense
from factloom.questions.builtin.lexicon import Lexicon, content_words
from factloom.questions.builtin.phrases import (
    ADJECTIVES,
    DENYING_VERBS,
    GENERAL_ADJECTIVES,
    PHRASES,
    POINTERS,
    SLIGHT_WORDS,
    TIME,
    VAGUE_NOUNS,
    WEAK_PHRASES,
)
from factloom.questions.linking import LinkedName
from factloom.questions.tokens import Token
from factloom.values.dates import MONTHS, find_dates
from factloom.values.numbers import find_numbers

Lattice = dict[tuple[int, int], list[Sense]]
"""From the first token and the one past the last, to their senses."""

OPPOSITE = {"max": "min", "min": "max"}
_LONGEST_RUN = 6
_TEXT_FOLLOWS = frozenset({"word", "letter", "string", "substring", "named", "called"})
_YEAR_FOLLOWS = frozenset(
    {"in", "after", "before", "since", "from", "to", "between", "and", "or", ",", "during", "of", "year"}
)
_QUESTION_FOLLOWS = frozenset({".", "?", ",", "and", "please", "also", "i", "me", "you"})
_NOUN_FOLLOWS = frozenset({"the", "a", "an", "each", "every", "whose", "its", "their", "'s", "of", "many", "per"})


def find_senses(question: str, tokens: Sequence[Token], names: Sequence[LinkedName], lexicon: Lexicon) -> Lattice:
    lattice: Lattice = defaultdict(list)
    firsts = {at: place for place, token in enumerate(tokens) for at in range(token.start, token.end)}

    def add(start: int, end: int, senses: Iterator[Sense] | list[Sense]) -> None:
        text = question[tokens[start].start : tokens[end - 1].end]
        for sense in senses:
            lattice[start, end].append(Sense(tuple(replace(item, text=text) for item in sense.items), sense.doubt))

    for start, token in enumerate(tokens):
        before = tokens[start - 1].word if start else "."
        for end in range(start + 1, min(start + _LONGEST_RUN, len(tokens)) + 1):
            run = tokens[start:end]
            if not any(one.quoted for one in run):
                phrases = _phrases(" ".join(one.word for one in run), before, lexicon)
                add(start, end, (replace(sense, doubt=sense.doubt + token.looks_like_name) for sense in phrases))
                add(start, end, _terms(run, before, lexicon))
            cited = len(run) == 1 and (token.quoted or before in _TEXT_FOLLOWS)
            if cited or all(one.looks_like_name for one in run):
                text = token.text if cited else question[token.start : run[-1].end]
                stored = any(name.start < run[-1].end and token.start < name.end for name in names)
                known = any(lattice.get((start, at)) for at in range(start + 1, end + 1))
                add(start, end, [Sense((Item("Q", meaning=text, stored=stored),), 1 if cited else 1.5 + known)])
    for first, last, senses in [*_names(names, lexicon), *_constants(question, tokens, lexicon)]:
        if first in firsts and last - 1 in firsts:
            start, end = firsts[first], firsts[last - 1] + 1
            if not regex.search(r"\w", question[tokens[start].start : first] + question[last : tokens[end - 1].end]):
                add(start, end, senses)
    # "At least" is never "at" and "least".
    fixed = [
        span
        for span, senses in lattice.items()
        if any(i.tag in ">?" and not i.attribute for s in senses for i in s.items[:1])
    ]
    return {
        (start, end): senses
        for (start, end), senses in lattice.items()
        if not any(first <= start and end <= last and end - start < last - first for first, last in fixed)
    }


def _phrases(phrase: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    opens = before in _QUESTION_FOLLOWS or tag_of(before) in "poy"
    for tags, _, meaning in (key.partition(" ") for key in PHRASES.get(phrase, ())):
        items = tuple(Item(tag, number=1) if tag == "N" else Item(tag, meaning=meaning) for tag in tags)
        if phrase in ("which", "who", "whom", "where", "when"):
            # Such a word either asks, or begins a description.
            if tags != "r" or before not in ".?":
                yield Sense(items, 0 if (tags != "r") == (opens and before != ",") else 0.4)
        elif " " in phrase:
            yield Sense(items, 0.2 if phrase == "amount of" else -0.3)
        elif phrase != "name" or before in (".", "?", "please"):
            weak = phrase in WEAK_PHRASES or (tags in ("r", "U", "k") and phrase not in FUNCTION_WORDS)
            yield Sense(items, 0.45 * weak)
    if phrase in ("name of", "names of"):
        yield Sense((), 0.9)
    vague = singular(phrase) in VAGUE_NOUNS
    if vague or (before, phrase) == ("whose", "name") or (phrase == "year" and before in (*_YEAR_FOLLOWS, "the")):
        yield Sense((), 0.6)
    yield from _pointed_to(phrase, opens, lexicon)
    yield from _adjectives(phrase, lexicon)
    if phrase in ("name", "names"):
        yield from _what_things_are_called(lexicon)
    verb = "VERB" in lemmas(phrase) and phrase not in PHRASES and before not in _NOUN_FOLLOWS
    if verb and DENYING_VERBS.isdisjoint({phrase, infinitive(phrase)}):
        yield Sense((Item("v"),), 0.9)


def _pointed_to(phrase: str, opens: bool, lexicon: Lexicon) -> Iterator[Sense]:
    for word in POINTERS.get(phrase, ()):
        if phrase in ("from", "to"):
            for term in lexicon.matches((word,)):
                if isinstance(term, Attribute | Relation):
                    item = Item("R", relation=term) if isinstance(term, Relation) else Item("A", attribute=term)
                    yield Sense((replace(item, meaning="implied"),), -0.3 + 0.25 * (item.tag == "R"))
        elif opens:
            asked = (Item("A", meaning=phrase, attribute=attribute) for attribute in lexicon.measuring(word))
            yield from (Sense((Item("w"), item), 0.5) for item in asked)


def _what_things_are_called(lexicon: Lexicon) -> Iterator[Sense]:
    if not lexicon.vocabulary.tables:
        yield Sense((Item("A", attribute=lexicon.vocabulary.attributes["label"]),), 0.55)
    for names in dict.fromkeys(tuple(lexicon.names_of(id)) for id in lexicon.vocabulary.classes):
        if items := [item for name in names for item in (Item("&"), Item("A", attribute=name))]:
            yield Sense(tuple(items[1:]), 0.3)


def _adjectives(phrase: str, lexicon: Lexicon) -> Iterator[Sense]:
    """Such as "old", "older", "oldest", "most expensive" and "how old", alone and with what they may measure."""
    degree, _, word = phrase.rpartition(" ")
    base = next((form for form in (word, *lemmas(word).get("ADJ", ())) if form in ADJECTIVES), None)
    if base is None or degree not in ("", "how", "more", "less", "most", "least"):
        return
    direction, scale = ADJECTIVES[base]
    if degree in ("less", "least"):
        direction = OPPOSITE[direction]
    tag = "^" if phrase.endswith("st") or degree.endswith("st") else ">" if degree or word != base else "a"

    def item(direction: str, attribute: Attribute | None) -> Item:
        return Item(tag, meaning="><"[direction == "min"] if tag == ">" else direction, attribute=attribute)

    if degree != "how" and base in GENERAL_ADJECTIVES:
        yield Sense((item(direction, None),))
    for rank, measure in enumerate(scale):
        turned = measure.startswith("-")
        doubt = 0.1 + 0.25 * rank
        for attribute in lexicon.measuring(measure.lstrip("-")):
            if degree != "how":
                yield Sense((item(OPPOSITE[direction] if turned else direction, attribute),), doubt)
            elif not turned:
                yield Sense((Item("w"), Item("A", attribute=attribute)), doubt)


def _terms(run: Sequence[Token], before: str, lexicon: Lexicon) -> Iterator[Sense]:
    said = tuple(word for one in run for word in content_words(one.text) if word not in FUNCTION_WORDS)
    inside = {one.word for one in run if one.word in FUNCTION_WORDS or not one.word[0].isalnum()}
    if not said or run[-1].word in inside or (run[0].word in inside and tag_of(run[0].word) != "k"):
        return
    for term, doubt in lexicon.matches(said).items():
        # "The name of the ship" is left to the grammar, while "date of birth" is one term.
        turned = (
            inside == {"of"}
            and isinstance(term, Class)
            and len(content_words(term.label)) > 1
            and not lexicon.links(frozenset({term.id}))
        )
        if turned or inside - {"-"} <= set(regex.split(r"[\W_]+", term.label.lower())):
            yield from term_senses(term, doubt - 0.2 * (len(said) - 1), said[-1], before, lexicon)


def term_senses(term: Term, doubt: float, word: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    if isinstance(term, Class):
        doubt += 0.3 * term.label.lower().startswith("has")
        yield Sense((Item("C", of=term),), doubt)
        if "VERB" in lemmas(word) and before not in FUNCTION_WORDS and before.isalpha() and before not in PHRASES:
            # "Which ships call at Oda" is not about ship calls.
            verb = "NOUN" not in lemmas(word) or tag_of(before) == "z" or lexicon.links(frozenset({term.id}))
            yield Sense((Item("r"), Item("C", of=term)), doubt + (-0.25 if verb else 0.3))
        amounts = list(filter(lexicon.is_amount, lexicon.attributes_of(term.id)))
        if len(amounts) == 1 and not lexicon.own_words(amounts[0])[1:] and "amount" in amounts[0].label.lower():
            yield Sense((Item("A", attribute=amounts[0]),), doubt + 0.5)
    elif isinstance(term, Attribute):
        # A reference is a stand-in for the thing itself, and a poor one if it is a number.
        opaque = lexicon.refers(term) and term.kind == "integer" and singular(word) not in SLIGHT_WORDS
        if not (opaque and "id" in content_words(term.label)):
            own = lexicon.own_words(term)
            doubt += 1 if opaque else 0.3 * (lexicon.refers(term) and SLIGHT_WORDS.issuperset(own))
            yield Sense((Item("A", attribute=term),), doubt + (0.05 if own else 0.45))
    elif isinstance(term, Relation):
        reflexive = bool(term.range) and lexicon.fits(term.range[0], term.domain)
        if reflexive or not lexicon.is_nameless(term):
            parts = lemmas(word)
            noun = "NOUN" in parts or not (parts or word.endswith(("ed", "ble")))
            if noun and not ("VERB" in parts and tag_of(words(term.label).rpartition(" ")[2]) in "py"):
                yield Sense((Item("O", relation=term),), doubt + (0.35 if term.field else 0.1))
            as_verb = not noun or ("VERB" in parts and before not in _NOUN_FOLLOWS)
            yield Sense((Item("R", relation=term),), doubt + (0.05 if as_verb else 0.6))


def _constants(question: str, tokens: Sequence[Token], lexicon: Lexicon) -> Iterator[tuple[int, int, list[Sense]]]:
    def dated(item: Item, attributes: list[Attribute]) -> list[Sense]:
        return [Sense((item,)), *(Sense((replace(item, attribute=attribute),), 0.4) for attribute in attributes)]

    times = lexicon.measuring(TIME)
    for start, end, (value, *_) in find_numbers(question):
        item = Item("N", number=int(value) if value == int(value) else float(value))
        before = next(
            (token.word for token in reversed(tokens) if token.end <= start and token.word not in ("both", "either")),
            "",
        )
        is_year = end - start == 4 and 1000 <= value <= 2200 and before in _YEAR_FOLLOWS
        if not regex.fullmatch(r"(?i).*(first|second|third|th)", question[start:end]):
            yield start, end, dated(item, times if is_year else [])
    for start, end, readings in find_dates(question):
        if len(readings) == 1 and readings[0][1]:
            day = "-".join(f"{part:02}" for part in readings[0] if part)
            yield start, end, dated(Item("D", meaning=day), times)
    for token in tokens:
        if token.looks_like_name and len(token.word) > 2 and token.word in MONTHS:
            month = Item("N", meaning="month", number=MONTHS[token.word])
            dates = [attribute for attribute in times if attribute.kind in ("date", "timestamp")]
            months = [Sense((replace(month, attribute=attribute),)) for attribute in lexicon.measuring("month")]
            yield (
                token.start,
                token.end,
                [replace(sense, doubt=sense.doubt + 0.4) for sense in dated(month, dates) + months],
            )


def _names(names: Sequence[LinkedName], lexicon: Lexicon) -> Iterator[tuple[int, int, list[Sense]]]:
    for name in names:
        attribute = lexicon.vocabulary.attributes.get(name.attribute or "") if name.iri is None else None
        item = Item("V", meaning=name.value, attribute=attribute, name=name)
        doubt = 0.1 + 4 * (1 - name.score)
        # The name of a category also stands for the things that are in it.
        members = (Sense((item, Item("C", of=kind)), doubt + 0.3) for kind in lexicon.sorted_into(name.classes))
        yield name.start, name.end, [Sense((item,), doubt), *members]
