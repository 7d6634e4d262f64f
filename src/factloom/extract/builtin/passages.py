"""A chunk as clauses that can each be read alone, with names in place of the words that stand for them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import regex

from factloom.documents.chunks import Chunk
from factloom.extract.builtin import grammar
from factloom.extract.builtin.english import is_known, singular, tag_of, word_set
from factloom.extract.builtin.kinds import Kind, Kinds, head_word, kind_of_noun
from factloom.extract.builtin.language import is_foreign
from factloom.extract.builtin.tokens import Token, spell, tags_of, tokenise

_LONGEST_CLAUSE = 80
_MOST_REFERENTS = 4
_PRONOUNS = {"he": "", "she": "", "it": "", "his": "'s", "her": "'s", "its": "'s"}
_HONORIFIC = regex.compile(r"^(?:Mr|Mrs|Ms|Dr|Prof)\.? ")
_SECTION_WORDS = word_set(
    "example examples note status abstract information figure table "
    "history overview introduction background summary life career references notes conclusion contents section "
    "chapter appendix part description details links reading discussion results methods design legacy years"
)
_MID_SENTENCE_WORD = regex.compile(r"(?<=[\p{Ll},] )\w+")
_SELF_REFERENCES = frozenset({"document", "report", "article", "paper", "page", "section", "chapter", "table"})
_LABEL = regex.compile(r"[Nwzvgopytda()]{1,8}:(?=.)")
_CLAUSE = regex.compile(r"[^r(]*[NwzP][bhm]|[^r(,]*[NP]x?[vz][tdNp]|[pv][^,]*,[NP]x?[vz]")
_EMPTY_IT = regex.compile(r"P[mx]*(?:bx*[wv](?:r|p[wb])|zr)")
_STAND_IN = regex.compile(rf"{grammar.OPENING}(?:t[wvg]+o)?(?P<word>P|i(?=[wzvgN]+[bhvz])|[tk]w(?=x?[bhmvzs,]))")


@dataclass(frozen=True, eq=False)
class Passage:
    tokens: Sequence[Token]
    sentence: str
    """As the text has it."""

    @cached_property
    def text(self) -> str:
        return spell(self.tokens).rstrip(".") + "."

    @cached_property
    def tags(self) -> str:
        return tags_of(self.tokens)


@dataclass(frozen=True)
class Description:
    words: tuple[str, ...]
    """Lower-case, and ending in a singular noun."""
    sentence: str


@dataclass
class Discourse:
    passages: list[Passage] = field(default_factory=list)
    descriptions: dict[str, list[Description]] = field(default_factory=lambda: defaultdict(list))
    """What the text calls each name."""


def read_discourse(chunk: Chunk, declared: Collection[str], kinds: Kinds, is_class: Callable[[str], bool]) -> Discourse:
    reader = _DiscourseReader(kinds, is_class)
    spellings = frozenset(_MID_SENTENCE_WORD.findall(chunk.text))
    reader.enter_section(tokenise(chunk.heading, declared, spellings))
    paragraph = None
    for sentence in chunk.sentences:
        text = chunk.text[sentence.start : sentence.end]
        cells = [cell for cell in text.split("|") if cell.strip()] if sentence.kind == "row" else [text]
        is_caption = sentence.kind == "row" and len(cells) == 1 and sentence.paragraph != paragraph
        if sentence.kind == "heading" or is_caption:
            reader.enter_section(tokenise(cells[0], declared, spellings))
        elif not is_foreign(text) and (sentence.kind != "row" or len(cells) == 2):
            if sentence.paragraph != paragraph:
                reader.enter_paragraph()
            reader.read(
                grammar.mark_naming_words(tokenise(": ".join(map(str.strip, cells)), declared, spellings)), text
            )
        paragraph = sentence.paragraph
    return reader.discourse


class _DiscourseReader:
    def __init__(self, kinds: Kinds, is_class: Callable[[str], bool]) -> None:
        self.discourse = Discourse()
        self._kinds, self._is_class = kinds, is_class
        self._heading: Token | None = None
        self._recent: list[Token] = []
        """The names that a pronoun may mean, the likeliest first."""
        self._interrupted = False
        """The last subject was not a name, so "it" is not one either."""
        self._full_names: dict[str, set[str]] = defaultdict(set)

    def enter_section(self, tokens: Sequence[Token]) -> None:
        found = regex.fullmatch(r"(?:.*:|[QZ]\.?)?t?(N)(?:\(.*\))?", tags_of(tokens))
        name = tokens[found.start(1)] if found else None
        if (
            name
            and _SECTION_WORDS.isdisjoint(name.text.lower().split())
            and tag_of(name.text.lower().split()[0]) != "g"
        ):
            self._heading = replace(name, doubtful=all(map(is_known, name.text.lower().split())))
            self._recent = []
            self._note_short_forms(name.text)
        else:
            self._heading = None

    def enter_paragraph(self) -> None:
        self._recent = self._recent[:1] + ([self._heading] if self._heading else [])
        self._interrupted &= len(self._recent) != 1 or self._heading is None

    def read(self, tokens: Sequence[Token], sentence: str) -> None:
        if label := _LABEL.match(tags_of(tokens)):
            value = tokens[label.end() :]
            if not _CLAUSE.match(tags_of(value)):
                if entry := self._entry(spell(tokens[: label.end() - 1]), value[:_LONGEST_CLAUSE]):
                    self.discourse.passages.append(Passage(entry, sentence))
                if entry or "|" in sentence:
                    return
            elif tokens[label.end()].text[0].isupper():
                tokens = value
        for clause in grammar.split_clauses(tokens) if len(tokens) < 4 * _LONGEST_CLAUSE else [tokens]:
            for start in range(0, len(clause), _LONGEST_CLAUSE):
                passage = Passage(self._resolved(self._in_full(clause[start : start + _LONGEST_CLAUSE])), sentence)
                self.discourse.passages.append(passage)
                self._remember(passage)

    def _remember(self, passage: Passage) -> None:
        for index, words in grammar.descriptions(passage.tokens):
            self.discourse.descriptions[passage.tokens[index].text].append(Description(words, passage.sentence))
        topic = grammar.topic_of(passage.tags)
        names = [token for token in passage.tokens if token.tag == "N"]
        self._interrupted = topic is None
        ranked = [*self._recent[:1], *names] if topic is None else [passage.tokens[topic], *names]
        unique: dict[str, Token] = {}
        for token in (*ranked[:_MOST_REFERENTS], *self._recent):
            unique.setdefault(token.text, token)
        self._recent = list(unique.values())[: 2 * _MOST_REFERENTS]

    def _in_full(self, tokens: Sequence[Token]) -> list[Token]:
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

    def _note_short_forms(self, name: str) -> None:
        first, *rest = _HONORIFIC.sub("", name).split() or [name]
        if (
            rest
            and rest[-1].istitle()
            and self._kinds.of_name(name)[Kind.PERSON] > (0.6 if is_known(rest[-1].lower()) else 0.25)
        ):
            self._full_names[rest[-1]].add(name)
        elif rest and kind_of_noun(head_word(name)):
            if is_known(head_word(name)):
                self._full_names[head_word(name).capitalize()].add(name)
            if len(rest) == 1 and regex.fullmatch(r"(?i)(?:inc|ltd|llc|plc|corp|corporation|gmbh|ag)\.?", rest[0]):
                self._full_names[first.rstrip(",")].add(name)

    def _entry(self, label: str, value: Sequence[Token]) -> list[Token] | None:
        """ "Home port: Oda", under the heading Tern, is read as "Tern's home port: Oda"."""
        owner = self._heading or (self._recent[0] if self._recent and not self._interrupted else None)
        if not owner or not all(map(is_known, label.lower().split())):
            return None
        first, *rest = tokenise(label.lower())
        opening = [replace(owner, referents=(owner.text,)), Token("'s", "s", ""), replace(first, space=" "), *rest]
        items = [
            replace(token, text=",", tag=",") if token.tag == ";" else token
            for token in self._in_full(grammar.without_amounts(value))
        ]
        return [*opening, Token(":", ":", ""), *items]

    def _resolved(self, tokens: Sequence[Token]) -> Sequence[Token]:
        tags = tags_of(tokens)
        found = _STAND_IN.match(tags)
        if not found or (
            _EMPTY_IT.match(tags, found.start("word")) and tokens[found.start("word")].text.lower() == "it"
        ):
            return tokens
        start, end = found.span("word")
        word = tokens[end - 1].text.lower()
        names = list(self._described(word) if end - start == 2 else self._pronounced(word))[:_MOST_REFERENTS]
        if not names:
            return tokens
        name = replace(names[0], space=tokens[start].space, referents=tuple(token.text for token in names))
        mark = [Token("'s", "s", "")] if _PRONOUNS.get(word) else []
        return [*tokens[:start], name, *mark, *tokens[end:]]

    def _pronounced(self, pronoun: str) -> Iterator[Token]:
        if pronoun not in _PRONOUNS or (pronoun in ("it", "its") and self._interrupted):
            return
        for token in self._recent:
            kind = self._kind(token.text)
            if pronoun in ("it", "its"):
                fits = kind is not Kind.PERSON
            elif pronoun in ("he", "his"):
                fits = kind is Kind.PERSON or (not kind and self._kinds.of_name(token.text)[Kind.PERSON] > 0.1)
            else:
                # A ship may be "she" too.
                fits = kind not in (Kind.ORGANISATION, Kind.PLACE, Kind.WORK)
            if fits:
                yield token

    def _described(self, noun: str) -> list[Token]:
        """The names that "the ferry" may mean: those called that, or else the last subject."""
        noun = singular(noun)
        if called := [token for token in self._recent if noun in self._nouns(token.text)]:
            return called
        kind = kind_of_noun(noun)
        if not (kind or self._is_class(noun)) or self._interrupted or noun in _SELF_REFERENCES:
            return []
        return [
            token
            for token in self._recent[:_MOST_REFERENTS]
            if (self._kind(token.text) is kind if self._kind(token.text) else kind is not Kind.PERSON)
        ]

    def _nouns(self, name: str) -> list[str]:
        return [found.words[-1] for found in self.discourse.descriptions.get(name, ())] + [head_word(name)]

    def _kind(self, name: str) -> Kind | None:
        *called, head = map(kind_of_noun, self._nouns(name))
        is_person = head in (None, Kind.PLACE) and " " in name and self._kinds.of_name(name)[Kind.PERSON] > 0.85
        return next(filter(None, called), None) or (Kind.PERSON if is_person else head if " " in name else None)
