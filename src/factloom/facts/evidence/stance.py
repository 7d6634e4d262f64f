"""Whether a sentence asserts what it says of two things, or negates or hedges it."""

import re
from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

from factloom.facts.evidence import clauses
from factloom.facts.evidence.clauses import FARTHEST, pauses
from factloom.facts.evidence.cues import CUES, INVERTING, LONGEST, STARTS, TRIGGERS, Cue, cue_form
from factloom.facts.evidence.text_index import Line, Span
from factloom.facts.evidence.tokens import FUNCTION_WORDS, label_stems, stem, word_set

_QUESTION = re.compile(r"[?？؟][\s!\"'”’»)」]{0,4}$")
_KANA = re.compile("[ぁ-ヿ]")
_HANGUL = re.compile("[가-힣]")
_ENGLISH = word_set("the and with from has have are were which this that its his it for at by is was of to")
_NOT_ONLY_ENGLISH = word_set("at by is was of to for has")
_BEFORE_A_MONTH = word_set("in of since until from by on last next early late mid during to")
_PORTUGUESE = word_set("é em um uma não foi os na ao com faz tem pelo pela fica nasceu são")
_FUNCTION_STEMS = frozenset(map(stem, FUNCTION_WORDS))
_SUBORDINATING = clauses.ANDS | clauses.RELATIVES | {"that"}
_OPENS_ASIDE = word_set("although though while despite which who")
_PAST = word_set("former formerly previous previously past")
_EXCLUDING = word_set("not neither nor no never")


class Doubt(NamedTuple):
    negates: bool
    words: str

    @property
    def reason(self) -> str:
        if self.words == "?":
            return "the sentence is a question"
        return f'the sentence {"negates" if self.negates else "hedges"} it ("{self.words}")'


class _Placed(NamedTuple):
    start: int
    end: int
    cue: Cue


def may_doubt(line: Line) -> bool:
    """A quick test that most sentences fail, and then need no closer look."""
    if not TRIGGERS.isdisjoint(line.words) or "?" in line.text or line.word(0) in INVERTING:
        return True
    return not line.text.isascii() and bool(_HANGUL.search(line.text) or _QUESTION.search(line.text[-6:]))


