"""Which terms of a vocabulary some words may mean, and what the names of terms tell about them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, infinitive, root, singular, tag_of
from factloom.names import words
from factloom.ontology.terms import Requirement
from factloom.plans.vocabulary import Attribute, Class, Property, Relation, Term, Vocabulary
from factloom.questions.builtin.words.likeness import MISSPELT, Words, content_words, difference, is_among
from factloom.questions.builtin.words.phrases import AMOUNT, KIND_WORDS, POINTERS, SLIGHT_WORDS, SYNONYMS, TIME

_KEY_WORDS = frozenset({"id", "identifier", "code", "key", "ref", "fk"})
_NAME_WORDS = ("name", "title", "label")
_MOST_PHRASES = 4096


@dataclass(frozen=True, eq=False)
class _Name:
    term: Term
    words: Words
    context: Words
    """The words of the term's class, which a question may add or leave out."""
    head: str


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.terms = [term for term in vocabulary.terms.values() if not term.built_in]
        self.attributes = [term for term in self.terms if isinstance(term, Attribute)]
        self.relations = [term for term in self.terms if isinstance(term, Relation)]
        self.matches = lru_cache(maxsize=_MOST_PHRASES)(self._matches)
        self._attributes_of: dict[str, list[Attribute]] = {}
        self._by_initial: dict[str, dict[str, list[_Name]]] = defaultdict(lambda: defaultdict(list))
        for term in self.terms:
            context = (
                self.class_words(term.domain)
                if isinstance(term, Attribute) or (isinstance(term, Relation) and not term.field)
                else ()
            )
            head = _head(term.label) if isinstance(term, Attribute) else ""
            for spelling in dict.fromkeys(map(content_words, _spellings(term))):
                for word in spelling:
                    for initial in {other[0] for other in (word, root(word), *SYNONYMS.get(singular(word), ()))}:
                        self._by_initial[initial][word].append(_Name(term, spelling, context, head))

    def _matches(self, said: Words) -> Mapping[Term, float]:
        """Each term that accounts for all these words, with the doubt that it is meant."""
        found: dict[Term, float] = {}
        for term, doubt in [*self._word_by_word(said), *self._as_one_word(said)]:
            found[term] = min(doubt, found.get(term, doubt))
        # Where there is a table of books, "book" is not the table book_author, and hardly the column book_no.
        least = min((doubt for term, doubt in found.items() if isinstance(term, Class)), default=1)
        kept = {term: doubt for term, doubt in found.items() if not (isinstance(term, Class) and doubt > least + 0.15)}
        # Where there are the columns "engine" and "engines", each only goes by its own name.
        exact = {term.domain for term in kept if isinstance(term, Attribute) and content_words(term.label) == said}
        return {
            term: doubt + (0.2 if least == 0 < doubt else 0)
            for term, doubt in kept.items()
            if not (isinstance(term, Attribute) and term.domain in exact and _is_inflected(term, said))
        }

    def named_any(self, words: Iterable[str]) -> list[Term]:
        """Those that one of the words fits without much of a guess."""
        found = (term for word in words for term, doubt in self.matches((word,)).items() if doubt < 0.9)
        return list(dict.fromkeys(found))

    def _word_by_word(self, said: Words) -> Iterator[tuple[Term, float]]:
        for name in dict.fromkeys(name for word in said for name in self._names_with(word)):
            if (doubt := _doubt(said, name)) is not None:
                yield name.term, doubt

    def _as_one_word(self, said: Words) -> Iterator[tuple[Term, float]]:
        """As "home town" is hometown, "signed up" signup, and "gross national product" GNP."""
        initials = "".join(word[0] for word in said)
        for word in ("".join(said), infinitive(said[0]) + "".join(said[1:]), initials) if said[1:] else ():
            for name in self._names_with(word):
                doubt = _doubt((word,), name)
                if doubt is not None and (word in name.words or (len(word) > 5 and doubt == MISSPELT)):
                    yield name.term, doubt

    def _names_with(self, word: str) -> Iterator[_Name]:
        for initial in {word[0], root(word)[:1]}:
            for other, names in self._by_initial.get(initial, {}).items():
                if difference(word, other) is not None:
                    yield from names

    def class_words(self, requirement: Requirement) -> Words:
        labels = (self.vocabulary.classes[id].label for group in requirement for id in sorted(group))
        return tuple(word for label in labels for word in content_words(label))

    def own_words(self, term: Property) -> Words:
        """Those of its name that do not merely repeat a class's: none for ship.port_id -> port."""
        around = self.class_words(term.domain + (term.range if isinstance(term, Relation) else ()))
        return tuple(word for word in content_words(term.label) if not is_among(word, around))

    def is_nameless(self, relation: Relation) -> bool:
        """Its name only repeats a class's or a key's, as ship.port_id does, and ship.home_port does not."""
        like_its_key = bool(relation.field) and relation.field == relation.target_field
        return like_its_key or SLIGHT_WORDS.issuperset(self.own_words(relation))

    def links(self, classes: frozenset[str]) -> list[Relation]:
        """If the class only links other things, as a table of calls links ships and ports, its relations to those."""
        relations = [relation for relation in self.relations if relation.domain == (classes,) and relation.range]
        held = {_stem(attribute) for id in classes for attribute in self.attributes_of(id)}
        relations = [relation for relation in relations if _stem(relation) in held]
        return relations if len(relations) > 1 and not any(map(self.names_of, classes)) else []

    def is_named_link(self, classes: frozenset[str]) -> bool:
        """True of "calls", and false of "ship_ports"."""
        ends = [word for relation in self.links(classes) for word in self.class_words(relation.range)]
        own = (word for word in self.class_words((classes,)) if not is_among(word, ends))
        return bool(ends) and any(own)

    def is_key(self, attribute: Attribute) -> bool:
        """Its values stand for things, as codes and references do, and measure nothing."""
        said = content_words(attribute.label)
        named = not _KEY_WORDS.isdisjoint(said) or (len(said) > 1 and said[-1] in ("number", "no"))
        return named or self.refers(attribute) or (attribute.identifies and attribute.kind == "text")

    def refers(self, attribute: Attribute) -> bool:
        return _stem(attribute) in self._references

    def is_time(self, attribute: Attribute) -> bool:
        dated = {"year", "date"} & {*content_words(attribute.label)}
        return attribute.kind in ("date", "timestamp") or bool(dated and attribute.kind != "text")

    def doubt_as_time(self, time: Attribute) -> float:
        """The doubt that it is the time of the thing as such: an order's is the order date, not the shipping date."""
        return 0 if SLIGHT_WORDS.issuperset(self.own_words(time)) else 0.25

    def is_amount(self, attribute: Attribute) -> bool:
        return attribute.kind in ("integer", "number") and not (self.is_key(attribute) or self.is_time(attribute))

    def measuring(self, word: str) -> list[Attribute]:
        """The attributes that go by this word, or all those of the sort TIME or AMOUNT."""
        if word in (TIME, AMOUNT):
            return list(filter(self.is_time if word == TIME else self.is_amount, self.attributes))
        terms = self.matches(content_words(word))
        return [term for term in terms if isinstance(term, Attribute) and not self.is_key(term)]

    @cached_property
    def tallies(self) -> dict[Attribute, tuple[str, str]]:
        """The amounts with a name such as "copies sold", each with its noun and its verb: "copy" and "sell"."""
        names = {amount: content_words(amount.label) for amount in self.measuring(AMOUNT)}
        split = ((amount, name) for amount, name in names.items() if list(map(tag_of, name)) == ["z", "v"])
        return {amount: (singular(noun), infinitive(verb)) for amount, (noun, verb) in split}

    def is_place(self, classes: frozenset[str]) -> bool:
        return not {*POINTERS["where"]}.isdisjoint(map(singular, self.class_words((classes,))))

    def is_agent(self, classes: frozenset[str]) -> bool:
        """Named for what it does, as a supplier is."""
        return any(
            root(word) != singular(word) and singular(word).endswith(("er", "or"))
            for word in self.class_words((classes,))
        )

    def attributes_of(self, class_id: str) -> list[Attribute]:
        if class_id not in self._attributes_of:
            self._attributes_of[class_id] = [a for a in self.attributes if self.vocabulary.meets(class_id, a.domain)]
        return self._attributes_of[class_id]

    def names_of(self, class_id: str) -> list[Attribute]:
        """What a member is called by: one attribute, a first and a last name, or none."""
        texts = {a: self.own_words(a) for a in self.attributes_of(class_id) if a.kind in ("text", "any")}
        for wanted in (*((word,) for word in _NAME_WORDS), ("full", "name"), ()):
            if found := [a for a, own in texts.items() if own == wanted and not self.refers(a)]:
                return found[:1]
        return [a for a, own in texts.items() if own[-1:] == ("name",) and own[0] in ("first", "last", "f", "l")]

    def is_name(self, attribute: Attribute | None, classes: frozenset[str]) -> bool:
        return any(attribute in self.names_of(id) for id in classes)

    def key_of(self, class_id: str) -> list[Attribute]:
        attributes = self.attributes_of(class_id)
        named = [a for a in attributes if (own := self.own_words(a)) and _KEY_WORDS.issuperset(own)]
        return (named or [a for a in attributes if a.identifies])[:1]

    def sorted_into(self, categories: frozenset[str]) -> list[Class]:
        """If these classes are of categories, the classes of the things that have one."""
        if KIND_WORDS.isdisjoint(map(singular, self.class_words((categories,)))):
            return []
        toward = (relation for relation in self.relations if relation.range and self.fits(categories, relation.range))
        domains = (relation.domain[0] for relation in toward if relation.domain and self.is_nameless(relation))
        return [self.vocabulary.classes[id] for domain in domains for id in sorted(domain)]

    def fits(self, classes: frozenset[str], requirement: Requirement) -> bool:
        """Whether a member of all these classes may meet it."""
        kin = [self._kin[id] for id in classes if id in self._kin]
        return not kin or all(any(group & family for family in kin) for group in requirement)

    @cached_property
    def _references(self) -> set[tuple[Requirement, frozenset[str]]]:
        return set(map(_stem, self.relations))

    @cached_property
    def _kin(self) -> dict[str, set[str]]:
        """Each class, with those above and below it."""
        kin = {id: {id, *term.ancestors} for id, term in self.vocabulary.classes.items()}
        for id, term in self.vocabulary.classes.items():
            for ancestor in term.ancestors:
                kin[ancestor].add(id)
        return kin


