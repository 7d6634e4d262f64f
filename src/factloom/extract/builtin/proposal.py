"""A possible fact, and what has been learnt about it."""

from dataclasses import dataclass

import regex

from factloom.extract.builtin.english import word_set
from factloom.extract.builtin.grammar import is_apart, is_owner
from factloom.extract.builtin.mentions import Mention
from factloom.extract.builtin.passages import Passage
from factloom.extract.builtin.questions import Form
from factloom.extract.builtin.ranking import Ranking
from factloom.extract.builtin.slots import THINGS, Slot

CLEAR_CUE, _ALL_WORDS = 0.8, 0.9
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
    object_probability: float = 1.0
    subject_probability: float = 1.0
    entailment: float = 0.0
    lead: float = 0.0
    """How far it is ahead of the best other property for the same object; negative if behind."""
    outdone: bool = False
    """The same words of the passage suit another property better."""

    @property
    def passage(self) -> Passage:
        return self.ranking.passage

    @property
    def cue(self) -> float:
        return 1.0 if self.echo else self.ranking.cue(self.slot, self.object.start, self.object.end)

    @property
    def relevance(self) -> float:
        return self.ranking.relevance(self.slot, self.object.start, self.object.end)

    @property
    def is_strained(self) -> bool:
        """Whether grammar speaks against it."""
        if self.subject is None or self.parsed:
            return False
        owns_other = is_owner(self.passage.tags, self.subject.start) and (
            self.cue < CLEAR_CUE or self.slot.wordings[0].form is not Form.NOUN
        )
        # In "acquired a stake in Norline", the verb is there but has another object.
        wording = self.slot.wordings[0]
        misses = wording.form is Form.VERB and len(wording.words) == 1 and self.cue > _ALL_WORDS and not self.echo
        return owns_other or misses or is_apart(self.passage.tokens, self.subject.start, self.object.start)

    @property
    def is_qualified(self) -> bool:
        """Whether the object is one of a choice, a range or a comparison, or the fact is said to be over."""
        words = [token.text.lower() for token in self.passage.tokens]
        after = words[self.object.end : self.object.end + 3]
        is_range = regex.match(r"[p.][QYD]", self.passage.tags[self.object.end :]) and after[0] in ("to", "-", "–")
        if self.object.shape not in THINGS and (is_range or "than" in after):
            return True
        around = words[max(self.echo.start - 2, 0) : self.echo.start] + after[:1] if self.echo else []
        return after[:1] == ["or"] or not _NO_LONGER.isdisjoint(around)

    @property
    def promise(self) -> float:
        return self.relevance + 0.5 * self.object_probability + 0.25 * len(self.echo) + 0.5 * self.object.exact
