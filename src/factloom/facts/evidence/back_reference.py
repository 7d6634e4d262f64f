"""Whether a sentence speaks of something that was named only earlier."""

from bisect import bisect_left
from typing import NamedTuple

from factloom.facts.evidence.clauses import AUXILIARIES, FARTHEST, PRONOUNS, after_name, clause_end, is_finite, pauses
from factloom.facts.evidence.occurrences import Occurrences
from factloom.facts.evidence.relations import related_stems
from factloom.facts.evidence.subjects import DEFINITE, after_opening, is_subject, named_subject
from factloom.facts.evidence.text_index import Line, Span, TextIndex
from factloom.facts.evidence.tokens import FUNCTION_WORDS, stem, word_set

_MOST_SENTENCES = 12
_IMPERSONAL = word_set("cold warm hot windy dark rains rained raining snows snowed snowing")
_OBJECT_FORMS = {"he": "him", "his": "him", "she": "her", "her": "her", "they": "them", "their": "them"}
_ANOTHER = word_set("other second third next rival competing new old sister")


class Link(NamedTuple):
    named_in: int
    """The sentence that has the name."""
    referring: Span | None
    """The words that stand for the name. An item of a list needs none."""


def link(index: TextIndex, thing: Occurrences, number: int, other: Span, predicate: frozenset[str]) -> Link | None:
    """How sentence `number`, which has the fact's other end at `other`, is about `thing`."""
    line = index.lines[number]
    heading = _before(index.headings, number)
    if _is_entry(line, other, predicate):
        opening = _before(index.unlisted, number) if line.sentence.kind != "prose" else heading
        if opening is not None and opening in thing.spans:
            return Link(opening, None)
        if opening is not None and opening != heading and (found := link(index, thing, opening, (0, 0), frozenset())):
            return Link(found.named_in, None)
        if heading in thing.spans and heading is not None and not _names_another(index, opening, heading, thing):
            return Link(heading, None)
    named_in = _before(thing.lines, number)
    if named_in is None or len(line.words) > 4 * FARTHEST:
        return None
    if index.lines[named_in].sentence.paragraph < line.sentence.paragraph - 1 or (heading or 0) > named_in:
        if heading is None or heading not in thing.spans:
            return None
        named_in = heading
    return _referring_link(index, thing, named_in, number, other, predicate)


def _referring_link(
    index: TextIndex, thing: Occurrences, named_in: int, number: int, other: Span, predicate: frozenset[str]
) -> Link | None:
    line = index.lines[number]
    subject = named_subject(index, line)
    if subject and not _overlap(subject, other) and not _is_part(line, subject, thing):
        return None
    part = _part_of_name(line, thing, other)
    topic = _last_as_topic(index, thing, named_in)
    if part and (topic is not None or part == subject):
        return Link(named_in, part)
    referring = _pronoun(line, other, subject) or _description(line, other, index.lines[named_in], bool(subject))
    if referring is None and topic is not None and not predicate.isdisjoint(line.stems):
        referring = _closing_description(line, other)
    if referring is None:
        return None
    return _antecedent(index, thing, named_in, number, referring, topic)


def _antecedent(
    index: TextIndex, thing: Occurrences, named_in: int, number: int, referring: Span, topic: int | None
) -> Link | None:
    """Whether the referring words can stand for this thing, with no other name in the way."""
    line = index.lines[number]
    noun = line.words[referring[1] - 1] if referring[1] - referring[0] > 1 else None
    naming = index.lines[named_in]
    place = thing.spans[named_in][-1]
    called = noun is not None and noun in naming.words[max(place[0] - 3, 0) : place[1] + 4]
    if not called and not (named_in == number - 1 and _is_at_hand(naming, place, line.words[referring[0]])):
        if topic is None:
            return None
        named_in = topic
    for between in reversed(index.lines[max(named_in + 1, number - _MOST_SENTENCES) : number]):
        if rival := named_subject(index, between):
            if _is_part(between, rival, thing):
                break
            if _OBJECT_FORMS.get(line.words[referring[0]]) in between.words:
                continue  # "Norline hired him" leaves "he" as it was.
            # "The ferry" passes over a sentence about a tug.
            if noun is None or noun in between.words or noun not in index.lines[named_in].words:
                return None
    return Link(named_in, referring)


def _last_as_topic(index: TextIndex, thing: Occurrences, named_in: int) -> int | None:
    """The last of the nearby sentences with the name that is about the thing, and does not just mention it."""
    at = bisect_left(thing.lines, named_in)
    for number in reversed(thing.lines[max(at - 3, 0) : at + 1]):
        line = index.lines[number]
        if number < named_in - _MOST_SENTENCES:
            break
        if line.sentence.kind == "heading" or any(is_subject(line, place) for place in thing.spans[number][:2]):
            return number
    return None


