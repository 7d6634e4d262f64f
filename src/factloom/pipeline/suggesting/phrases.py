"""The classes and properties that a few plain English phrasings give away, with no model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from factloom.documents.sentences import readable, split_sentences
from factloom.extract.builtin.english import infinitive, lemmas, singular
from factloom.extract.builtin.tokens import Token, tags_of, tokenise
from factloom.names import name_key
from factloom.namespaces import XSD
from factloom.pipeline.suggesting.sightings import ANY_THING, Sighting, datatype_of

_LONGEST_SENTENCE = 600
# The patterns are over the tags that extract/builtin/english.py lists.
_END = r"(?:[td]w{0,2})?(?P<object>[NDYQ])(?![wzsNQ])"
_KINDS = [
    regex.compile(r"t(?P<noun>w)(?P<name>N)(?![wsN])"),  # the ferry Tern
    regex.compile(r"(?<![opy]t?)(?P<name>N)[b,]d[wNvgY]{0,3}?(?P<noun>w)(?![wzsN])"),  # Tern is a fast ferry
]
_PROPERTIES = [
    regex.compile(r"(?P<subject>[NP])(?:,?r)?(?:h?b)?x?(?P<verb>[vz][poy]?)" + _END),  # Tern calls at Oda
    regex.compile(r"(?P<subject>[NP])hd(?P<noun>w{1,2})o" + _END),  # Tern has a tonnage of 900
    regex.compile(r"t(?P<noun>w{1,2})ot?(?P<subject>N)b" + _END),  # the captain of Tern is Ada
    regex.compile(r"(?:(?P<subject>N)s|(?P<subject>i))(?P<noun>w{1,2})b" + _END),  # her home port is Oda
]


class _Kind(NamedTuple):
    sentence: str
    name: str
    noun: str


class _Use(NamedTuple):
    sentence: str
    subject: str
    label: str
    object: Token


def in_phrases(texts: Iterable[str], least: int) -> list[Sighting]:
    """The classes and properties that these texts use. A noun is a class once it is used as one `least` times."""
    kinds: list[_Kind] = []
    uses: list[_Use] = []
    for sentence in (sentence for text in texts for sentence in _sentences(text)):
        tokens = tokenise(sentence)
        tags = tags_of(tokens)
        for found in (found for pattern in _KINDS for found in pattern.finditer(tags)):
            noun, name = tokens[found.start("noun")].text.lower(), tokens[found.start("name")]
            if "NOUN" in lemmas(noun) and "ADJ" not in lemmas(noun) and not name.doubtful:
                kinds.append(_Kind(sentence, name_key(name.text), singular(noun)))
        for found in (found for pattern in _PROPERTIES for found in pattern.finditer(tags)):
            if label := _label(tokens, found):
                subject = name_key(tokens[found.start("subject")].text)
                uses.append(_Use(sentence, subject, label, tokens[found.start("object")]))
    frequency = Counter(kind.noun for kind in kinds)
    nouns: dict[str, Counter[str]] = defaultdict(Counter)
    sightings = []
    for sentence, name_seen, noun in kinds:
        if frequency[noun] >= least:
            nouns[name_seen][noun] += 1
            sightings.append(Sighting(sentence, noun))
    types = {name: counts.most_common(1)[0][0] for name, counts in nouns.items()}
    for sentence, subject, label, end in uses:
        if end.tag == "N":
            sightings.append(Sighting(sentence, types.get(subject), label, types.get(name_key(end.text), ANY_THING)))
        else:
            datatype = XSD + "gYear" if end.tag == "Y" else datatype_of(end.text)
            sightings.append(Sighting(sentence, types.get(subject), label, None, datatype))
    return sightings


def _sentences(text: str) -> Iterator[str]:
    plain = readable(text)
    return (
        plain[each.start : each.end][:_LONGEST_SENTENCE] for each in split_sentences(text) if each.kind != "heading"
    )


def _label(tokens: Sequence[Token], found: regex.Match[str]) -> str | None:
    part = "verb" if "verb" in found.groupdict() else "noun"
    label = [token.text.lower() for token in tokens[slice(*found.span(part))]]
    if part == "verb":
        return " ".join(label) if "VERB" in lemmas(infinitive(label[0])) else None
    return " ".join(label)
