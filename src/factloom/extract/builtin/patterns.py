"""Facts that a passage states in the label's own words, so that grammar alone finds their ends."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, lemmas, root, singular
from factloom.extract.builtin.grammar import ASIDE, LEAD, NOT_REALLY, OPENING, subject_of
from factloom.extract.builtin.kinds import Kind, kind_of_noun
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.questions import Form, Wording
from factloom.extract.builtin.slots import Slot, cue_roots

Span = tuple[int, int]


class Echo(NamedTuple):
    subject: Span | None
    """None where grammar does not settle it."""
    object: Span
    words: range
    exact: bool
    """False if another word narrows the label, as "youth" does in "youth club"."""
    distance: int = 0
    """How far the wording is from the ontology's own: 1 if it is borrowed or says less, and 2 if it is turned round."""


# In these patterns C is the label's words and L its preposition. The empty group "verb" marks a predicate, whose
# grammatical subject is the end that the pattern lacks.
_END = (
    r"(?:(?:[tk]Q?|Q)[wgN]{0,2}z[:,]?t?N|x?\.?[DYQZ]|" + LEAD + r"N(?![sw]N|s)w?|[td]?(?:wQ|[wvgN]{0,2})[wzg](?![wzN]))"
)
_S, _O = rf"(?P<subject>{LEAD}N|[td]?[wvgN]{{0,2}}[wzg])", rf"(?P<object>{_END})"
_VERB = r"(?P<verb>)"
_WHEN = r"(?:x|[pL][DY],?)*"
_ALSO = rf"(?:(?:,v)*,?av)?{_WHEN}"
# Other phrases may come between a verb and the one that is wanted: "founded in Oda in 1923 by Karl Moe".
_PASSED = rf"{_ALSO}(?:[pyL](?:{LEAD}N(?:,N)*(?:at?N)?|[DY]),?a?){{0,2}}?"
_LINKED = (rf"{_PASSED}L(?![DY](?![wN])){_O}", rf"{_PASSED}L(?P<object>[DY])(?![wN])")
_ENTRY = rf"^(?P<subject>N)sC+L?:{_O}"
_PATTERNS = {
    "direct": [rf"{_VERB}C+x?{_O}", _ENTRY],
    "linked": [
        *(rf"{_VERB}C+{linked}" for linked in _LINKED),
        rf"{_VERB}C+(?P<object>[DY])",
        rf"^L(?P<object>[DY]),?{LEAD}N{ASIDE}[bhx]*{_VERB}C+(?!{LEAD}N)",
        _ENTRY,
    ],
    "linked after its subject": [
        *(rf"(?<!bx?|\()C+(?P<subject>{LEAD}N){linked}" for linked in _LINKED),
        rf"^L(?P<object>[DY]),?{LEAD}[NP][hx]*C+(?P<subject>{LEAD}N)(?![wNs])",
    ],
    "active for passive": [rf"(?<![b]x?){_VERB}C+(?P<subject>{_END})"],
    "passive for active": [rf"{_VERB}C+{_PASSED}L(?P<subject>{_END})"],
    "noun": [
        rf"^{OPENING}(?:wo)?t?[wv]?C+[op]{_S}{ASIDE}[b:]{_O}",
        rf"(?P<subject>N)s[wv]?C+(?:[b:,]|(?=[NDYQZ])){_O}",
        rf"{_VERB}bx?(?:wo)?(?:[td]w?)?C+[op](?P<subject>{_END})",
        rf"(?<=N),{_VERB}[td]?w?C+o(?P<subject>{_END})",
        rf"{_VERB}b(?P<subject>N)sw?C+",
        rf"{_VERB}h[td]?w?C+[o:]?{_O}",
        rf"{_VERB}h[^bhvr]*[,a]dw?C+o{_O}",
        rf"{_VERB}hx?(?P<object>Q)w?C+",
        rf"{_VERB}h{_O}p[dit]w?C+",
        rf"{_VERB}[ij]w?C+[b:,o]{_O}",
        rf"{_VERB}[pg][di]w?C+o{_O}",
        rf"{_VERB}b[^bhrN]*[p]tC+\.?(?P<object>N)(?![wNs])",
        rf"[tdk]w?C+[b:]{_O}",
        r"(?<![wN])C+(?P<object>[QZ])",
        r"(?P<object>Q)C+(?![wzN])",
    ],
    "role": [r"(?P<subject>N)C+(?P<object>N)"],
}
_COMPILED = {name: [regex.compile(pattern) for pattern in patterns] for name, patterns in _PATTERNS.items()}
_HARMLESS = frozenset({"current", "present", "official", "own", "total", "main", "chief", "sole", "key"})
_BEFORE_BASE_FORM = regex.compile(r"[Nzmnrwa]x?$")
_PLACE, _TIME = ("in", "at"), ("in", "on")
_WHERE = frozenset({root("place"), root("location")})
_LINKING_VERBS = frozenset({"include", "includes", "included", "remain", "remains"})