def _is_at_hand(line: Line, place: Span, referring: str) -> bool:
    """Whether the name is the last in its sentence, and so the nearest thing for the next sentence to take up."""
    if referring in ("he", "his", "him", "she", "her"):
        is_place_or_time = line.word(place[0] - 1) in ("in", "at", "on", "the") or not line.is_capitalised(place[0])
        if is_place_or_time or line.word(after_opening(line)) in ("he", "she"):
            return False
    return not any(line.is_capitalised(at) for at in range(place[1], min(len(line.words), place[1] + FARTHEST)))


def _before(numbers: list[int], number: int) -> int | None:
    at = bisect_left(numbers, number)
    return numbers[at - 1] if at else None


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _is_entry(line: Line, other: Span, predicate: frozenset[str]) -> bool:
    """An item with no subject of its own, or a row or a line that gives this property: "Tonnage: 900"."""
    if line.sentence.kind == "item":
        verb = after_name(line, 0)
        speaks = line.word(verb) in AUXILIARIES or (is_finite(line, verb) and stem(line.word(verb)) in predicate)
        return not (0 < verb <= other[0] and speaks and line.words[0] not in FUNCTION_WORDS and not pauses(line, verb))
    if line.sentence.kind == "row" and other[0] == 0:
        return True
    label = next((at for at in range(1, min(len(line.words), 7)) if line.gaps[at].strip()[:1] in (":", "|", "：")), 0)
    return label > 0 and not related_stems(predicate).isdisjoint(map(stem, line.words[:label]))


def _names_another(index: TextIndex, opening: int | None, heading: int, thing: Occurrences) -> bool:
    if opening is None or opening == heading:
        return False
    line = index.lines[opening]
    subject = named_subject(index, line)
    return subject is not None and is_finite(line, subject[1]) and not _is_part(line, subject, thing)


def _is_part(line: Line, name: Span, thing: Occurrences) -> bool:
    """ "Berg" is part of "Anna Berg"; "Nils Berg" is not, and nor is "Tern 2" part of "Tern 1"."""
    words = [word for word in line.words[name[0] : name[1]] if word not in ("mr", "mrs", "ms", "dr", "the")]
    return set(words).issubset(thing.words) and any(word not in FUNCTION_WORDS and len(word) > 2 for word in words)


def _part_of_name(line: Line, thing: Occurrences, other: Span) -> Span | None:
    if set(thing.words).isdisjoint(line.words):
        return None
    at = 0
    while at < len(line.words):
        opens = at == 0 and line.words[0] in FUNCTION_WORDS
        end = after_name(line, at) if line.is_capitalised(at) and not opens else at
        if end > at and not _overlap((at, end), other) and _is_part(line, (at, end), thing):
            return at, end
        at = max(end, at + 1)
    return None


def _pronoun(line: Line, other: Span, subject: Span | None) -> Span | None:
    if line.words[:2] in (["そ", "れ"], ["そ", "の"], ["こ", "の"]):
        return 0, 1
    # With a subject of its own, as in "Gull left its berth, where it lay", most pronouns are that subject's.
    end = clause_end(line, subject[1]) if subject else len(line.words)
    for at, word in enumerate(line.words[:end]):
        if word not in PRONOUNS or other[0] <= at < other[1] or not _IMPERSONAL.isdisjoint(line.words[at : at + 3]):
            continue
        equated = not {"is", "was", "are", "were", "been"}.isdisjoint(line.words[max(at - 3, 0) : at])
        if not subject or equated or word not in ("its", "his", "their", "itself", "himself", "herself"):
            return at, at + 1
    return None


def _description(line: Line, other: Span, naming: Line, has_subject: bool) -> Span | None:
    """ "The ferry", as the sentence's subject, or anywhere if the sentence with the name has that noun."""
    start = after_opening(line)
    for at, word in enumerate(line.words[:-1]):
        noun = line.words[at + 1]
        if word not in DEFINITE or noun in _ANOTHER or other[0] <= at + 1 < other[1]:
            continue
        if at == start and not has_subject:
            return at, at + 2
        if noun not in FUNCTION_WORDS and not line.is_capitalised(at + 2) and stem(noun) in naming.stems:
            return at, at + 2
    return None


def _closing_description(line: Line, other: Span) -> Span | None:
    """As in "Norline operates the vessel", where no name is left for the property to hold of."""
    at = len(line.words) - 2
    closes = at >= other[1] and line.words[at] in DEFINITE and not line.is_capitalised(at + 1)
    named = any(line.is_capitalised(between) for between in range(other[1], at))
    return (at, at + 2) if closes and not named else None