def _is_inflected(term: Term, said: Words) -> bool:
    named = content_words(term.label)
    return named != said and list(map(singular, named)) == list(map(singular, said))


def _stem(term: Property) -> tuple[Requirement, frozenset[str]]:
    """Equal for a relation and the attribute that holds its key."""
    return term.domain, frozenset([term.field] if term.field else set(content_words(term.label)) - {"ref", "fk"})


def _spellings(term: Term) -> Iterator[str]:
    for name in (term.label, *term.synonyms):
        yield name
        if isinstance(term, Class):
            yield from regex.split(r"[()]", name)


def _doubt(said: Words, name: _Name) -> float | None:
    """That these words mean the name. They may add its class ("ship tonnage"), and leave out a word that is not its
    head: "delay" may be the arrival delay, but "arrival" is not."""
    unsaid, doubt, added = list(name.words), 0.0, set()
    for word in said:
        if near := [(apart, other) for other in unsaid if (apart := difference(word, other)) is not None]:
            apart, nearest = min(near)
            doubt += apart
            unsaid.remove(nearest)
        elif word not in added and _adds_class(word, said, name):
            added.add(word)
        else:
            return None
    telling = [word for word in name.words if not is_among(word, name.context)]
    matched = [word for word in telling or name.words if word not in unsaid]
    missing = [word for word in unsaid if word in telling and word not in SLIGHT_WORDS]
    if len(missing) > 1 or name.head in missing or (missing and (SLIGHT_WORDS - {"year", "date"}).issuperset(matched)):
        return None
    if not any(len(word) > 2 or word in said or f"{word}s" in said for word in matched):
        return None  # An initial alone is too little to go by.
    return doubt + sum(0.6 if word in missing else 0.2 if word in telling else 0.05 for word in unsaid)


def _adds_class(word: str, said: Words, name: _Name) -> bool:
    """As in "ship tonnage", but not in "ships tonnage" or "ship launched"."""
    in_place = word in (singular(word), said[-1]) and tag_of(said[-1]) != "v"
    return in_place and singular(word) in map(singular, name.context)


def _head(name: str) -> str:
    """The word that says what an attribute is: "price" in "net price per night (USD)"."""
    before = takewhile(lambda word: word not in FUNCTION_WORDS, words(name.partition("(")[0]).split())
    found = content_words(" ".join(before))
    if found[:1] in (("year",), ("date",)) and tag_of(found[-1]) == "v":
        return found[0]  # "year built"
    return next((word for word in reversed(found) if word not in SLIGHT_WORDS), "")


@lru_cache(maxsize=4)
def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    return Lexicon(vocabulary)