def echoes(passage: Passage, slot: Slot) -> list[Echo]:
    """Each place where the passage says the property in one of its wordings."""
    found = []
    for wording in slot.wordings:
        for echo in _echoes(passage, slot, wording):
            if not wording.turned:
                found.append(echo._replace(distance=int(wording.borrowed or wording.noun not in slot.range.noun)))
            elif echo.subject:
                found.append(echo._replace(subject=echo.object, object=echo.subject, distance=2))
    return list(dict.fromkeys(found))


def _echoes(passage: Passage, slot: Slot, wording: Wording) -> Iterator[Echo]:
    roots = cue_roots(wording)
    verb = [word for word in roots if word not in _WHERE]
    if wording.form is Form.NOUN and len(roots) == 2 and len(verb) == 1:
        # "Born in" says "birth place".
        yield from _as_verb(passage, verb, _PLACE)
    for start, end in _places(passage, roots):
        last = wording.words[-1]
        if wording.form is Form.NOUN:
            # "Oda is a city in Norway" does not make Oda the city of Norway.
            describes = passage.tags[start - 1 : end + 1] == "dwp" and kind_of_noun(last) is Kind.PLACE
            if (passage.tags[end - 1] != "v" or passage.tokens[end - 1].text == last) and not describes:
                yield from _match(passage, *_whole_label(passage, start, end, wording), (), "noun")
            if Kind.PERSON in slot.range.kinds and _is_role(passage, start, last):
                yield from _match(passage, start, end, (), "role")
            yield from _as_verb(passage, roots, _prepositions(slot, wording), (start, end))
        elif wording.form is Form.COMPLEMENT and regex.search(r"[zv]w$|[zvs]z$", passage.tags[: start + 1]):
            continue  # "Ada meets members of" does not make her one.
        elif last in FUNCTION_WORDS:
            prepositions = _interchangeable(last, slot, wording)
            yield from _match(passage, start, end, prepositions, "linked")
            if wording.form is Form.COMPLEMENT and _is_verb(passage, start, wording.words[0]):
                yield from _in_active_voice(passage, start, end, prepositions)
        elif _is_verb(passage, start, wording.words[0]):
            yield from _match(passage, start, end, (), "direct")
            if passage.tags[start] == "v":
                yield from _match(passage, start, end, ("by", "with"), "passive for active")


def _interchangeable(preposition: str, slot: Slot, wording: Wording) -> tuple[str, ...]:
    """The label's preposition, and any other that would say the same: "at" for "in" before a place."""
    if slot.takes_times:
        return _TIME if preposition in _TIME else (preposition,)
    return _PLACE if wording.form is Form.COMPLEMENT and preposition in _PLACE else (preposition,)


def _whole_label(passage: Passage, start: int, end: int, wording: Wording) -> Span:
    """Takes in the words that were not looked for: "number" in "serial number", "date of" in "date of birth"."""
    words = [token.text.lower() for token in passage.tokens]
    if end < len(words) and words[end] in wording.words and passage.tags[end] == "w":
        end += 1
    if start > 1 and words[start - 1] == "of" and words[start - 2] in wording.words:
        start -= 2
    return start, end


def _is_role(passage: Passage, at: int, noun: str) -> bool:
    """As in "Norline founder Karl Moe"."""
    word = passage.tokens[at].text.lower()
    return singular(word) == noun and (passage.tags[at] == "w" or "VERB" not in lemmas(word))


def _is_verb(passage: Passage, at: int, label_word: str) -> bool:
    """ "Operates" and "operate" are forms of "operated"; "operator" is not, nor is the noun in "the calls"."""
    if passage.tags[at] == "w":
        word = passage.tokens[at].text
        is_base_form = "VERB" in lemmas(word) if lemmas(word) else len(word) <= len(label_word)
        return is_base_form and bool(_BEFORE_BASE_FORM.search(passage.tags[:at]))
    return passage.tags[at] in "zvg" and not passage.tags[:at].endswith(tuple("tdikso"))


def _prepositions(slot: Slot, wording: Wording) -> tuple[str, ...]:
    """How a verb of the same family would lead to the value: "directed by", "launched on", "located in"."""
    if slot.takes_times:
        return _TIME
    if slot.takes_things and wording.words[-1].endswith("ion") and Kind.PLACE in slot.range.kinds:
        return _PLACE
    return ("by",) if wording.words[-1].endswith(("er", "or")) and slot.takes_things else ()


def _as_verb(
    passage: Passage, roots: list[str], prepositions: tuple[str, ...], place: Span | None = None
) -> Iterator[Echo]:
    for start, end in [place] if place else _places(passage, roots):
        word = passage.tokens[start].text.lower()
        if prepositions and end - start == 1 and passage.tags[start] in "vz" and not word.endswith(("ers", "ors")):
            yield from _match(passage, start, end, prepositions, "linked")
            yield from _in_active_voice(passage, start, end, prepositions)


