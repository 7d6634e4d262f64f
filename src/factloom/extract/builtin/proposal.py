"""A possible fact, and what has been learnt about it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import regex

from factloom.extract.builtin.mentions import Mention, with_siblings
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.ranking import Ranking
from factloom.extract.builtin.shapes import THINGS
from factloom.extract.builtin.slots import Slot
from factloom.facts.evidence.tokens import word_set

_BOUNDS = word_set("over under than")
_NO_LONGER = word_set("formerly previously once originally until")


@dataclass(eq=False)
class Proposal:
    ranking: Ranking
    slot: Slot
    object: Mention
    subject: Mention | None = None
    echo: range = range(0)
    """Where the label's words are, if they stand next to the object."""
    parsed: bool = False
    """Grammar also gave the subject."""
    distance: int = 0
    """How far the passage's wording is from the ontology's own, as in `Echo`."""
    asked: bool = False
    answer: float = 0.0
    """The reader's belief in the object, if that was its reply."""
    odds: float = 0.0
    confidence: float = 0.0

    @property
    def passage(self) -> Passage:
        return self.ranking.passage

    @property
    def objects(self) -> list[Mention]:
        """The object and those listed with it."""
        return with_siblings(self.passage, self.object, self.slot.range)

    @property
    def is_qualified(self) -> bool:
        """Whether the object is one of a choice, a range or a comparison, or the fact is said to be over."""
        words = [token.text.lower() for token in self.passage.tokens]
        after = words[self.object.end : self.object.end + 3]
        is_range = regex.match(r"[p.][QYD]", self.passage.tags[self.object.end :]) and after[0] in ("to", "-", "–")
        is_bound = not _BOUNDS.isdisjoint(words[: self.object.start][-1:]) or "than" in after
        if self.object.shape not in THINGS and (is_range or is_bound):
            return True
        around = words[max(self.echo.start - 2, 0) : self.echo.start] + after[:1] if self.echo else []
        return after[:1] == ["or"] or not _NO_LONGER.isdisjoint(around)

    @property
    def promise(self) -> float:
        """A rough score, by which proposals that grammar found for one object are compared."""
        relevance = self.ranking.relevance(self.slot, self.object.start, self.object.end)
        return relevance + 0.25 * len(self.echo) + 0.5 * self.object.exact


def rivals(proposals: Iterable[Proposal]) -> list[list[Proposal]]:
    """In groups that compete for one object, each with the likeliest first."""
    groups = defaultdict(list)
    for proposal in sorted(proposals, key=lambda proposal: -proposal.odds):
        groups[proposal.passage, proposal.slot.vocabulary, proposal.objects[0].end].append(proposal)
    return list(groups.values())
