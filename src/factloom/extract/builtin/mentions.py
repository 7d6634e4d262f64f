"""The stretches of a passage that can be an end of a fact."""

import unicodedata
from dataclasses import dataclass, replace

import regex

from factloom.extract.builtin.english import is_noun, lemmas
from factloom.extract.builtin.grammar import list_around
from factloom.extract.builtin.kinds import is_job
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.shapes import Shape
from factloom.extract.builtin.slots import Side, Slot
from factloom.extract.builtin.tokens import SAYS_WHAT_IT_IS, TITLES, spell

_LONGEST_TEXT = 10
# The tags that can give each shape, the exact ones first.
_VALUES = list(zip((Shape.DATE, Shape.YEAR, Shape.NUMBER) * 2, "DYQYDY", strict=True))
_NATIONALITY = regex.compile(r"\w{2,}(?:ian|can|ean|ese|ish)")
_PHRASE = regex.compile(r"[td]?(?P<words>(?:wQ|[Nwvg]{0,2})[wzg])")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    """In tokens."""
    text: str
    shape: Shape
    exact: bool = True
    """False for a year in place of a date, and for the reverse."""

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


def mention(passage: Passage, start: int, end: int, shape: Shape) -> Mention:
    return Mention(start, end, spell(passage.tokens[start:end]), shape)


def names(passage: Passage) -> list[Mention]:
    return [mention(passage, at, at + 1, Shape.NAME) for at, tag in enumerate(passage.tags) if tag == "N"]


def possible_objects(passage: Passage) -> list[tuple[int, int]]:
    """Each name and value, and each run of one or two plain words that ends in a noun."""
    nouns = [at for at, tag in enumerate(passage.tags) if tag in "wz" and is_noun(passage.tokens[at].text.lower())]
    singles = [at for at, tag in enumerate(passage.tags) if tag in "NDYQZ"] + nouns
    return [(at, at + 1) for at in singles] + [(at - 1, at + 1) for at in nouns if at and passage.tags[at - 1] in "wvg"]


def as_guess(passage: Passage, start: int, end: int, slot: Slot) -> Mention | None:
    """As `as_object`, but it may also be a thing that describes another, as Varn does in "the Varn river"."""
    shape = {"N": Shape.NAME, "w": Shape.PHRASE, "z": Shape.PHRASE}.get(passage.tags[end - 1])
    loose = mention(passage, start, end, shape) if shape and slot.takes_things and shape in slot.shapes else None
    return as_object(passage, start, end, slot) or (None if is_job(passage.tokens[end - 1].text.lower()) else loose)


def locate(passage: Passage, answer: str) -> tuple[int, int] | None:
    """The tokens that an answer was copied from, widened to whole tokens. Whole ones are preferred."""
    wanted = _skeleton(answer)
    pieces = [_skeleton(token.text) for token in passage.tokens]
    owners = [index for index, piece in enumerate(pieces) for _ in piece]
    found = regex.finditer(regex.escape(wanted), "".join(pieces), overlapped=True) if wanted else ()
    spans = [(owners[match.start()], owners[match.end() - 1] + 1) for match in found]
    return min(spans, key=lambda span: sum(map(len, pieces[span[0] : span[1]])), default=None)


def _skeleton(text: str) -> str:
    """The reader model drops the letters that it has no token for, so only plain ones are compared."""
    return regex.sub(r"[^a-z0-9]+", "", unicodedata.normalize("NFKC", text).lower())


def as_object(passage: Passage, start: int, end: int, slot: Slot) -> Mention | None:
    """The part of these tokens that the property can take."""
    tags = passage.tags[start:end]
    for shape, wanted in _VALUES:
        if shape in slot.shapes and (found := regex.search(wanted, tags)) and "N" not in tags[: found.start()]:
            value = mention(passage, start + found.start(), start + found.end(), shape)
            if shape is Shape.YEAR and (year := regex.search(r"\d{4}", value.text)):
                return replace(value, text=year[0], exact=wanted == "Y")
            return replace(value, exact=wanted != "Y" or shape is Shape.NUMBER)
    if slot.takes_things and (thing := as_thing(passage, start, end, slot.range)):
        owns = passage.tags[thing.end : thing.end + 1] == "s" and not passage.tokens[thing.start].referents
        return None if owns else thing
    text = regex.fullmatch(r"[td.]?([^.,:bhmnPkrcx](?:[^bhmnPr]*[^.,:(tdopyac])?)[.,]*", tags)
    # "The birthplace" refers to something, and is no value. Nor is the amount in "2 litres of milk".
    is_amount = tags == "Q" and passage.tags[end : end + 1] in ("N", "w", "z")
    if regex.fullmatch(r"t[wvg]*[wz]", tags) or is_amount or (slot.takes_only_links and "Z" not in tags):
        return None
    if Shape.TEXT in slot.shapes and text and len(tags) <= _LONGEST_TEXT and tags.count("(") == tags.count(")"):
        return mention(passage, start + text.start(1), start + text.end(1), Shape.TEXT)
    return None


