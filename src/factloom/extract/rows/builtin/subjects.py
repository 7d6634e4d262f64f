"""Which things a chunk tells of, and which remarks are about each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import regex

from factloom.extract.builtin.grammar import list_around, topic_of
from factloom.extract.rows.builtin.reading import Answer, Reading
from factloom.extract.rows.builtin.remarks import Remark
from factloom.extract.rows.builtin.wording import Column, Table
from factloom.extract.rows.spans import Span, Words, typed_values

_REFERS_BACK = regex.compile(r"(?i)\b(?:its?|he|his|she|her|they|their|this)\b")
_INTRODUCES = regex.compile(r"(?i)\b(?:called|named|known as|name is) (?:the )?$")
_NAME_TAGS = "NZQYD"
_SHORT_REMARK = 7
_TO_CHANGE_SUBJECT = 0.4
"""Asked for a name, the reader may give any number of the remark. A weaker answer does not end the thing before."""


@dataclass(eq=False)
class Subject:
    name: str
    """Its value in the anchor; empty for a paragraph that has none and needs none."""
    probability: float
    """That it is of the table's kind, by the reader's answer alone."""
    remarks: list[Remark] = field(default_factory=list)


def find_subjects(paragraphs: Iterable[Sequence[Remark]], table: Table, reading: Reading) -> list[Subject]:
    if table.anchor is None:
        return [Subject("", 0, list(remarks)) for remarks in paragraphs if remarks]
    finder = _Finder(table, table.anchor, reading)
    for remarks in paragraphs:
        finder.read(remarks)
    return sorted(finder.subjects, key=lambda subject: subject.remarks[0].place)


class _Finder:
    def __init__(self, table: Table, anchor: Column, reading: Reading) -> None:
        self.subjects: list[Subject] = []
        self._table, self._anchor, self._reading = table, anchor, reading
        self._current: list[Subject] = []

    def read(self, paragraph: Sequence[Remark]) -> None:
        """Remarks that come before a paragraph's first name are of that thing, unless they refer back."""
        waiting: list[Remark] = []
        is_form = any(remark.entry and remark.entry.column is self._anchor for remark in paragraph)
        goes_on = bool(paragraph and self._current and not is_form and _REFERS_BACK.match(paragraph[0].text))
        for remark in paragraph:
            named = self._entered(remark) if remark.entry or is_form else self._named_in(remark, goes_on)
            if named:
                self._current = [subject for subject, _ in named]
                for subject, own in named:
                    subject.remarks += [*waiting, own]
                waiting, goes_on = [], True
            elif remark.is_heading:
                self._current = []
            elif goes_on:
                for subject in self._current:
                    subject.remarks.append(remark)
            else:
                waiting.append(remark)
        # A paragraph that names nothing goes on about the last thing; a table's row is a thing of its own.
        if len(self._current) == 1 and len({remark.place for remark in waiting}) == len(waiting):
            self._current[0].remarks += waiting
        elif waiting and not (self._table.anchor_is_unique or self._anchor.field.required):
            self.subjects.append(Subject("", 0, waiting))

    def _entered(self, remark: Remark) -> list[tuple[Subject, Remark]]:
        if not remark.entry or remark.entry.column is not self._anchor:
            return []
        return [(self._subject(remark.entry.value.of(remark.text), 1), remark)]

    def _named_in(self, remark: Remark, goes_on: bool) -> list[tuple[Subject, Remark]]:
        """The things that a remark turns to, each with the remark as it would be of that thing alone."""
        topic = _topic(remark)
        if topic and len(self._items(remark, topic)) == 1 and (known := self._known(topic.of(remark.text))):
            return [(known, remark)]
        found = self._answered(remark, topic, goes_on) or self._presumed(remark, topic, goes_on)
        if found is None:
            return []
        items = self._items(remark, found.span)
        names = [item.of(remark.text) for item in items]
        before, after = remark.text[: items[0].start], remark.text[items[-1].end :]
        # Which of the values is whose is more than the reader can tell.
        after = "." if len(items) > 1 and "respectively" in after else after
        own = [replace(remark, text=before + name + after) for name in names]
        return [(self._subject(name, found.probability), each) for name, each in zip(names, own, strict=True)]

    def _answered(self, remark: Remark, topic: Span | None, goes_on: bool) -> Answer | None:
        """What the reader gives for the anchor, unless the remark only mentions it in speaking of something else."""
        names = [span for span, tag in zip(remark.spans, remark.tags, strict=True) if tag in _NAME_TAGS]
        needs_name = bool(self._current) and not self._current[0].name.islower()
        if needs_name and not names:
            return None
        answers = self._reading.answers(remark.text, [self._anchor])
        best = max(answers, key=lambda answer: answer.probability, default=None)
        if best is None or (needs_name and not any(map(best.span.overlaps, names))):
            return None
        if (topic and topic.overlaps(best.span)) or self._is_introduced(remark.text, best.span):
            return best
        if goes_on and best.probability < _TO_CHANGE_SUBJECT:
            return None
        if self._current and self._table.anchor_is_unique and _REFERS_BACK.search(remark.text, 0, best.span.start):
            return None
        return best if best.probability > self._claim_on(best.span, remark.text) else None

    def _presumed(self, remark: Remark, topic: Span | None, goes_on: bool) -> Answer | None:
        """A name that the remark turns to, though the reader does not take it for one of the table's kind.

        It may yet prove to be one. If not, what is said of it must still not go to the thing before it.
        """
        opening = regex.match(r"p?(N)", remark.tags)
        name = topic or (remark.spans[opening.start(1)] if opening else None)
        follows_name = goes_on and self._current[0].name.istitle() and not any(map(str.isdigit, self._current[0].name))
        if not name or not (self._anchor.is_name or follows_name):
            return None
        if not topic and remark.tags[0] == "p" and _REFERS_BACK.search(remark.text):
            return None
        if not topic or (goes_on and (_REFERS_BACK.search(remark.text) or len(remark.tokens) < _SHORT_REMARK)):
            earlier = f"{self._current[0].remarks[-1].text} " if goes_on else ""
            if self._claim_on(Span(name.start + len(earlier), name.end + len(earlier)), earlier + remark.text) > 0.5:
                return None
        return Answer(self._anchor, name, 0)

    def _claim_on(self, span: Span, text: str) -> float:
        """How sure the reader is that these words are the value of another field."""
        rivals = [column for column in self._table.columns if column is not self._anchor and not column.truths]
        answers = self._reading.answers(text, rivals)
        return max((answer.probability for answer in answers if answer.span.overlaps(span)), default=0)

    def _is_introduced(self, text: str, name: Span) -> bool:
        """As in "a firm called Norline" and "on invoice 1042"."""
        is_labelled = self._table.noun.split()[-1] in Words(text[: name.end]).words[-3:-1]
        return bool(_INTRODUCES.search(text, 0, name.start)) or (is_labelled and text[name.end - 1].isdigit())

    def _items(self, remark: Remark, answer: Span) -> list[Span]:
        """The names in the answer, with any others that stand in a list with them."""
        names = [at for at, span in enumerate(remark.spans) if span.overlaps(answer) and remark.tags[at] in _NAME_TAGS]
        if self._anchor.is_typed or not names:
            return [answer]
        items = list_around(remark.tags, names[0], names[0] + 1)
        if len(items) > 1 and all(remark.tags[start:end] == "N" for start, end in items):
            return [_in_full(remark, start, start) for start, _ in items]
        if not self._anchor.is_name:
            return [answer]
        whole = _in_full(remark, names[0], names[-1])
        # Capitalised words that follow a name, as in "Norline Danish ferries", look like more of it.
        return [Span(whole.start, answer.end) if answer.end < remark.spans[names[-1]].end else whole]

    def _subject(self, name: str, probability: float) -> Subject:
        if self._anchor.is_typed and len(values := typed_values(self._anchor.field.type, name)) == 1:
            name = next(iter(values)).of(name)
        elif not self._anchor.is_name:
            name = regex.sub(rf"(?i)^(?:{regex.escape(self._table.noun)} )?(?:(?:no\.|number) |#)?(?=\S*\d)", "", name)
        subject = self._known(name)
        if subject is None:
            subject = Subject(name, probability)
            self.subjects.append(subject)
        subject.probability = max(subject.probability, probability)
        return subject

    def _known(self, name: str) -> Subject | None:
        """The one thing so far with this name, or whose name this is a short form of."""
        if not self._table.anchor_is_unique:
            return None
        given = _name_words(name)
        same = [subject for subject in self.subjects if _name_words(subject.name) == given]
        if not same and self._anchor.is_name and len(given) == 1:
            same = [s for s in self.subjects if given in (_name_words(s.name)[:1], _name_words(s.name)[-1:])]
        return same[0] if len(same) == 1 else None


def _name_words(name: str) -> list[str]:
    return [word for word in Words(name).words if word not in ("the", "mr", "mrs", "ms", "dr")]


def _topic(remark: Remark) -> Span | None:
    at = topic_of(remark.tags)
    return None if at is None else remark.spans[at]


def _in_full(remark: Remark, first: int, last: int) -> Span:
    """With a capitalised article, and with an "'s" that owns nothing."""
    if first > 0 and remark.tokens[first - 1].text == "The":
        first -= 1
    if regex.match(r"s(?:[bhpr,.]|z[^bhv]|$)", remark.tags[last + 1 :]):
        last += 1
    return remark.spans[first].joined(remark.spans[last])
