"""All that each run of a question's words may mean."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, infinitive, lemmas, singular, tag_of
from factloom.names import words
from factloom.plans.vocabulary import Attribute, Class, Relation, Term
from factloom.questions.builtin import phrases
from factloom.questions.builtin.constants import find_constants
from factloom.questions.builtin.items import Item, Sense
from factloom.questions.builtin.lexicon import Lexicon, content_words
from factloom.questions.builtin.units import UNITS
from factloom.questions.linking import LinkedName
from factloom.questions.tokens import Token

Lattice = dict[tuple[int, int], list[Sense]]
"""From the first token and the one past the last, to their senses."""

OPPOSITE = {"max": "min", "min": "max"}
_LONGEST_RUN = 6
_QUESTION_FOLLOWS = frozenset({".", "?", ",", "and", "please", "also", "i", "me", "you"})
_IDLE = {("whose", "name"), ("the", "year"), ("in", "year")}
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
                fixed = _phrases(" ".join(one.word for one in run), before, lexicon)
                add(start, end, (replace(sense, doubt=sense.doubt + token.looks_like_name) for sense in fixed))
                add(start, end, _as_role(list(_terms(run, before, lexicon)), before, tokens[end : end + 1]))
                if head := _shared_head(tokens[end:]):
                    whole = (s for s in _terms([*run, head], before, lexicon) if s.items[0].attribute and s.doubt < 0.4)
                    add(start, end, (replace(sense, doubt=sense.doubt - 0.4) for sense in whole))
            cited = len(run) == 1 and (token.quoted or before in (*phrases.TEXT_NOUNS, "named", "called"))
            if cited or all(one.looks_like_name for one in run):
                text = token.text if cited else question[token.start : run[-1].end]
                stored = any(name.start < run[-1].end and token.start < name.end for name in names)
                known = any(lattice.get((start, at)) for at in range(start + 1, end + 1))
                add(start, end, [Sense((Item("Q", meaning=text, stored=stored),), 1 if cited else 1.5 + known)])
    for first, last, senses in [*_names(names, lexicon), *find_constants(question, tokens, lexicon)]:
        if first in firsts and last - 1 in firsts:
            start, end = firsts[first], firsts[last - 1] + 1
            if not regex.search(r"\w", question[tokens[start].start : first] + question[last : tokens[end - 1].end]):
                add(start, end, senses)
    return _without_parts(lattice)


def _without_parts(lattice: Lattice) -> Lattice:
    # "At least" is never "at" and "least".
    opening = ((span, item) for span, senses in lattice.items() for sense in senses for item in sense.items[:1])
    wholes = {span for span, item in opening if item.tag in ">?" and not item.attribute}
    parts = {part for part in lattice for span in wholes if part != span and span[0] <= part[0] < part[1] <= span[1]}
    # The last word of "ship number" is no verb.
    for (start, end), senses in list(lattice.items()):
        if end > start + 1 and any(item.tag == "A" for sense in senses if sense.doubt < 0 for item in sense.items):
            lattice[end - 1, end] = [one for one in lattice[end - 1, end] if all(i.tag != "v" for i in one.items)]
    return {span: senses for span, senses in lattice.items() if span not in parts}


def _shared_head(rest: Sequence[Token]) -> Token | None:
    """After "arrival" in "the arrival and departure delay", the word "delay"."""
    nouns = ("w" if tag_of(token.word) in "wzvg" and token.word.isalpha() else token.word for token in rest)
    listed = regex.match(r"(?:&+w+)*?&+w+w(?!w)", "".join({",": "&", "and": "&", "w": "w"}.get(n, ".") for n in nouns))
    return rest[listed.end() - 1] if listed else None


def _phrases(phrase: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    opens = before in _QUESTION_FOLLOWS or tag_of(before) in "poy"
    if before in (".", "?", "please") and phrase in phrases.OPENERS:
        yield Sense((Item(phrases.OPENERS[phrase]),), -0.2)
    for tags, _, meaning in (key.partition(" ") for key in phrases.PHRASES.get(phrase, ())):
        items = tuple(Item(tag, number=1) if tag == "N" else Item(tag, meaning=meaning) for tag in tags)
        if phrase in ("which", "who", "whom", "whose", "where", "when"):
            # Such a word either asks, or begins a description.
            if (before in ".?") == (tags != "r") or (tags != "r" and phrase != "whose"):
                yield Sense(items, 0 if (tags != "r") == (opens and before != ",") else 0.4)
        elif " " in phrase:
            # "The phone number of Ada" counts nothing.
            ends_a_term = phrase == "number of" and any(d == 0 for d in lexicon.matches((before, "number")).values())
            yield Sense(items, 0.6 if ends_a_term else 0.2 if phrase == "amount of" else -0.3)
        else:
            weak = phrase in phrases.WEAK_PHRASES or (tags in ("r", "k") and phrase not in FUNCTION_WORDS)
            yield Sense(items, 0.45 * weak)
    if phrase in ("name of", "names of"):
        yield Sense((), 0.9)
    if singular(phrase) in phrases.VAGUE_NOUNS | phrases.TEXT_NOUNS or (before, phrase) in _IDLE:
        yield Sense((), 0.6)
    yield from _data_words(phrase, before, lexicon)
    yield from _pointed_to(phrase, opens, lexicon)
    yield from _adjectives(phrase, lexicon)
    verb = "VERB" in lemmas(phrase) and phrase not in phrases.PHRASES and before not in _NOUN_FOLLOWS
    if verb and phrases.DENYING_VERBS.isdisjoint({phrase, infinitive(phrase)}):
        yield Sense((Item("v"),), 0.9)


def _pointed_to(phrase: str, opens: bool, lexicon: Lexicon) -> Iterator[Sense]:
    for word in phrases.POINTERS.get(phrase, ()):
        if phrase in ("from", "to"):
            for term in lexicon.matches((word,)):
                if isinstance(term, Attribute | Relation):
                    item = Item("R", relation=term) if isinstance(term, Relation) else Item("A", attribute=term)
                    yield Sense((replace(item, meaning="implied"),), -0.3 + 0.25 * (item.tag == "R"))
        elif opens:
            asked = (Item("A", meaning=phrase, attribute=attribute) for attribute in lexicon.measuring(word))
            yield from (Sense((Item("#" if "many" in phrase else "w"), item), 0.5) for item in asked)


def _data_words(phrase: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    """Those that stand for a term of a certain sort, whatever it is called."""
    if singular(phrase) in UNITS and phrase not in ("age", "tonnage"):
        yield Sense((Item("U", meaning=singular(phrase)),), 0.45)
    if phrase in ("year", "month") and before in ("per", "each", "by", "which", "what"):
        dates = (attribute for attribute in lexicon.attributes if attribute.kind in ("date", "timestamp"))
        yield from (Sense((Item("A", meaning=phrase, attribute=date),), 0.6 + lexicon.aside(date)) for date in dates)
    if phrase == "people":
        named = (term for id, term in lexicon.vocabulary.classes.items() if len(lexicon.names_of(id)) > 1)
        yield from (Sense((Item("C", of=term),), 0.5) for term in named)
    if initial := phrases.SEXES.get(singular(phrase)):
        for sex in lexicon.measuring("sex"):
            yield Sense((Item("V", attribute=sex, name=LinkedName(0, 0, 1, initial, sex.id)),), 0.8)
    if phrase in ("name", "names"):
        if not lexicon.vocabulary.tables:
            yield Sense((Item("A", attribute=lexicon.vocabulary.attributes["label"]),), 0.55)
        for names in filter(None, dict.fromkeys(tuple(lexicon.names_of(id)) for id in lexicon.vocabulary.classes)):
            yield Sense(tuple(item for name in names for item in (Item("&"), Item("A", attribute=name)))[1:], 0.3)


def _adjectives(phrase: str, lexicon: Lexicon) -> Iterator[Sense]:
    """Such as "old", "older", "oldest", "most expensive" and "how old", alone and with what they may measure."""
    degree, _, word = phrase.rpartition(" ")
    base = next((form for form in (word, *lemmas(word).get("ADJ", ())) if form in phrases.ADJECTIVES), None)
    if base is None or degree not in ("", "how", "more", "less", "most", "least"):
        return
    direction, scale = phrases.ADJECTIVES[base]
    if degree in ("less", "least"):
        direction = OPPOSITE[direction]
    tag = "^" if phrase.endswith("st") or degree.endswith("st") else ">" if degree or word != base else "a"

    def item(direction: str, attribute: Attribute | None) -> Item:
        return Item(tag, meaning="><"[direction == "min"] if tag == ">" else direction, attribute=attribute)

    if degree != "how" and base in phrases.GENERAL_ADJECTIVES:
        yield Sense((item(direction, None),))
    found = {measure: attributes for measure in scale if (attributes := lexicon.measuring(measure.lstrip("-")))}
    for rank, (measure, attributes) in enumerate(found.items()):
        turned, doubt = measure.startswith("-"), 0.2 + 0.25 * rank
        for attribute in attributes:
            if degree != "how":
                sense = item(OPPOSITE[direction] if turned else direction, attribute)
                yield Sense((sense,), doubt + lexicon.aside(attribute) * (phrases.TIME in measure))
            elif not turned:
                yield Sense((Item("w"), Item("A", attribute=attribute)), doubt)


def _terms(run: Sequence[Token], before: str, lexicon: Lexicon) -> Iterator[Sense]:
    said = tuple(word for one in run for word in content_words(one.text) if word not in FUNCTION_WORDS)
    inside = {one.word for one in run if one.word in FUNCTION_WORDS or not one.word[0].isalnum()}
    if not said or run[-1].word in inside or (run[0].word in inside and tag_of(run[0].word) != "k"):
        return
    for term, doubt in lexicon.matches(said).items():
        # "The name of the ship" is left to the grammar, while "date of birth" is one term.
        compound = isinstance(term, Class) and len(content_words(term.label)) > 1
        turned = inside == {"of"} and compound and not lexicon.links(frozenset({term.id}))
        if turned or inside - {"-"} <= set(regex.split(r"[\W_]+", term.label.lower())):
            yield from _term_senses(term, doubt - 0.2 * (len(said) - 1), said[-1], before, lexicon)


def _as_role(senses: list[Sense], before: str, following: Sequence[Token]) -> list[Sense]:
    """In "the captain of Tern" or "Tern's captain", a word for both a relation and a class means the relation."""
    owned = before == "'s" or [token.word for token in following] == ["of"]
    roles = [
        one.doubt for one in senses if (item := one.items[0]).tag == "O" and item.relation and not item.relation.field
    ]
    if not (owned and roles):
        return senses
    return [one for one in senses if not (one.items[0].of and one.doubt + 0.2 >= min(roles))]


def _term_senses(term: Term, doubt: float, word: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    if isinstance(term, Class):
        doubt += 0.3 * (words(term.label).partition(" ")[0] in FUNCTION_WORDS)  # "Ship" is not the table has_ship.
        if before != "who":
            yield Sense((Item("C", meaning="the" * (before in ("the", "corresponding")), of=term),), doubt)
        after_noun = before.isalpha() and before not in FUNCTION_WORDS and before not in phrases.PHRASES
        if "VERB" in lemmas(word) and (after_noun or before == "who"):
            # "Which ships call at Oda" is not about ship calls.
            verb = "NOUN" not in lemmas(word) or tag_of(before) == "z" or lexicon.links(frozenset({term.id}))
            yield Sense((Item("r"), Item("C", of=term)), doubt + (-0.25 if verb else 0.3))
    elif isinstance(term, Attribute):
        # A reference is a stand-in for the thing itself, and a poor one if it is a number.
        opaque = lexicon.refers(term) and term.kind == "integer" and singular(word) not in phrases.SLIGHT_WORDS
        if not (opaque and "id" in content_words(term.label)):
            own = lexicon.own_words(term)
            doubt += 1 if opaque else 0.3 * (lexicon.refers(term) and phrases.SLIGHT_WORDS.issuperset(own))
            yield Sense((Item("A", attribute=term),), doubt + (0.05 if own else 0.45))
            if word == "total" and before == "the":
                yield Sense((Item("g", meaning="sum"), Item("A", attribute=term)), doubt + 0.1)
    elif isinstance(term, Relation):
        reflexive = bool(term.range) and lexicon.fits(term.range[0], term.domain)
        if reflexive or not lexicon.is_nameless(term):
            parts = lemmas(word)
            noun = "NOUN" in parts or not (parts or word.endswith(("ed", "ble")))
            verbal = before == "who" or tag_of(words(term.label).rpartition(" ")[2]) in "py"
            if noun and not ("VERB" in parts and verbal):
                yield Sense((Item("O", relation=term),), doubt + (0.35 if term.field else 0.1))
            as_verb = not noun or ("VERB" in parts and before not in _NOUN_FOLLOWS)
            yield Sense((Item("R", relation=term),), doubt + (0.05 if as_verb else 0.6))


def _names(names: Sequence[LinkedName], lexicon: Lexicon) -> Iterator[tuple[int, int, list[Sense]]]:
    for name in names:
        attribute = lexicon.vocabulary.attributes.get(name.attribute or "") if name.iri is None else None
        item = Item("V", meaning=name.value, attribute=attribute, name=name)
        doubt = 0.1 + 4 * (1 - name.score)
        # The name of a category also stands for the things that are in it.
        members = (Sense((item, Item("C", of=kind)), doubt + 0.3) for kind in lexicon.sorted_into(name.classes))
        yield name.start, name.end, [Sense((item,), doubt), *members]
