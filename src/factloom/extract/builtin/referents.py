"""Keeps track of what a text is talking about, to put names in place of the words that stand for them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import regex

from factloom.extract.builtin import grammar
from factloom.extract.builtin.english import is_known, singular, tag_of
from factloom.extract.builtin.kinds import Kind, Kinds, head_word, is_job, kind_of_noun
from factloom.extract.builtin.tokens import Token, tags_of
from factloom.facts.evidence.tokens import word_set

_MOST_REFERENTS = 4
_HONORIFIC = regex.compile(r"^(?:Mr|Mrs|Ms|Dr|Prof|Professor|Captain|President)\.? ")
_LEGAL_FORM = regex.compile(r"(?:inc|ltd|llc|plc|corp|corporation|gmbh|ag)\.?", regex.IGNORECASE)
_SECTION_WORDS = word_set(
    "history overview introduction background summary life career references note notes conclusion contents section "
    "chapter appendix part description details links reading discussion results methods design legacy years example "
    "examples status abstract information figure table news"
)
_SELF_REFERENCES = word_set("document report article paper page section chapter table")
_EMPTY_IT = regex.compile(r"P[mx]*(?:bx*[wv](?:r|p[wb])|zr)")
_STAND_IN = regex.compile(
    rf"{grammar.OPENING}(?:t[wvg]+o)?(?P<word>P|i(?=[wzvgN]+(?:,N,|\.N)?[bhvz])|[tk]w(?=x?[bhmvzs,]))"
)
_ATTRIBUTE = regex.compile(r"t[wvgx]{0,2}[wz]bx?\.?[NDYQZ]")
_LATER_PRONOUN = regex.compile(r"(?<=c)P|(?<=^[^N]*Nh?x?b)i")
_POSSESSIVE = Token("'s", "s", "")


class Referents:
    def __init__(self, kinds: Kinds, is_class: Callable[[str], bool], labels: Collection[str]) -> None:
        self.kinds, self._is_class, self.labels = kinds, is_class, labels
        self._heading: Token | None = None
        self._recent: list[Token] = []
        """The names that a pronoun may mean, the likeliest first."""
        self._several: Sequence[Token] = ()
        """The last subject, if it was a list."""
        self._interrupted = False
        """The last subject was not a name, so "it" is not one either."""
        self._full_names: dict[str, set[str]] = defaultdict(set)
        self._seen: set[str] = set()
        """The names of one word that have stood for themselves."""
        self._nouns: dict[str, list[str]] = defaultdict(list)

    def enter_section(self, heading: Sequence[Token]) -> None:
        found = regex.fullmatch(r"(?:.*:|[QZ]\.?)?t?(N)(?:\(.*\)|\.)?", tags_of(heading))
        words = heading[found.start(1)].text.lower().split() if found else []
        self._heading = None
        if found and _SECTION_WORDS.isdisjoint(words) and tag_of(words[0]) != "g":
            self._heading = replace(heading[found.start(1)], doubtful=all(map(is_known, words)))
            self._recent, self._several, self._interrupted = [], (), False
            self._note_short_forms(self._heading.text)

    def enter_paragraph(self) -> None:
        self._recent = self._recent[:1] + ([self._heading] if self._heading else [])

    def remember(self, clause: Sequence[Token]) -> None:
        tags = tags_of(clause)
        topic = grammar.topic_of(tags)
        names = [token for token in clause if token.tag == "N" and not is_job(token.text.lower())]
        names = [token for token in names if not self.kinds.is_nationality(token.text)]
        listed = [] if topic is None else grammar.list_around(tags, topic, topic + 1)
        self._several = clause[listed[0][0] : listed[-1][1]] if len(listed) > 1 else ()
        self._interrupted = topic is None
        ranked = [*self._recent[:1], *names] if topic is None else [clause[topic], *names]
        unique: dict[str, Token] = {}
        for token in (*ranked[:_MOST_REFERENTS], *self._recent):
            unique.setdefault(token.text, token)
        self._recent = list(unique.values())[: 2 * _MOST_REFERENTS]

    def note_noun(self, name: str, noun: str) -> None:
        self._nouns[name].append(noun)

    def owner(self) -> list[Token]:
        """Whose attributes a list of labels and values gives, as "Tern's"."""
        name = self._heading or (self._recent[0] if self._recent and not self._interrupted else None)
        return [replace(name, referents=(name.text,)), _POSSESSIVE] if name else []

    def without_nationalities(self, tokens: Sequence[Token]) -> list[Token]:
        """In "Norwegian Ada Voss" and "the Norwegian, Ada Voss", the first word is no name, nor part of one."""
        apart: list[Token] = []
        for token in tokens:
            first, _, rest = token.text.partition(" ")
            if token.tag == "N" and self.kinds.is_nationality(first) and self.kinds.is_personal(rest):
                apart += [Token(first, "w", token.space), Token(rest, "N")]
            else:
                apart.append(token)
        for found in regex.finditer(r"(?<=[td])N(?=,N)", tags_of(apart)):
            if self.kinds.is_nationality(apart[found.start()].text):
                apart[found.start()] = replace(apart[found.start()], tag="w")
        return apart

    def in_full(self, tokens: Sequence[Token]) -> list[Token]:
        """With "Ada Voss" for a later "Voss", unless that is part of a phrase such as "Voss pudding"."""
        named = list(tokens)
        for found in regex.finditer(r"N(?!w)", tags_of(tokens)):
            token = tokens[found.start()]
            full = self._full_names.get(_HONORIFIC.sub("", token.text), set())
            if len(full) == 1:
                named[found.start()] = replace(token, text=min(full), doubtful=False)
            else:
                self._note_short_forms(token.text)
        return named

    def resolved(self, clause: Sequence[Token]) -> Sequence[Token]:
        """With names for the words that stand for them, as far as those are clear."""
        tokens = list(self._with_subject(clause))
        subject = grammar.subject_of(tags_of(tokens))
        if subject is None or self._kind(tokens[subject]) is not Kind.PERSON:
            return tokens
        # After "Ada Voss", a "she" is she, and an "its" is what was spoken of before.
        for found in reversed(list(_LATER_PRONOUN.finditer(tags_of(tokens), subject))):
            word = tokens[found.start()].text
            if word in ("he", "she") and not any(map(self._is_person, tokens[subject + 1 : found.start()])):
                tokens[found.start()] = _stand_in([tokens[subject]])
            elif word == "its" and (names := self._pronounced(word)):
                tokens[found.start() : found.end()] = [_stand_in(names), _POSSESSIVE]
        return tokens

    def _is_person(self, token: Token) -> bool:
        return token.tag in "Nw" and (kind_of_noun(token.text) or self._kind(token)) is Kind.PERSON

    def _with_subject(self, clause: Sequence[Token]) -> Sequence[Token]:
        """With a name for a subject such as "she" or "the ferry", and an owner for "The tonnage is 900"."""
        tags = tags_of(clause)
        found = _STAND_IN.match(tags)
        start, end = found.span("word") if found else (0, 0)
        word = clause[end - 1].text.lower() if found else ""
        if word == "they" and self._several:
            return [*clause[:start], replace(self._several[0], space=" "), *self._several[1:], *clause[end:]]
        if found and not (word == "it" and _EMPTY_IT.match(tags, start)):
            names = self._described(singular(word)) if end - start == 2 else self._pronounced(word)
            if names:
                return [*clause[:start], _stand_in(names), *[_POSSESSIVE] * (tags[start] == "i"), *clause[end:]]
        if _ATTRIBUTE.match(tags) and self._recent and not self._interrupted:
            return [_stand_in(self._recent), _POSSESSIVE, *clause[1:]]
        return clause

    def _note_short_forms(self, name: str) -> None:
        first, *rest = _HONORIFIC.sub("", name).split() or [name]
        if not rest:
            self._seen.add(first)
            return
        is_surname = self.kinds.of_name(name)[Kind.PERSON] > (0.6 if is_known(rest[-1].lower()) else 0.25)
        if is_surname and rest[-1].istitle():
            self._full_names[rest[-1]].add(name)
        elif kind_of_noun(head_word(name)) and is_known(head_word(name)):
            self._full_names[head_word(name).capitalize()].add(name)
        if len(rest) == 1 and _LEGAL_FORM.fullmatch(rest[0]):
            self._full_names[first.rstrip(",")].add(name)
        elif first not in self._seen and not is_known(first.lower()) and self._goes_by_first_word(first, name):
            self._full_names[first].add(name)

    def _goes_by_first_word(self, first: str, name: str) -> bool:
        """ "Ada" may be Ada Voss and "Norline" Norline Shipping, but "Oslo" is not Oslo University."""
        coined = not self.kinds.may_be(first, Kind.PLACE) and not self.kinds.is_nationality(first)
        return self.kinds.is_personal(name) or (coined and self.kinds.evident(name, ()) is not Kind.PLACE)

    def _pronounced(self, pronoun: str) -> list[Token]:
        if pronoun in ("it", "its", "they"):
            return [] if self._interrupted else [name for name in self._recent if self._kind(name) is not Kind.PERSON]
        if pronoun not in ("he", "his", "she", "her"):
            return []
        female = pronoun in ("she", "her")
        names = list(self._people(or_ships=female))
        sexes = {name: self.kinds.is_female(name.text) for name in names}
        # A person whose name does not tell gives way to one whose name does.
        unsure = female in sexes.values()
        return sorted(
            names,
            key=lambda name: (
                sexes[name] is (not female) or (unsure and sexes[name] is None and self._kind(name) is Kind.PERSON),
                not female and self._kind(name) is None and self.kinds.of_name(name.text)[Kind.PERSON] < 0.5,
            ),
        )

    def _people(self, or_ships: bool) -> Iterator[Token]:
        for name in self._recent:
            kind = self._kind(name)
            may_be_person = kind is None and self.kinds.of_name(name.text)[Kind.PERSON] > 0.1
            if kind is Kind.PERSON or may_be_person or (or_ships and kind in (None, Kind.NAMED)):
                yield name

    def _described(self, noun: str) -> list[Token]:
        """The names that "the ferry" may mean: those called that, or else those that can be one."""
        if called := [name for name in self._recent if noun in (*self._nouns[name.text], head_word(name.text))]:
            return called
        kind = kind_of_noun(noun)
        if not (kind or self._is_class(noun)) or self._interrupted or noun in _SELF_REFERENCES:
            return []
        return [
            name
            for name in self._recent[:_MOST_REFERENTS]
            if (self._kind(name) is kind if self._kind(name) else kind is not Kind.PERSON)
        ]

    def _kind(self, name: Token) -> Kind | None:
        return self.kinds.evident(name.text, self._nouns[name.text])


def _stand_in(names: Sequence[Token]) -> Token:
    return replace(names[0], space=" ", referents=tuple(name.text for name in names[:_MOST_REFERENTS]))