def as_subject(passage: Passage, start: int, end: int, side: Side) -> Mention | None:
    """A name that qualifies a role can be a subject: Norline, in "Norline founder Karl Moe"."""
    qualifies = regex.match(r"N[wz]N", passage.tags[start:]) and end == start + 1
    if qualifies and not _NATIONALITY.fullmatch(passage.tokens[start].text):
        return as_thing(passage, start, end, side) or mention(passage, start, end, Shape.NAME)
    return as_thing(passage, start, end, side)


def as_thing(passage: Passage, start: int, end: int, side: Side) -> Mention | None:
    """The name among these tokens, or else a short noun phrase, if the class has members that go by one."""
    tags = passage.tags[start:end]
    named = regex.match(r"[py]?[tdik]?(?:Qw?)?(?:[YN]?[wvgz]{0,2}(?:w|z[:,]?t?))?\.?(N)", tags)
    if named and (name := _as_name(passage, start + named.start(1), side)):
        return name
    phrase = _PHRASE.match(tags)
    if phrase and not side.needs_name and regex.match(r"$|[,a.(]", tags[phrase.end() :]):
        first, last = start + phrase.start("words"), start + phrase.end()
        qualified = passage.tags[last : last + 1] in ("N", "s") or passage.tags[first - 1 : first] in ("k", "i", "s")
        if is_noun(passage.tokens[last - 1].text.lower()) and not qualified:
            return mention(passage, first, last, Shape.PHRASE)
    return None


def _as_name(passage: Passage, at: int, side: Side) -> Mention | None:
    """None where the name only describes something else: "a Danish ferry", "the Norline office"."""
    token, following = passage.tokens[at], passage.tags[at + 1 : at + 2]
    last = token.text.rpartition(" ")[2]
    if token.text.lower() in TITLES:
        return None
    if last.islower() and token.doubtful and last not in side.noun.split():
        return None if side.needs_name else mention(passage, at, at + 1, Shape.PHRASE)
    if following in ("w", "z") and not regex.search(r"N,?a$", passage.tags[:at]):
        noun = passage.tokens[at + 1].text
        ends_clause = regex.fullmatch(r"[vzpy]Nz[.,;]?", passage.tags[max(at - 1, 0) : at + 3])
        describes = "NOUN" in lemmas(noun) if following == "w" else "VERB" not in lemmas(noun) or ends_clause
        same = noun in SAYS_WHAT_IT_IS
        if (describes or _NATIONALITY.fullmatch(token.text)) and not (same and passage.tags[at - 1 : at] != "d"):
            return None
    return mention(passage, at, at + 1, Shape.NAME)


def with_siblings(passage: Passage, item: Mention, side: Side) -> list[Mention]:
    """A thing and those listed with it."""
    if item.shape is Shape.TEXT and passage.tags[item.start : item.end] == "N":
        return [mention(passage, *span, Shape.TEXT) for span in list_around(passage.tags, item.start, item.end)]
    if item.shape not in (Shape.NAME, Shape.PHRASE):
        return [item]
    spans = list_around(passage.tags, item.start, item.end)
    spans += _after_same_preposition(passage, spans[0][0], spans[-1][1])
    found = (item if start == item.start else as_thing(passage, start, end, side) for start, end in spans)
    return [thing for thing in found if thing]


def _after_same_preposition(passage: Passage, start: int, end: int) -> list[tuple[int, int]]:
    """Vik, in "calls at Oda in summer and also at Vik"."""
    lead = regex.search(r"([py])t?$", passage.tags[:start])
    again = regex.match(r"(?:[po]t?[wzNDY]+)?,?ax?([py])t?(N)(?![wz]?[bhv])", passage.tags[end:])
    if not lead or not again or passage.tokens[lead.start()].text != passage.tokens[end + again.start(1)].text:
        return []
    return list_around(passage.tags, end + again.start(2), end + again.end(2))
