"""Facts that a passage states in the label's own words, so that grammar alone finds their ends."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, root
from factloom.extract.builtin.grammar import ASIDE, LEAD, OPENING, subject_of
from factloom.extract.builtin.kinds import Kind
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.questions import Form, Wording
from factloom.extract.builtin.slots import Shape, Slot, cue_roots

Span = tuple[int, int]


class Echo(NamedTuple):
    subject: Span | None
    """None where grammar does not settle it."""
    object: Span


# In these patterns C is the label's words and L its preposition. The empty group "verb" marks a predicate, whose
# grammatical subject is the end that the pattern lacks.
_END = r"(?:x?\.?[DYQZ]|" + LEAD + r"N(?![sw]N|s)|[td]?[wvgN]{0,2}[wzg](?![wzN]))"
_S, _O = rf"(?P<subject>{LEAD}N|[td]?[wvgN]{{0,2}}[wzg])", rf"(?P<object>{_END})"
_VERB = r"(?P<verb>)"
_WHEN = r"(?:x|[pL][DY],?)*"
_ALSO = rf"(?:(?:,v)*av)?{_WHEN}"
_PATTERNS = {
    "direct": [rf"{_VERB}C+x?{_O}"],
    "linked": [rf"{_VERB}C+{_ALSO}L{_O}", rf"{_VERB}C+[py]t?N(?:,N)?,?a?L{_O}"],
    "active for passive": [rf"(?<![b]x?){_VERB}C+(?P<subject>{_END})"],
    "passive for active": [rf"{_VERB}C+{_ALSO}y(?P<subject>{_END})"],
    "noun": [
        rf"^{OPENING}(?:wo)?t?[wv]?C+[op]{_S}{ASIDE}[b:]{_O}",
        rf"(?P<subject>N)s[wv]?C+[b:,]?{_O}",
        rf"{_VERB}bx?(?:wo)?[td]w?C+[op](?P<subject>{_END})",
        rf"(?<=N),{_VERB}[td]?w?C+o(?P<subject>{_END})",
        rf"{_VERB}b(?P<subject>N)sw?C+",
        rf"{_VERB}h[td]?w?C+[o:]?{_O}",
        rf"{_VERB}h[^bhvr]*[,a]dw?C+o{_O}",
        rf"{_VERB}hx?(?P<object>Q)w?C+",
        rf"{_VERB}h{_O}p[dkt]w?C+",
        rf"[tdk]w?C+[b:]{_O}",
    ],
}
_COMPILED = {name: [regex.compile(pattern) for pattern in patterns] for name, patterns in _PATTERNS.items()}
_PLACE_OR_TIME = ("in", "on", "at")


def echoes(passage: Passage, slot: Slot) -> list[Echo]:
    found = (echo for wording in slot.wordings for echo in _echoes(passage, slot, wording))
    return list(dict.fromkeys(found))


def _echoes(passage: Passage, slot: Slot, wording: Wording) -> Iterator[Echo]:
    roots = cue_roots(wording)
    if wording.form is Form.NOUN and len(roots) == 2 and "place" in wording.words:
        yield from _as_verb(passage, [word for word in roots if word != root("place")], _PLACE_OR_TIME)
    for start, end in _places(passage, roots):
        word, tag = passage.tokens[start].text.lower(), passage.tags[start]
        last = wording.words[-1]
        if wording.form is Form.NOUN:
            if passage.tags[end - 1] != "v" or passage.tokens[end - 1].text == last:
                yield from _match(passage, start, end, (), "noun")
            yield from _as_verb(passage, roots, _prepositions(slot, wording), (start, end))
        elif last in FUNCTION_WORDS:
            prepositions = _PLACE_OR_TIME if last in _PLACE_OR_TIME and wording.form is Form.COMPLEMENT else (last,)
            yield from _match(passage, start, end, prepositions, "linked")
            if last == "by" and _is_verb(word, tag, wording.words[0]):
                yield from _match(passage, start, end, (), "active for passive")
        elif _is_verb(word, tag, wording.words[0]):
            yield from _match(passage, start, end, (), "direct")
            yield from _match(passage, start, end, (), "passive for active")


def _is_verb(word: str, tag: str, label_word: str) -> bool:
    """ "Operates" and "operate" are forms of "operated"; "operator" is not."""
    return tag in "zvg" or len(word) <= len(label_word)


def _prepositions(slot: Slot, wording: Wording) -> tuple[str, ...]:
    """How a verb of the same family would lead to the value: "directed by", "launched on", "located in"."""
    if slot.shapes == {Shape.DATE} or (slot.range.kinds == {Kind.PLACE} and wording.words[-1].endswith("ion")):
        return _PLACE_OR_TIME
    return ("by",) if wording.words[-1].endswith(("er", "or")) and slot.takes_things else ()


def _as_verb(
    passage: Passage, roots: list[str], prepositions: tuple[str, ...], place: Span | None = None
) -> Iterator[Echo]:
    for start, end in [place] if place else _places(passage, roots):
        word = passage.tokens[start].text.lower()
        if prepositions and end - start == 1 and passage.tags[start] in "vz" and not word.endswith(("ers", "ors")):
            yield from _match(passage, start, end, prepositions, "linked")
            if prepositions == ("by",):
                yield from _match(passage, start, end, (), "active for passive")


def _places(passage: Passage, roots: list[str]) -> Iterator[Span]:
    """Where the passage has these words, in order, with only small words between them."""
    content = [
        (index, root(token.text.lower()))
        for index, token in enumerate(passage.tokens)
        if token.tag not in "tdopy" and (token.tag != "N" or (token.doubtful and passage.tags[1:2] != "z"))
    ]
    for at in range(len(content) - len(roots) + 1):
        run = content[at : at + len(roots)]
        if [word for _, word in run] == roots and "N" not in passage.tags[run[0][0] + 1 : run[-1][0]]:
            yield run[0][0], run[-1][0] + 1


def _match(passage: Passage, start: int, end: int, prepositions: tuple[str, ...], family: str) -> Iterator[Echo]:
    after = "".join("L" if token.text in prepositions else token.tag for token in passage.tokens[end:])
    tags = passage.tags[:start] + "C" * (end - start) + after
    for pattern in _COMPILED[family]:
        if found := pattern.search(tags):
            groups = {name: found.span(name) for name, text in found.groupdict().items() if text is not None}
            missing = _grammatical_subject(tags[: groups["verb"][0]], passage.tags, start) if "verb" in groups else None
            subject, value = groups.get("subject", missing), groups.get("object", missing)
            if value:
                yield Echo(subject, value)
            return


_BEFORE_VERB = regex.compile(r"[bhmnx]*$")
_NEAREST = regex.compile(rf"(?P<name>N){ASIDE}(?P<relative>,?r)?$")
_PLAIN_SUBJECT = regex.compile(rf"{OPENING}(?P<words>t?[wvgN]{{0,2}}[wzg])")
_STILL_ABOUT_SUBJECT = regex.compile(
    rf"(?:,N)*(?:,?a{LEAD}N)?{ASIDE}"
    r"(?:,[^,]*+(?:,N)*,|,|,?r|x?[b,]x?d[YQNwvgx]*[wz],?r?|(?:,[^,]*+,)?[^r]*[bhvzw][^r]*[ac]|,r[^r,]*a)?"
)


def _grammatical_subject(before: str, tags: str, cue: int) -> Span | None:
    """The subject of the predicate that follows these tags."""
    helpers = _BEFORE_VERB.search(before)
    before = before[: helpers.start()] if helpers else before
    main = subject_of(tags)
    if main is not None and (not before or (main < len(before) and _STILL_ABOUT_SUBJECT.fullmatch(before, main + 1))):
        return main, main + 1
    if (nearest := _NEAREST.search(before)) and not regex.search(r"ot?$", before[: nearest.start()]):
        reduced = len(before) == cue and tags[cue : cue + 2] in ("vy", "vp")
        if nearest["relative"] or reduced or regex.search(r"[rc]t?$", before[: nearest.start()]):
            return nearest.span("name")
    plain = _PLAIN_SUBJECT.fullmatch(before)
    return plain.span("words") if plain else None
