"""Which things a chunk tells of, and which remarks are about each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import regex

from factloom.extract.builtin.grammar import list_around, topic_of
from factloom.extract.rows.builtin.reading import Reading
from factloom.extract.rows.builtin.remarks import Remark
from factloom.extract.rows.builtin.wording import Column, Table
from factloom.extract.rows.spans import Span, Words, typed_values

_REFERS_BACK = regex.compile(r"(?i)\b(?:its?|he|his|she|her|they|their|this)\b")
_INTRODUCES = regex.compile(r"(?i)\b(?:called|named|known as|name is) (?:the )?$")
_NAME_TAGS = "NZQYD"


@dataclass(eq=False)
class Subject:
    name: str
    probability: float
    remarks: list[Remark] = field(default_factory=list)


def find_subjects(paragraphs: Iterable[Sequence[Remark]], table: Table, reading: Reading) -> list[Subject]:
    if table.anchor is None:
        return [Subject("", 1, list(remarks)) for remarks in paragraphs if remarks]
    finder = _Finder(table, table.anchor, reading)
    for remarks in paragraphs:
        finder.read(remarks)
    return finder.subjects


class _Finder:
    def __init__(self, table: Table, anchor: Column, reading: Reading) -> None:
        self.subjects: list[Subject] = []
        self._table, self._anchor, self._reading = table, anchor, reading
        self._current: list[Subject] = []

    def read(self, paragraph: Sequence[Remark]) -> None:
        """Remarks that come before a paragraph's first name are of that thing, unless they refer back."""
        waiting: list[Remark] = []
        goes_on = bool(paragraph and self._current) and self._refers_back(paragraph[0])
        for remark in paragraph:
            if named := self._named_in(remark, goes_on):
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

    def _refers_back(self, remark: Remark) -> bool:
        return bool(_REFERS_BACK.match(remark.text))

    def _named_in(self, remark: Remark, goes_on: bool) -> list[tuple[Subject, Remark]]:
        """The things that a remark turns to, each with the remark as it would be of that thing alone."""
        if remark.entry:
            column, span = remark.entry
            return [(self._subject(span.of(remark.text), 1), remark)] if column is self._anchor else []
        topic = topic_of(remark.tags)
        if topic is not None and (known := self._known(remark.spans[topic].of(remark.text))):
            if len(list_around(remark.tags, topic, topic + 1)) == 1:
                return [(known, remark)]
        found = self._anchor_in(remark, None if topic is None else remark.spans[topic], goes_on)
        if found is None:
            return []
        items = self._items(remark, found[0])
        if len(items) == 1:
            return [(self._subject(items[0].of(remark.text), found[1]), remark)]
        before, after = remark.text[: items[0].start], remark.text[items[-1].end :]
        # Which of the values is whose is more than the reader can tell.
        after = "." if "respectively" in after else after
        names = [item.of(remark.text) for item in items]
        return [(self._subject(name, found[1]), Remark(before + name + after, remark.place)) for name in names]

    def _anchor_in(self, remark: Remark, topic: Span | None, goes_on: bool) -> tuple[Span, float] | None:
        names = [span for span, tag in zip(remark.spans, remark.tags, strict=True) if tag in _NAME_TAGS]
        if goes_on and not names and self._table.anchor_is_unique and self._is_proper(self._current[0].name):
            return None
        text = Words(remark.text)
        best = max(self._reading.answers(text, [self._anchor]), key=lambda answer: answer.probability, default=None)
        if best is None:
            return None
        span, before = best.span, remark.text[: best.span.start]
        is_proper = any(map(span.overlaps, names)) or self._anchor.is_typed
        if goes_on and not is_proper and self._is_proper(self._current[0].name):
            return None
        if (topic and topic.overlaps(span)) or _INTRODUCES.search(before) or self._is_labelled(remark.text[: span.end]):
            return span, best.probability
        if goes_on and self._table.anchor_is_unique and _REFERS_BACK.search(remark.text):
            return None
        rivals = [c for c in self._table.columns if c is not self._anchor and not c.truths]
        taken = [other.probability for other in self._reading.answers(text, rivals) if other.span.overlaps(span)]
        return (span, best.probability) if best.probability > max(taken, default=0) else None

    def _is_labelled(self, up_to_name: str) -> bool:
        """As in "on invoice 1042"."""
        return self._table.noun.split()[-1] in Words(up_to_name).words[-3:-1] and up_to_name[-1].isdigit()

    def _is_proper(self, name: str) -> bool:
        return not name.islower()

    def _items(self, remark: Remark, answer: Span) -> list[Span]:
        """The answer as whole names, with any others that stand in a list with it."""
        within = [number for number, span in enumerate(remark.spans) if span.overlaps(answer)]
        if self._anchor.is_typed or not within:
            return [answer]
        names = [number for number in within if remark.tags[number] in _NAME_TAGS]
        if names and len(items := list_around(remark.tags, names[0], names[0] + 1)) > 1:
            if all(remark.tags[start:end] == "N" for start, end in items):
                return [_with_article(remark, remark.spans[start]) for start, _ in items]
        if self._anchor.is_name and names:
            whole = remark.spans[names[0]].joined(remark.spans[names[-1]])
            return [_with_article(remark, Span(max(whole.start, answer.start), min(whole.end, answer.end)))]
        return [answer]

    def _subject(self, name: str, probability: float) -> Subject:
        if self._anchor.is_typed and len(values := typed_values(self._anchor.field.type, name)) == 1:
            name = next(iter(values)).of(name)
        elif not self._anchor.is_name:
            name = regex.sub(rf"(?i)^(?:{regex.escape(self._table.noun)} )?(?:(?:no\.|number) |#)?(?=\S*\d)", "", name)
        subject = self._known(name)
        if subject is None:
            self.subjects.append(subject := Subject(name, probability))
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


def _with_article(remark: Remark, name: Span) -> Span:
    return Span(name.start - 4, name.end) if remark.text.endswith("The ", 0, name.start) else name
