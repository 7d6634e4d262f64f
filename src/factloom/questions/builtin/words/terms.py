"""The senses that words have as the data's classes, attributes, relations and stored names."""

from collections.abc import Iterator, Sequence

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, infinitive, lemmas, singular, tag_of
from factloom.names import words
from factloom.plans.vocabulary import Attribute, Class, Relation, Term
from factloom.questions.builtin.items import Item, Sense
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.words.likeness import content_words
from factloom.questions.builtin.words.phrases import NOUN_FOLLOWS, PHRASES, SLIGHT_WORDS
from factloom.questions.linking import LinkedName
from factloom.questions.tokens import Token


def term_senses(run: Sequence[Token], before: str, lexicon: Lexicon) -> Iterator[Sense]:
    if _is_small(run[-1]) or (_is_small(run[0]) and tag_of(run[0].word) != "k"):
        return
    said = tuple(word for token in run for word in content_words(token.text) if word not in FUNCTION_WORDS)
    if not said:
        return
    if len(run) == 1:
        yield from _tally_senses(run[0].word, lexicon)
    small = {token.word for token in run if _is_small(token)}
    for term, doubt in lexicon.matches(said).items():
        if _may_have(term, small - {"-"}, lexicon):
            doubt -= 0.2 * (len(said) - 1)  # Words that fit one term together hardly do so by chance.
            if isinstance(term, Class):
                yield from _class_senses(term, doubt, said[-1], before, lexicon)
            elif isinstance(term, Attribute):
                yield from _attribute_senses(term, doubt, said[-1], before, lexicon)
            elif isinstance(term, Relation):
                yield from _relation_senses(term, doubt, said[-1], before, lexicon)


def _is_small(token: Token) -> bool:
    return token.word in FUNCTION_WORDS or not token.word[0].isalnum()


def _may_have(term: Term, small_words: set[str], lexicon: Lexicon) -> bool:
    """The "name of the ship" is left to the grammar. A "date of birth" is one term, also if called birth_date."""
    if small_words == {"of"} and isinstance(term, Class):
        compound = len(content_words(term.label)) > 1 and not lexicon.links(frozenset({term.id}))
    else:
        compound = small_words == {"of"} and isinstance(term, Attribute) and len(lexicon.own_words(term)) > 1
    return compound or small_words <= set(regex.split(r"[\W_]+", term.label.lower()))


def _class_senses(term: Class, doubt: float, word: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    """As a noun, and as a verb: "Which ships call at Oda?" speaks of ships that have calls."""
    if words(term.label).partition(" ")[0] in FUNCTION_WORDS:
        doubt += 0.3  # "Ship" is not the table has_ship.
    if before != "who":
        yield Sense((Item("CLASS", meaning="the" if before in ("the", "corresponding") else "", of=term),), doubt)
    after_noun = before.isalpha() and before not in FUNCTION_WORDS and before not in PHRASES
    if "VERB" in lemmas(word) and (after_noun or before == "who"):
        likely = "NOUN" not in lemmas(word) or tag_of(before) == "z" or lexicon.links(frozenset({term.id}))
        yield Sense((Item("THAT"), Item("CLASS", of=term)), doubt + (-0.25 if likely else 0.3))


def _attribute_senses(term: Attribute, doubt: float, word: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    own = lexicon.own_words(term)
    if not own and term.kind == "integer" and singular(word) != word and word not in content_words(term.label):
        return  # "Flights" are not the numbers in the column flights.flight.
    # A reference is a stand-in for the thing itself, and a poor one if it is a number: "port" is not port_id.
    if lexicon.refers(term) and term.kind == "integer" and singular(word) not in SLIGHT_WORDS:
        if "id" in content_words(term.label):
            return
        doubt += 1
    elif lexicon.refers(term) and SLIGHT_WORDS.issuperset(own):
        doubt += 0.3
    yield Sense((Item("ATTRIBUTE", attribute=term),), doubt + (0.05 if own else 0.45))
    if (before, word) == ("the", "total"):  # "The total of the orders" adds up their totals.
        yield Sense((Item("TOTAL", meaning="sum"), Item("ATTRIBUTE", attribute=term)), doubt + 0.1)


def _tally_senses(word: str, lexicon: Lexicon) -> Iterator[Sense]:
    """In "sells the most copies", two words apart name the copies sold."""
    for amount, (noun, verb) in lexicon.tallies.items():
        if singular(word) == noun:
            yield Sense((Item("ATTRIBUTE", attribute=amount, half_of=amount),), 0.2)
        elif infinitive(word) == verb:
            yield Sense((Item("THAT", half_of=amount),), 0.2)


def _relation_senses(term: Relation, doubt: float, word: str, before: str, lexicon: Lexicon) -> Iterator[Sense]:
    """As "the operator" and as "operates". One that is only named after its class is left to that class."""
    within_a_class = bool(term.range) and lexicon.fits(term.range[0], term.domain)
    if lexicon.is_nameless(term) and not within_a_class:
        return
    parts = lemmas(word)
    may_be_noun = "NOUN" in parts or not (parts or word.endswith(("ed", "ble")))
    needs_verb = before == "who" or tag_of(words(term.label).rpartition(" ")[2]) in "py"
    if may_be_noun and not ("VERB" in parts and needs_verb):
        yield Sense((Item("ROLE", relation=term),), doubt + (0.35 if term.field else 0.1))
    likely = not may_be_noun or ("VERB" in parts and before not in NOUN_FOLLOWS)
    yield Sense((Item("RELATION", relation=term),), doubt + (0.05 if likely else 0.6))


def prefer_relation(senses: list[Sense]) -> list[Sense]:
    """In "the captain of Tern" and "captains Tern", a word for both a relation and a class means the relation."""
    relations = [sense.doubt for sense in senses if (relation := sense.items[0].relation) and not relation.field]
    return [sense for sense in senses if not (relations and sense.items[-1].of and sense.doubt + 0.4 >= min(relations))]


def name_senses(name: LinkedName, doubt: float, lexicon: Lexicon) -> list[Sense]:
    """The name of a category also stands for the things that are in it."""
    attribute = lexicon.vocabulary.attributes.get(name.attribute or "") if name.iri is None else None
    item = Item("NAME", meaning=name.value, attribute=attribute, name=name)
    doubt += 0.1 + 4 * (1 - name.score)
    members = (Sense((item, Item("CLASS", of=kind)), doubt + 0.3) for kind in lexicon.sorted_into(name.classes))
    return [Sense((item,), doubt), *members]
