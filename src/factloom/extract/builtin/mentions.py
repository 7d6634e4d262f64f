"""The stretches of a passage that can be an end of a fact."""

import unicodedata
from dataclasses import dataclass

import regex

from factloom.extract.builtin.english import lemmas
from factloom.extract.builtin.grammar import list_around
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.slots import Shape, Side, Slot
from factloom.extract.builtin.tokens import spell

_LONGEST_TEXT = 10
_PHRASE = regex.compile(r"[td]?(?P<words>[Nwvg]{0,2}[wzg])")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    """In tokens."""
    text: str
    shape: Shape

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


def mention(passage: Passage, start: int, end: int, shape: Shape) -> Mention:
    return Mention(start, end, spell(passage.tokens[start:end]), shape)


def names(passage: Passage) -> list[Mention]:
    return [mention(passage, at, at + 1, Shape.NAME) for at, tag in enumerate(passage.tags) if tag == "N"]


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
    for shape, wanted in ((Shape.DATE, "[DY]"), (Shape.NUMBER, "Q"), (Shape.NUMBER, "Y")):
        if shape in slot.shapes and (found := regex.search(wanted, tags)) and "N" not in tags[: found.start()]:
            return mention(passage, start + found.start(), start + found.end(), shape)
    if slot.takes_things and (thing := as_thing(passage, start, end, slot.range)):
        return thing
    text = regex.fullmatch(r"[td.]?([^.,:bhmnPkrc](?:[^bhmnPr]*[^.,:(tdopyac])?)[.,]*", tags)
    if Shape.TEXT in slot.shapes and text and len(tags) <= _LONGEST_TEXT and tags.count("(") == tags.count(")"):
        return mention(passage, start + text.start(1), start + text.end(1), Shape.TEXT)
    return None


def as_thing(passage: Passage, start: int, end: int, side: Side) -> Mention | None:
    """The name among these tokens, or else a short noun phrase, if the class has members that go by one."""
    tags = passage.tags[start:end]
    if found := regex.match(r"[td.]?(N)w(?![wzN])", tags):
        first = start + found.start(1)
        if passage.tokens[first + 1].text == side.noun.rpartition(" ")[2] and passage.tags[first - 1 : first] != "d":
            return mention(passage, first, first + 2, Shape.NAME)
    phrase = _PHRASE.match(tags)
    if phrase and not side.needs_name and regex.match(r"$|[,a.(]", tags[phrase.end() :]):
        first, last = start + phrase.start("words"), start + phrase.end()
        head = lemmas(passage.tokens[last - 1].text.lower())
        if ("NOUN" in head or not head) and passage.tags[last : last + 1] not in ("N", "s"):
            return mention(passage, first, last, Shape.PHRASE)
    if found := regex.match(r"[py]?[td]?(?:[YN]?[wvgz]{0,2}[wz])?\.?(N)", tags):
        return mention(passage, start + found.start(1), start + found.end(1), Shape.NAME)
    return None


def with_siblings(passage: Passage, item: Mention, side: Side) -> list[Mention]:
    """A thing and those listed with it."""
    if item.shape not in (Shape.NAME, Shape.PHRASE):
        return [item]
    spans = list_around(passage.tags, item.start, item.end)
    found = (item if start == item.start else as_thing(passage, start, end, side) for start, end in spans)
    return [thing for thing in found if thing]
