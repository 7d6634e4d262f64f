"""How well each word of one text is accounted for by the words of another."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from rapidfuzz.distance import OSA, LCSseq, Prefix

Words = Sequence[str]

_ABBREVIATED = 0.8
_SAME_STEM = 0.7
_LEAST_ALIKE = 0.6
_LINKING_WORDS = frozenset({"of", "the", "and", "for", "in", "de"})


def align(first: Words, second: Words) -> tuple[list[float], list[float]]:
    """For each word of each text, from 0 if the other has nothing like it, to 1 if it has that word."""
    shared = set(first) & set(second)
    ours, theirs = [float(word in shared) for word in first], [float(word in shared) for word in second]
    _match_runs(first, ours, second, theirs)
    _match_runs(second, theirs, first, ours)
    _match_words(first, ours, second, theirs, _misspelt)
    # So many words could be cut to St or B that this counts only beside a better likeness.
    if any(ours):
        _match_words(first, ours, second, theirs, _abbreviated)
    return ours, theirs


@lru_cache(maxsize=65536)
def _misspelt(first: str, second: str) -> float:
    if first.isdigit() or second.isdigit():
        return float(first.lstrip("0") == second.lstrip("0"))
    alike, stem = OSA.normalized_similarity(first, second), Prefix.similarity(first, second)
    return max(alike * (alike >= _LEAST_ALIKE), _SAME_STEM * (stem >= 5 or stem == min(len(first), len(second)) >= 3))


def _abbreviated(first: str, second: str) -> float:
    if first[0] != second[0] or first.isdigit() or second.isdigit():
        return 0
    short, long = sorted((first, second), key=len)
    return _ABBREVIATED * (long.startswith(short) or LCSseq.similarity(short, long) == len(short) <= 4)


def _match_words(
    words: Words, found: list[float], others: Words, others_found: list[float], likeness: Callable[[str, str], float]
) -> None:
    unmatched = [(place, other) for place, other in enumerate(others) if others_found[place] < 1]
    for place, word in enumerate(words):
        for other_place, other in unmatched if found[place] < 1 else ():
            if alike := likeness(word, other):
                found[place] = max(found[place], alike)
                others_found[other_place] = max(others_found[other_place], alike)


def _match_runs(words: Words, found: list[float], others: Words, others_found: list[float]) -> None:
    """A word may be several of the other text's, written as one or as their initials."""
    joined = "".join(others)
    leading = [place for place, other in enumerate(others) if other not in _LINKING_WORDS]
    initials = "".join([others[place][0] for place in leading])
    for place, word in enumerate(words):
        if found[place] == 1 or len(word) < 2:
            continue
        if word in joined and (run := _run_of(word, others)):
            strength = 1.0
        elif (start := initials.find(word)) >= 0 and not word.isdigit() and (len(word) > 2 or any(found)):
            run, strength = range(leading[start], leading[start + len(word) - 1] + 1), _ABBREVIATED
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