def _in_active_voice(passage: Passage, start: int, end: int, prepositions: tuple[str, ...]) -> Iterator[Echo]:
    """ "Karl Moe founded Norline in 1923" says that it was founded by him, and that it was founded in 1923."""
    if prepositions == ("by",):
        yield from _match(passage, start, end, (), "active for passive")
    elif "in" in prepositions and passage.tags[start] == "v":
        yield from _match(passage, start, end, prepositions, "linked after its subject")


def _places(passage: Passage, roots: list[str]) -> Iterator[Span]:
    """Where the passage has these words, in order, with only small words between them."""
    content = [
        (index, root(token.text.lower()))
        for index, token in enumerate(passage.tokens)
        if token.may_be_label or token.tag == "Q"
    ]
    for at in range(len(content) - len(roots) + 1):
        run = content[at : at + len(roots)]
        if (
            [word for _, word in run] == roots
            and run[-1][0] - run[0][0] < 2 * len(roots)
            and regex.fullmatch(r"[wzvgNQtdopy]*", passage.tags[run[0][0] : run[-1][0]])
        ):
            yield run[0][0], run[-1][0] + 1


def _match(passage: Passage, start: int, end: int, prepositions: tuple[str, ...], family: str) -> Iterator[Echo]:
    special = dict.fromkeys(prepositions, "L") | dict.fromkeys(_LINKING_VERBS if family == "noun" else (), "b")
    after = "".join(special.get(token.text, token.tag) for token in passage.tokens[end:])
    tags = passage.tags[:start] + "C" * (end - start) + after
    if passage.tokens[0].text.lower() in prepositions and tags[1] in "DY":
        tags = "L" + tags[1:]
    for pattern in _COMPILED[family]:
        if found := pattern.search(tags):
            groups = {name: found.span(name) for name, text in found.groupdict().items() if text is not None}
            missing = _grammatical_subject(passage.tags, groups["verb"][0]) if "verb" in groups else None
            subject, value = groups.get("subject", missing), groups.get("object", missing)
            if value and not tags[:start].rstrip("bx").endswith("n"):
                narrowed = family == "noun" and tags[start - 1 : start] in ("w", "v")
                if not narrowed or passage.tokens[start - 1].text not in NOT_REALLY:
                    exact = not narrowed or passage.tokens[start - 1].text in _HARMLESS
                    yield Echo(subject, value, range(start, end), exact)


_HELPERS = regex.compile(r"[bhmnx]+$|h?bx?[td]$")
_NEAREST = regex.compile(rf"(?P<name>N){ASIDE}(?P<relative>,?r|,d[YNwvg]*wr?)?$")
_AFTER_VERB = regex.compile(r"(?:btw*[op]|Nx?zp)t?$")
_PLAIN_SUBJECT = regex.compile(rf"{OPENING}(?P<words>t?[wvgN]{{0,2}}[wzg])")
_STILL_ABOUT_SUBJECT = regex.compile(
    rf"(?:,N)*(?:,?a{LEAD}N)?{ASIDE}(?:"
    r",[^,]*+(?:,N)*,|,|,?r|,r[^r,]*a"  # Tern, a ferry, calls; Tern, which is old and calls
    r"|x?[b,]x?d[YQNwvgx]*[wzN](?:,?r?|(?:vy[Na,]+)?[,a])"  # Tern is a ferry that calls
    r"|(?:,[^,]*+,)?[^rj]*[bhvzw][^rj]*[ac]"  # Tern is old and calls
    r")?"
)


def _grammatical_subject(tags: str, verb: int) -> Span | None:
    """The subject of the predicate that begins here, or the owner that a possessive here refers to."""
    before = _HELPERS.sub("", tags[:verb]) + ("r" if tags[verb] == "j" else "")
    main = subject_of(tags)
    if main is not None:
        about = main < len(before) and _STILL_ABOUT_SUBJECT.fullmatch(before, main + 1)
        if not before or about or (tags[verb] == "i" and before.count("N") == 1):
            return main, main + 1
    if before.endswith("N(") and tags[verb] == "v":
        return verb - 2, verb - 1
    if nearest := _NEAREST.search(before):
        earlier = before[: nearest.start()]
        reduced = len(before) == verb and tags[verb : verb + 2] in ("vy", "vp")
        # In "the port of a town in Norway, which", "which" could be any of the three.
        embedded = regex.search(r"(?:[Nwz][op]|N[,(])t?$", earlier) and not _AFTER_VERB.search(earlier)
        if not embedded and (nearest["relative"] or reduced or regex.search(r"[rc]t?$", earlier)):
            return nearest.span("name")
    plain = _PLAIN_SUBJECT.fullmatch(before)
    return plain.span("words") if plain else None
