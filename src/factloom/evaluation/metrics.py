"""How near predicted facts come to the gold ones, for one text at a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import regex

from factloom.names import name_key, words
from factloom.values.dates import find_dates
from factloom.values.numbers import find_numbers

# Subject, property label, object.
Triple = tuple[str, str, str]

_SPACING = regex.compile(r"[\s_]+")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+[+#]*")
_UNIT = regex.compile(r"\W*(?:\p{L}{1,12}\W*){0,3}")


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Tally:
    """Counts, which add up over texts: `sum(tallies, Tally()).score` is the micro average."""

    predicted: int = 0
    right: int = 0
    gold: int = 0
    found: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.predicted + other.predicted, self.right + other.right, self.gold + other.gold, self.found + other.found
        )

    @property
    def score(self) -> Score:
        if not self.right:
            return Score(0.0, 0.0, 0.0)
        precision, recall = self.right / self.predicted, self.found / self.gold
        return Score(precision, recall, 2 * precision * recall / (precision + recall))


def benchmark_score(predicted: Iterable[Triple], gold: Sequence[Triple]) -> Score:
    """Text2KGBench's score, which overlooks every prediction whose property is not in this text's gold."""
    properties = {label.replace(" ", "_") for _, label, _ in gold}
    return unfiltered_score([triple for triple in predicted if triple[1].replace(" ", "_") in properties], gold)


def unfiltered_score(predicted: Iterable[Triple], gold: Iterable[Triple]) -> Score:
    """Triples must be spelt alike, but for case, spaces and underscores."""
    ours, theirs = ({_SPACING.sub("", "".join(triple)).lower() for triple in side} for side in (predicted, gold))
    return Tally(len(ours), len(ours & theirs), len(theirs), len(ours & theirs)).score


def forgiving_tally(
    predicted: Iterable[Triple], gold: Iterable[Triple], aliases: Mapping[str, Sequence[str]] | None = None
) -> Tally:
    ours, theirs = set(predicted), set(gold)
    pairs = [(one, other) for one in ours for other in theirs if forgiving_match(one, other, aliases)]
    return Tally(len(ours), len({one for one, _ in pairs}), len(theirs), len({other for _, other in pairs}))


def forgiving_match(predicted: Triple, gold: Triple, aliases: Mapping[str, Sequence[str]] | None = None) -> bool:
    """The property is the same, and each end is an equal number or date, or a name that contains the other.

    `aliases` gives other names for the gold's things.
    """
    return words(predicted[1]) == words(gold[1]) and all(
        any(_same(predicted[end], name) for name in (gold[end], *(aliases or {}).get(gold[end], ()))) for end in (0, 2)
    )


def _same(one: str, other: str) -> bool:
    one, other = (text.replace("_", " ").strip('" ') for text in (one, other))
    if name_key(one) == name_key(other):
        return True
    ours, theirs = _values(one), _values(other)
    if ours and theirs:
        return not ours.isdisjoint(theirs)
    shorter, longer = sorted((" ".join(_WORD.findall(name_key(text))) for text in (one, other)), key=len)
    return bool(shorter) and f" {shorter} " in f" {longer} "


def _values(text: str) -> set[object]:
    """What the text may mean, if it is one date, or one number with at most a currency sign and a unit."""
    for start, end, readings in (*find_dates(text), *find_numbers(text)):
        if not _WORD.search(text[:start].removeprefix("US")) and _UNIT.fullmatch(text[end:]):
            return set(readings)
    return set()
