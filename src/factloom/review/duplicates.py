"""Entities that may be one. Names are compared only within small blocks, or with their neighbours in sorted order."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import combinations, pairwise, product
from typing import NamedTuple

import regex

from factloom.facts.evidence.tokens import LEGAL_FORMS
from factloom.facts.kinship import akin
from factloom.facts.namesakes import identifying_keys
from factloom.names import name_key
from factloom.stores.directory import Directory
from factloom.stores.record.record import Record

_LEGAL_FORMS = regex.compile(r"(?: (?:and co|\L<forms>)){1,3}$", forms=LEGAL_FORMS)
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")
_NUMBERING = regex.compile(r"\d+|[+#]+|\b(?:[ivx]+|one|two|three|four|five|six|seven|eight|nine|ten)\b")
_SMALL_WORDS = frozenset({"of", "for", "and", "the"})
_LARGEST_BLOCK = 8
_SHORTEST_MISSPELT_NAME, _SHORTEST_MISSPELT_WORD = 7, 5

# Each reason, with how often such a pair is thought to be one thing.
_KEY = (0.95, "they have the same identifying value")
_FORM = (0.9, "their names differ only in spacing, accents or a legal form")
_INITIALS = (0.7, "one name may be the other with initials")
_SPELLING = (0.5, "their names differ by one letter")
Likeness = tuple[float, str]


class Duplicate(NamedTuple):
    id: str
    iris: tuple[str, str]
    likelihood: float
    reason: str


def find_duplicates(record: Record) -> list[Duplicate]:
    """The likeliest first. Loaded data is the user's own, so two declared individuals are never offered."""
    entities: dict[str, set[str]] = defaultdict(set)
    for key, iri in record.mentions.names():
        entities[key].add(iri)
    for key, iri in record.individuals.keys() if entities else ():
        entities[key].add(iri)
    found: dict[tuple[str, str], Likeness] = {}
    for one, other, likeness in _alike(entities):
        for first, second in map(sorted, product(entities[one], entities[other])):
            found[first, second] = max(likeness, found.get((first, second), likeness))
    keys = [min(key) for key in identifying_keys(record.ontology()) if len(key) == 1]
    for first, second in map(sorted, _in_blocks(record.claims.values_of(keys) if keys and entities else ())):
        found[first, second] = _KEY
    for link in record.links.all():
        ends = (entities.get(name_key(mention.name), ()) for mention in (link.mention, link.other))
        for first, second in map(sorted, product(*ends)) if link.kind == "different" else ():
            found.pop((first, second), None)
    directory = Directory(record)
    duplicates = [
        Duplicate(blake2b("\0".join(iris).encode(), digest_size=6).hexdigest(), iris, *likeness)
        for iris, likeness in found.items()
        if _can_be_one(*iris, directory, record)
    ]
    return sorted(duplicates, key=lambda duplicate: (-duplicate.likelihood, duplicate.iris))


def _can_be_one(first: str, second: str, directory: Directory, record: Record) -> bool:
    one, other = directory.profile(first), directory.profile(second)
    if first == second or (one.declared and other.declared) or not akin(directory.ontology, one.types, other.types):
        return False
    mine, theirs = (
        {pair for stored in record.mentions.of_entity(iri) for pair in stored.mention.identity}
        for iri in (first, second)
    )
    return not dict(mine).keys() & dict(theirs).keys() or not mine.isdisjoint(theirs)


def _alike(keys: Iterable[str]) -> Iterator[tuple[str, str, Likeness]]:
    plain = {key: _plain(key) for key in keys}
    for one, other, likeness in _pairs(plain):
        if _numbering(plain[one]) == _numbering(plain[other]):
            yield one, other, likeness


def _pairs(plain: dict[str, str]) -> Iterator[tuple[str, str, Likeness]]:
    for one, other in _in_blocks((name.replace(" ", ""), key) for key, name in plain.items()):
        yield one, other, _FORM
    words = {key: name.split() for key, name in plain.items() if " " in name}
    for one, other in _in_blocks((f"{parts[0][0]} {parts[-1]}", key) for key, parts in words.items()):
        if _abbreviates(words[one], words[other]) or _abbreviates(words[other], words[one]):
            yield one, other, _INITIALS
    for key, parts in words.items():
        acronym = "".join(word[0] for word in parts if word not in _SMALL_WORDS)
        if len(acronym) > 2 and acronym in plain:
            yield key, acronym, _INITIALS
    from rapidfuzz.distance import OSA

    # A slip near the start of a name leaves it beside the right one when both are read backwards.
    for step in (1, -1):
        for (one, first), (other, second) in pairwise(sorted((name[::step], key) for key, name in plain.items())):
            if OSA.distance(one, other, score_cutoff=1) == 1 and _is_slip(one, other):
                yield first, second, _SPELLING


def _in_blocks(blocked: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """A large block shows that what its names share is common, and so no sign of anything."""
    blocks = defaultdict(list)
    for block, key in blocked:
        blocks[block].append(key)
    return (pair for keys in blocks.values() if 1 < len(keys) <= _LARGEST_BLOCK for pair in combinations(keys, 2))


def _plain(key: str) -> str:
    bare = key if key.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", key))
    return _LEGAL_FORMS.sub("", bare)


def _numbering(name: str) -> list[str]:
    return _NUMBERING.findall(name)


def _abbreviates(short: list[str], full: list[str]) -> bool:
    """ "A. Voss" and "Ada M. Voss" may be "Ada Maria Voss", and "Ada Voss" may be "Ada M. Voss"."""
    initials = "".join(word[0] for word in full[:-1])
    if len(short) == len(full):
        return all(mine in (theirs, theirs[0]) for mine, theirs in zip(short, full, strict=True))
    if len(short) != 2:
        return False
    return short[0] in (initials, initials[0]) or (short[0] == full[0] and all(len(word) == 1 for word in full[1:-1]))


def _is_slip(one: str, other: str) -> bool:
    """In a short word, one letter makes another name: "Pier A" and "Pier B"."""
    differing = set(one.split()) ^ set(other.split())
    return (
        max(len(one), len(other)) >= _SHORTEST_MISSPELT_NAME
        and min(map(len, differing), default=0) >= _SHORTEST_MISSPELT_WORD
    )