class Stance:
    """The cues of one sentence."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._cues: list[_Placed] = []
        words = line.words if line.text.isascii() else list(map(cue_form, line.words))
        done = 0
        for start in [at for at, word in enumerate(words) if word in STARTS]:
            ends = range(min(start + LONGEST, len(words)), start, -1) if start >= done else ()
            end = next((end for end in ends if tuple(words[start:end]) in CUES and self._is_phrase(start, end)), None)
            if end is None:
                continue
            cue = CUES[tuple(words[start:end])]
            # What follows "is" may be a cue in its own right, as in "it is false that".
            done = start + 1 if cue and cue.reach == "verdict" else end
            if cue and self._counts(start, end, cue):
                self._cues.append(_Placed(start, end, cue))

    def doubt(self, one: Span, other: Span, predicate: str = "", negation_fits: bool = False) -> Doubt | None:
        """The first cue that covers what the sentence says of the things at these two places.

        `predicate` is the property's label: a cue that is one of its words is what the fact states.
        """
        earlier, later = (one, other) if one <= other else (other, one)
        label = label_stems(predicate, small_words=True)
        # An empty place at the end stands for all that the sentence says.
        later = (later[0] - 1, later[0]) if later[0] == len(self._line.words) else later
        first = bisect_left(self._cues, (later[0] - FARTHEST,))
        for placed in self._cues[first : bisect_left(self._cues, (later[1] + FARTHEST,))]:
            start, end, cue = placed
            in_a_name = any(start < span[1] and span[0] < end for span in (one, other))
            if in_a_name or (negation_fits and cue.negates) or (label and self._is_stated(placed, label)):
                continue
            if self._covers(placed, earlier, later, label):
                line = self._line
                written = "".join(line.gaps[at] * (at > start) + line.written[at] for at in range(start, end))
                return Doubt(cue.negates, " ".join(written.split()))
        return Doubt(False, "?") if _QUESTION.search(self._line.text[-6:]) and not self._asks_in_a_title else None

    @cached_property
    def negates_anything(self) -> bool:
        return any(placed.cue.negates for placed in self._cues)

    @cached_property
    def _asks_in_a_title(self) -> bool:
        """As in: Anna wrote "Who Goes There?" """
        line = self._line
        last = len(line.words) - 1
        start = next((at for at in range(last, max(0, last - 12), -1) if not self._is_title_word(at)), 0)
        title = line.words[start + 1 :]
        opening = next((at for at in range(start + 1, last + 1) if line.is_capitalised(at)), last)
        asks = line.words[opening] in clauses.AUXILIARIES or line.words[opening].startswith(("wh", "how"))
        return bool(start and len(title) > 1 and asks and line.words[0] not in clauses.AUXILIARIES)

    def _is_title_word(self, at: int) -> bool:
        return self._line.is_capitalised(at) or self._line.words[at] in FUNCTION_WORDS

    @cached_property
    def _is_headline(self) -> bool:
        line = self._line
        return line.sentence.kind == "heading" or all(map(self._is_title_word, range(len(line.words))))

    @cached_property
    def _is_english(self) -> bool:
        small = _ENGLISH.intersection(self._line.words)
        return bool(small - _NOT_ONLY_ENGLISH) or len(small) > 1 or (bool(small) and self._line.text.isascii())

    @cached_property
    def _is_japanese(self) -> bool:
        return _KANA.search(self._line.text) is not None

    def _is_phrase(self, start: int, end: int) -> bool:
        return not any(pauses(self._line, at) for at in range(start + 1, end))

    def _counts(self, start: int, end: int, cue: Cue) -> bool:
        """Whether these words are a cue here, and not part of a name or a compound, or a word of another language."""
        line = self._line
        word, following = line.words[start], line.word(end)
        if line.written[start].istitle() and start and ":" not in line.gaps[start] and not self._is_headline:
            return False  # Part of a name or a title.
        if (cue.foreign and self._is_english) or (line.gaps[end] == "-" and word != "ne") or line.gaps[start] == "-":
            return False
        if word in ("不", "没", "未"):
            return not self._is_japanese
        return end - start > 1 or self._is_meant(start, word, following)

    def _is_meant(self, at: int, word: str, following: str) -> bool:
        """Whether a word with several senses has that of the cue: "may" can be a month, and "no" a number."""
        line = self._line
        if word == "may":
            dated = following[:1].isdigit() or line.word(at - 1) in _BEFORE_A_MONTH
            return not (dated or line.written[at] == "May")
        if word == "no":
            numbered = following[:1].isdigit() or (line.gaps[at + 1].strip() == "." and bool(following))
            return not numbered and not self._is_portuguese
        if word in ("almost", "nearly"):
            return following.endswith("ed") and following != "hundred"
        if word in INVERTING:  # "Had Tern called at Oda, ..."
            return at == 0 and line.is_capitalised(1) and not line.text.endswith("?")
        if word == "failed":
            return not following
        if word in ("stopped", "ceased", "quit"):
            return following.endswith("ing")
        if word == "not" or word.endswith("n't"):
            timed = "until" in line.words[at : at + FARTHEST]
            return not (timed and line.word(clauses.clause_end(line, at + 1)) == "until")
        return True

    @cached_property
    def _is_portuguese(self) -> bool:
        """There "no" means "in the"."""
        line = self._line
        return not self._is_english and (not _PORTUGUESE.isdisjoint(line.words) or line.words[0] == "o")

    def _is_stated(self, placed: _Placed, predicate: frozenset[str]) -> bool:
        """Whether the cue is just what the property says, as "used to" is for "former name"."""
        words = self._line.words[placed.start : placed.end]
        if words in (["used", "to"], ["no", "longer"]) and not predicate.isdisjoint(map(stem, _PAST)):
            return True
        return any(stem(word) in predicate for word in words if word in TRIGGERS)

    def _covers(self, placed: _Placed, earlier: Span, later: Span, predicate: frozenset[str]) -> bool:
        line = self._line
        start, end, cue = placed
        if start >= later[1]:
            return self._reaches_back(placed, earlier, later, predicate)
        if cue.reach == "verdict":
            return line.word(end) in ("to", "for") and later[0] < clauses.clause_end(line, end)
        if cue.reach == "condition" and start and not clauses.turns(line, start - 1) and earlier[0] < start:
            return True
        if cue.reach in ("statement", "condition") or (start == 0 and pauses(line, end) and not cue.negates):
            return later[0] < self._statement_end(placed)
        stop = clauses.clause_end(line, end)
        if cue.reach == "phrase":
            stop = min(stop, self._phrase_end(end))
        # "Tern, not Gull, calls at Oda" rules out the earlier of the two.
        excluded = cue.reach == "phrase" or (line.words[start] in _EXCLUDING and earlier[0] - end <= 1)
        return later[0] < stop or (excluded and end <= earlier[0] < stop)

    def _statement_end(self, placed: _Placed) -> int:
        line = self._line
        stop = clauses.statement_end(line, placed.end)
        opening = clauses.clause_start(line, placed.start)
        if placed.cue.reach == "statement" and line.words[opening] in _OPENS_ASIDE:
            return next((at for at in range(placed.end + 1, stop) if pauses(line, at)), stop)
        return stop

    def _phrase_end(self, at: int) -> int:
        line = self._line
        for end in range(at + 1, min(at + FARTHEST, len(line.words))):
            if clauses.is_finite(line, end) and not line.words[at].endswith("ing") and end > at + 1:
                return end
            if line.words[end] in ("from", "to", "in", "on", "between") and not line.words[at].endswith("ing"):
                return end
        return at + FARTHEST

    def _reaches_back(self, placed: _Placed, earlier: Span, later: Span, predicate: frozenset[str]) -> bool:
        """Whether a cue that comes after both ends still covers them, as in "Tern calls at Oda if it is calm"."""
        line = self._line
        start, end, cue = placed
        if cue.reach == "condition":
            between = line.words[later[1] : start]
            opens = not {"which", "who"}.isdisjoint(between) or any(
                line.words[at] == "and" and (at == start - 1 or clauses.is_finite(line, at + 1))
                for at in range(later[1], start)
            )
            return not opens and clauses.clause_start(line, start, over_commas=True) <= later[0]
        if end == len(line.words) and start == later[1]:
            return True  # "Tern calls at Oda, allegedly."
        if cue.reach == "verdict" and line.words[start] in ("this", "which"):
            return True
        # "Reports that Tern calls at Oda, a small port, are false."
        reported = cue.reach == "verdict" and "that" in line.words[max(earlier[0] - 3, 0) : earlier[0]]
        if clauses.clause_start(line, start, over_commas=reported) > later[0]:
            return False
        if cue.reach == "around":
            return True
        between = line.words[later[1] : start]
        if cue.reach == "phrase" or not _SUBORDINATING.isdisjoint(between):
            return False
        stop = clauses.clause_end(line, end)
        if cue.reach == "verdict" or stop == end:
            return True
        if line.words[earlier[1] : later[0]] == ["and"]:
            return True  # "Tern and Gull are not sisters."
        meaning = predicate - _FUNCTION_STEMS
        said_between = not meaning.isdisjoint(map(stem, line.words[max(earlier[0] - 3, 0) : later[1]]))
        return not said_between and not meaning.isdisjoint(map(stem, line.words[end:stop]))
