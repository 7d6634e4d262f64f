"""The pairs of mentions in a passage, each described by the words around it, for a model to learn from."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations

import regex

from factloom.extract.builtin.english import root
from factloom.extract.builtin.grammar import topic_of
from factloom.extract.builtin.kinds import Kinds
from factloom.extract.builtin.mentions import Mention, mention
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.shapes import Shape
from factloom.names import name_key
from factloom.values.dates import find_dates
from factloom.values.numbers import find_numbers

_SHAPES = {"N": Shape.NAME, "D": Shape.DATE, "Y": Shape.YEAR, "Q": Shape.NUMBER, "Z": Shape.TEXT}
_NAME = regex.compile(r"N,N|[NQY]N|N[QYZ]")
_PHRASE = regex.compile(r"[Nwv]{0,2}[wz]")
_WORD = regex.compile(r"[\p{L}\p{N}]+")
_LONGEST_KNOWN = 8
_MOST_SUBJECTS = 6
_BEFORE, _AFTER, _BETWEEN = 6, 3, 10

Pair = tuple[Mention, Mention]


def mentions_in(passage: Passage, is_known: Callable[[str], bool]) -> list[Mention]:
    """Names, values and short phrases, and whatever else examples have named. They can overlap."""
    tags = passage.tags
    shapes = {(at, at + 1): _SHAPES[tag] for at, tag in enumerate(tags) if tag in _SHAPES}
    known = set()
    for start in range(len(tags)):
        for end in range(start + 1, min(start + _LONGEST_KNOWN, len(tags)) + 1):
            if tags[start] not in "NQYZwzvgd" or tags[end - 1] not in "NQYZwzvg)":
                continue
            if is_known(mention(passage, start, end, Shape.NAME).text):
                known.add((start, end))
            if _PHRASE.fullmatch(tags, start, end):
                shapes[start, end] = Shape.PHRASE
            elif _NAME.fullmatch(tags, start, end) or (start, end) in known:
                shapes.setdefault((start, end), Shape.NAME)
    # A part of a known name is not a name, unless it is known too.
    parts = {span for start, end in known for span in combinations(range(start, end + 1), 2)} - known
    return [mention(passage, *span, shape) for span, shape in sorted(shapes.items()) if span not in parts]


def pairs_of(passage: Passage, found: Sequence[Mention]) -> list[Pair]:
    subjects = [one for one in found if one.shape is Shape.NAME or passage.tags[one.start] == "N"]
    pairs = []
    for object in found:
        others = [one for one in subjects if not one.overlaps(object) and one.text != object.text]
        nearest = sorted(others[2:], key=lambda one: abs(one.start - object.start))
        pairs += [(subject, object) for subject in (others[:2] + nearest)[:_MOST_SUBJECTS]]
    return pairs


def spellings_of(name: str, found: Sequence[Mention]) -> list[Mention]:
    """The mentions that best match a name or value of an example, which may be spelt otherwise than in its text."""
    key, values, words = name_key(name), _values(name), _words(name)
    scores = []
    for one in found:
        own = _words(one.text)
        if name_key(one.text) == key:
            scores.append(3.0)
        elif one.shape in (Shape.DATE, Shape.YEAR, Shape.NUMBER):
            is_year = one.shape is Shape.YEAR and one.text in words
            scores.append(2 if not values.isdisjoint(_values(one.text)) else 0.5 * is_year)
        else:
            # The first words of "Oda, Norway" or "Tern (ferry)" are the name, and the others tell it from namesakes.
            nested = own and words and (set(words) <= set(own) or (set(own) <= set(words) and words[0] in own))
            scores.append(len({*own} & {*words}) / len({*own, *words}) if nested else 0)
    best = max(scores, default=0)
    return [one for one, score in zip(found, scores, strict=True) if score == best > 0]


def describe(passage: Passage, pairs: Sequence[Pair], kinds: Kinds) -> list[list[str]]:
    """The features of each pair. Those that depend on a name's own words begin with "="."""
    words = [token.tag if token.tag in _SHAPES else root(token.text.lower()) for token in passage.tokens]
    tags, topic = passage.tags, topic_of(passage.tags)

    def content(start: int, end: int) -> list[str]:
        return [words[at] for at in range(max(start, 0), min(end, len(words))) if tags[at] in "wzvg"]

    @cache
    def end_features(end: Mention, role: str) -> list[str]:
        before, after, own = words[: end.start], words[end.end :], _words(end.text)
        found = [
            f"tags {tags[end.start : end.end]}",
            f"edges {tags[: end.start][-1:]} {tags[end.start : end.end]} {tags[end.end :][:1]}",
            f"topic {end.start == topic}",
            *(f"before {before[-n:]}" for n in (1, 2)),
            *(f"after {after[:n]}" for n in (1, 2)),
            f"last {content(0, end.start)[-1:]}",
            *(f"near before {word}" for word in content(end.start - _BEFORE, end.start)),
            *(f"near after {word}" for word in content(end.end, end.end + _AFTER)),
            f"head {own[-1:]}",
        ]
        if end.shape is Shape.NAME:
            shares = kinds.of_name(end.text)
            found.append(f"kind {max(shares, key=shares.__getitem__).name}")
        elif end.shape is not Shape.PHRASE:
            found.append("format " + regex.sub(r"\p{L}+", "a", regex.sub(r"\d", "0", end.text)))
        return [f"{role} {feature}" for feature in found] + [f"={role} {word}" for word in own[:4]]

    def between(subject: Mention, object: Mention) -> Iterator[str]:
        start, end = min(subject.end, object.end), max(subject.start, object.start)
        yield f"{subject.start == topic} {min(tags.count('N', start, end), 3)}"
        yield f"gap {(end - start).bit_length()}"
        yield f"verbs {min(sum(tag in 'bhvz' for tag in tags[start:end]), 3)} {'r' in tags[start:end]}"
        yield f"opens {tags[start:end][:2]}"
        if end - start <= _BEFORE:
            yield f"words {words[start:end]}"
            yield f"tags {tags[start:end]}"
        if end - start <= _BETWEEN:
            yield from content(start, end)

    return [
        end_features(subject, "s")
        + end_features(object, "o")
        + [f"{subject.start < object.start} {feature}" for feature in between(subject, object)]
        for subject, object in pairs
    ]


def _words(text: str) -> list[str]:
    return _WORD.findall(name_key(text))


def _values(text: str) -> set[object]:
    for _, _, readings in (*find_dates(text), *find_numbers(text)):
        return set(readings)
    return set()
