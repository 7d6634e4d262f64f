"""A chunk as clauses that can each be read alone, with names in place of the words that stand for them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import regex

from factloom.documents.chunks import Chunk
from factloom.extract.builtin import grammar
from factloom.extract.builtin.english import is_known
from factloom.extract.builtin.kinds import Kind
from factloom.extract.builtin.language import is_foreign
from factloom.extract.builtin.referents import Referents
from factloom.extract.builtin.restating import restatements
from factloom.extract.builtin.tokens import Token, spell, tags_of, tokenise

_LONGEST_CLAUSE = 80
_MID_SENTENCE_WORD = regex.compile(r"(?<=[\p{Ll},] )\w+")
_LABEL = regex.compile(r"[Nwzvgopytda()]{1,8}:(?=.)")
_ENDS_IN_PREPOSITION_OR_VERB = regex.compile(r"(?:[pyb]|Nx?[vz]):$")
_CLAUSE = regex.compile(r"[^r(]*[NwzP][bhm]|[^r(,]*[NP]x?[vz][tdNp]|[pv][^,]*,[NP]x?[vz]")
_LATER_ITEM = regex.compile(r"\([^()]*+\)|,(?P<words>t?[Nwvg]{0,2}[Nwz])(?=[,(]|\.?$)")
_SHORT_ITEM = regex.compile(r"[td]?(?:N|[wvgN]{0,2}[wz])(?:\(.*\))?[.,;]?")


@dataclass(frozen=True, eq=False)
class Passage:
    tokens: Sequence[Token]
    sentence: str
    """As the text has it."""
    restated: bool = False
    """It spells out what another passage says in passing."""

    @cached_property
    def text(self) -> str:
        return spell(self.tokens).rstrip(".") + "."

    @cached_property
    def tags(self) -> str:
        return tags_of(self.tokens)

    @cached_property
    def is_entry(self) -> bool:
        """As "Home port: Oda" is, under the heading Tern."""
        return bool(regex.match(r"Ns[^:]{1,8}:", self.tags) and self.tokens[0].referents)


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

    @property
    def stated(self) -> list[Passage]:
        return [passage for passage in self.passages if not passage.restated]


def read_discourse(chunk: Chunk, declared: Collection[str], referents: Referents) -> Discourse:
    """`declared` are names to know in any case."""
    discourse = Discourse()
    for clause, sentence in _clauses(chunk, declared, referents):
        passage = Passage(clause, sentence)
        restated = (*_later_items(passage), *restatements(clause, referents.kinds))
        discourse.passages += (passage, *(Passage(each, sentence, restated=True) for each in restated))
        for index, words in grammar.descriptions(clause):
            discourse.descriptions[clause[index].text].append(Description(words, sentence))
            referents.note_noun(clause[index].text, words[-1])
    return discourse


def _later_items(passage: Passage) -> Iterator[list[Token]]:
    """An entry for each, so that an odd item in "Ingredients: flour, a little salt, eggs" loses no other."""
    label = regex.match(r"Ns[^:]*z:", passage.tags) if passage.is_entry else None
    for item in _LATER_ITEM.finditer(passage.tags):
        if label and item["words"]:
            yield [*passage.tokens[: label.end()], *passage.tokens[slice(*item.span("words"))]]


def _clauses(chunk: Chunk, declared: Collection[str], referents: Referents) -> Iterator[tuple[Sequence[Token], str]]:
    spellings = frozenset(_MID_SENTENCE_WORD.findall(chunk.text))
    referents.enter_section(tokenise(chunk.heading, declared, spellings))
    paragraph = None
    lead_in: Sequence[Token] = ()
    for sentence in chunk.sentences:
        text = chunk.text[sentence.start : sentence.end]
        opens, paragraph = sentence.paragraph != paragraph, sentence.paragraph
        cells = [cell.strip() for cell in text.split("|") if cell.strip()] if sentence.kind == "row" else [text]
        tokens = referents.without_nationalities(tokenise(": ".join(cells), declared, spellings))
        tokens = grammar.with_plain_links(tokens)
        if sentence.kind == "heading" or (sentence.kind == "row" and len(cells) == 1 and opens):
            referents.enter_section(tokens)
            continue
        if is_foreign(text) or (sentence.kind == "row" and len(cells) != 2):
            continue
        if opens:
            referents.enter_paragraph()
            lead_in = ()
        if lead_in and sentence.kind == "item" and _SHORT_ITEM.fullmatch(tags_of(tokens)):
            yield [*lead_in, replace(tokens[0], space=" "), *tokens[1:]], text
            continue
        for clause in _read(tokens, referents, is_row=sentence.kind == "row"):
            yield clause, text
            lead_in = _lead_in(clause, referents)


def _read(tokens: Sequence[Token], referents: Referents, is_row: bool) -> Iterator[Sequence[Token]]:
    if label := _LABEL.match(tags_of(tokens[:10])):
        value = tokens[label.end() : label.end() + _LONGEST_CLAUSE]
        if _CLAUSE.match(tags_of(value)):
            tokens = tokens[label.end() :] if value[0].text[0].isupper() else tokens
        elif entry := _entry(tokens[: label.end() - 1], value, referents):
            yield entry
            return
    for start in range(0, 0 if is_row else len(tokens), _LONGEST_CLAUSE):
        for clause in grammar.split_clauses(tokens[start : start + _LONGEST_CLAUSE]):
            resolved = referents.resolved(referents.in_full(clause))
            yield resolved
            referents.remember(resolved)


def _entry(label: Sequence[Token], value: Sequence[Token], referents: Referents) -> list[Token]:
    """Reads "Home port: Oda", under the heading Tern, as "Tern's home port: Oda"."""
    owner, words = referents.owner(), spell(label).lower()
    is_label = words in referents.labels or all(map(is_known, words.split()))
    if not owner or not is_label or regex.match(r"[NP]x?[vz][py]", tags_of(label)):
        return []
    first, *rest = tokenise(words)
    items = referents.in_full(grammar.without_amounts(value))
    items = [replace(token, text=",", tag=",") if token.tag == ";" else token for token in items]
    is_one = words.endswith(("quarters", "ss")) or not regex.search(r"s\b", words)
    if is_one and regex.fullmatch(r"N(?:,N)+\.?", tags_of(items)) and referents.kinds.may_be(items[2].text, Kind.PLACE):
        items = items[:1]  # "Oda, Norway" is one place.
    return [*owner, replace(first, space=" "), *rest, Token(":", ":", ""), *items]


def _lead_in(clause: Sequence[Token], referents: Referents) -> Sequence[Token]:
    """What each item of a list that follows would complete: "Tern calls at"."""
    tags = tags_of(clause)
    if not tags.endswith(":"):
        return ()
    if _ENDS_IN_PREPOSITION_OR_VERB.search(tags):
        return clause[:-1]
    return (_entry(clause[:-1], (), referents) if len(tags) <= 4 else []) or clause
