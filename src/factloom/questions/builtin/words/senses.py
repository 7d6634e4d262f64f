"""All that each run of a question's words may mean."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from factloom.extract.builtin.english import lemmas, tag_of
from factloom.questions.builtin.items import Item, Sense
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.words.common import common_senses
from factloom.questions.builtin.words.constants import find_constants
from factloom.questions.builtin.words.phrases import TEXT_NOUNS
from factloom.questions.builtin.words.terms import name_senses, prefer_relation, term_senses
from factloom.questions.linking import LinkedName
from factloom.questions.tokens import Token

Lattice = dict[tuple[int, int], list[Sense]]
"""From the first token and the one past the last, to their senses."""

_LONGEST_RUN = 6


def find_senses(question: str, tokens: Sequence[Token], names: Sequence[LinkedName], lexicon: Lexicon) -> Lattice:
    lattice: Lattice = defaultdict(list)

    def add(start: int, end: int, senses: Iterable[Sense]) -> None:
        text = question[tokens[start].start : tokens[end - 1].end]
        for sense in dict.fromkeys(senses):
            lattice[start, end].append(Sense(tuple(replace(item, text=text) for item in sense.items), sense.doubt))

    for start, token in enumerate(tokens):
        before = tokens[start - 1].word if start else "."
        for end in range(start + 1, min(start + _LONGEST_RUN, len(tokens)) + 1):
            run = tokens[start:end]
            if not any(one.quoted for one in run):
                add(start, end, _as_words(run, before, tokens[end:], lexicon))
            # A text to look for, or a name that is not stored. That is a last resort, unless it is marked as a text.
            cited = len(run) == 1 and (token.quoted or before in (*TEXT_NOUNS, "named", "called"))
            if cited or all(one.looks_like_name for one in run):
                text = token.text if cited else question[token.start : run[-1].end]
                stored = any(name.start < run[-1].end and token.start < name.end for name in names)
                known = any(lattice.get((start, at)) for at in range(start + 1, end + 1))
                doubt = 1 if cited else 2.5 if known else 1.5
                add(start, end, [Sense((Item("TEXT", meaning=text, stored=stored),), doubt)])
    linked = ((name.start, name.end, name_senses(name, _doubt_as_part(name, names), lexicon)) for name in names)
    for first, last, senses in (*linked, *find_constants(question, tokens, lexicon)):
        if span := _whole_tokens(question, tokens, first, last):
            add(*span, senses)
    return _without_parts(lattice)


def _as_words(run: Sequence[Token], before: str, rest: Sequence[Token], lexicon: Lexicon) -> Iterator[Sense]:
    after = rest[0].word if rest else "."
    for sense in common_senses(" ".join(token.word for token in run), before, after, lexicon):
        yield replace(sense, doubt=sense.doubt + 1) if run[0].looks_like_name else sense
    terms = list(term_senses(run, before, lexicon))
    only_a_verb = set(lemmas(run[-1].word)) == {"VERB"}
    yield from prefer_relation(terms) if only_a_verb or before == "'s" or after == "of" else terms
    if head := _shared_head(rest):
        for sense in term_senses([*run, head], before, lexicon):
            if sense.items[0].attribute and sense.doubt < 0.4:
                yield replace(sense, doubt=sense.doubt - 0.4)


def _doubt_as_part(name: LinkedName, names: Sequence[LinkedName]) -> float:
    """A name gives way to a longer one around it, but to a shortened one only if it is itself a guess."""
    longer = (other for other in names if other.end - other.start > name.end - name.start)
    around = [other for other in longer if other.start <= name.start and name.end <= other.end]
    if around and name.score <= 0.9:
        return 0.7
    return 0.3 if any(not other.shortened for other in around) else 0


def _shared_head(rest: Sequence[Token]) -> Token | None:
    """After "first" in "the first, middle and last name", the word "name"."""
    nouns: list[Token] = []
    for token in rest if rest and rest[0].word in (",", "and") else ():
        if token.word.isalpha() and tag_of(token.word) in "wzvg":
            nouns.append(token)
        elif token.word in (",", "and") and len(nouns) < 2:
            nouns = []
        else:
            break
    return nouns[-1] if len(nouns) > 1 else None


def _whole_tokens(question: str, tokens: Sequence[Token], first: int, last: int) -> tuple[int, int] | None:
    """The run that these characters make up, unless they begin or end inside a word."""
    places = [at for at, token in enumerate(tokens) if token.start < last and first < token.end]
    if not places:
        return None
    left_over = question[tokens[places[0]].start : first] + question[last : tokens[places[-1]].end]
    return None if regex.search(r"\w", left_over) else (places[0], places[-1] + 1)


def _without_parts(lattice: Lattice) -> Lattice:
    """The words of "at least" are never read one by one, and the last word of "ship number" is no verb."""
    kept = dict(lattice)
    for (start, end), senses in lattice.items():
        firsts = [sense.items[0] for sense in senses if sense.items]
        if any(item.tag in ("COMPARE", "UNKNOWN") and not item.attribute for item in firsts):
            kept = {span: kept[span] for span in kept if span == (start, end) or span[0] < start or span[1] > end}
        sure = (item for sense in senses if sense.doubt < 0 for item in sense.items)
        if end > start + 1 and (last := (end - 1, end)) in kept and any(item.tag == "ATTRIBUTE" for item in sure):
            kept[last] = [sense for sense in kept[last] if all(item.tag != "VERB" for item in sense.items)]
    return kept
