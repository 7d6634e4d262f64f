"""How well each word of one text is accounted for by the words of another."""

from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import OSA, LCSseq

Words = Sequence[str]

MOST_WORDS = 60
_LONGEST_RUN = 6
_ABBREVIATED = 0.8
_INITIALS = 0.8


def align(first: Words, second: Words) -> tuple[list[float], list[float]]:
    """For each word of each text, from 0 if the other has nothing like it, to 1 if it has that word."""
    shared = set(first) & set(second)
    ours, theirs = [float(word in shared) for word in first], [float(word in shared) for word in second]
    for texts in ((first, ours, second, theirs), (second, theirs, first, ours)):
        _match_runs(*texts)
    open_words = [(place, word) for place, word in enumerate(second) if theirs[place] < 1]
    for place, word in enumerate(first):
        if ours[place] < 1:
            for other_place, other in open_words:
                if alike := likeness(word, other):
                    ours[place] = max(ours[place], alike)
                    theirs[other_place] = max(theirs[other_place], alike)
    return ours, theirs


@lru_cache(maxsize=65536)
def likeness(first: str, second: str) -> float:
    """Of two words that differ. One may be the other misspelt or cut short, but a number is only ever itself."""
    if first.isdigit() or second.isdigit():
        return float(first.lstrip("0") == second.lstrip("0"))
    short, long = sorted((first, second), key=len)
    misspelt = 1 - OSA.distance(short, long) / len(long)
    shortened = short[0] == long[0] and (
        long.startswith(short) or (len(short) <= 4 and LCSseq.similarity(short, long) == len(short))
    )
    return max(misspelt if misspelt >= 0.6 else 0, _ABBREVIATED * shortened)


def _match_runs(words: Words, found: list[float], others: Words, others_found: list[float]) -> None:
    """A word may be several of the other text's, written as one or as their initials."""
    joined = "".join(others)
    leading = [place for place, other in enumerate(others) if len(other) > 3 or other not in _LINKING_WORDS]
    initials = "".join([others[place][0] for place in leading])
    for place, word in enumerate(words):
        if found[place] == 1 or len(word) < 2:
            continue
        if word in joined and (run := _run_of(word, others)):
            strength = 1.0
        elif word.isalpha() and (start := initials.find(word)) >= 0:
            run, strength = range(leading[start], leading[start + len(word) - 1] + 1), _INITIALS
        else:
            continue
        found[place] = max(found[place], strength)
        for other in run:
            others_found[other] = max(others_found[other], strength)


def _run_of(word: str, others: Words) -> range | None:
    for start in range(len(others)):
        end, length = start, 0
        while end < len(others) and word.startswith(others[end], length):
            end, length = end + 1, length + len(others[end])
        if length == len(word):
            return range(start, end)
    return None


_LINKING_WORDS = frozenset({"of", "the", "and", "for", "in", "de"})
