"""The default row extractor. It runs on this machine and needs nothing but the schema."""

from collections.abc import Iterator, Sequence
from functools import reduce
from statistics import fmean

from factloom.documents.chunks import Chunk
from factloom.extract.builtin.language import refusal_of
from factloom.extract.protocol import Cost, Extraction, Job, digest
from factloom.extract.rows.builtin.claims import Claim, Claims, Passage
from factloom.extract.rows.builtin.reading import Reading
from factloom.extract.rows.builtin.remarks import Remark, RemarkReader
from factloom.extract.rows.builtin.subjects import Subject, find_subjects
from factloom.extract.rows.builtin.wording import Column, word_schema
from factloom.extract.rows.protocol import ExtractedRow, meaning_of
from factloom.extract.rows.spans import Span
from factloom.models.embedder import Embedder
from factloom.models.reader import open_reader
from factloom.ontology.terms import Individual
from factloom.settings import Settings
from factloom.tables.schema import Schema

# Raised with every change that gives other rows, so that stored ones are not reused.
_VERSION = 3
_SECONDS_A_FIELD_AND_SENTENCE = 0.08
_LONGEST_PASSAGE = 700
_HIGHEST_CONFIDENCE = 0.95
_SURE = 0.85
_ENOUGH = 1.3
"""Of the reader's belief in a row's name and in its values, added up."""
_TELLING_FIELDS = 3
"""A thing that fills so many fields is of the table's kind, whatever the text calls it. A labelled one counts twice."""


class BuiltinRowExtractor:
    name = "builtin"
    concurrency = 1

    def __init__(self, schema: Schema, embedder: Embedder, settings: Settings) -> None:
        self._schema, self._embedder, self._settings = schema, embedder, settings
        self._table = word_schema(schema)
        self._remarks = RemarkReader(self._table)
        self._claims = Claims(self._table, embedder)

    @property
    def fingerprint(self) -> str:
        return digest("rows", _VERSION, self._settings.reader_model, self._embedder.name, meaning_of(self._schema))

    def refusal(self, text: str) -> str | None:
        return refusal_of(text)

    def estimate(self, chunk: Chunk) -> Cost:
        return Cost(_SECONDS_A_FIELD_AND_SENTENCE * len(self._schema.fields) * len(chunk.sentences), 0)

    def prepare(self, chunk: Chunk, individuals: Sequence[Individual]) -> Job[ExtractedRow]:
        key = digest(self.fingerprint, chunk.text, chunk.sentences, chunk.heading, chunk.header)
        return Job(key, lambda: self._extract(chunk))

    def _extract(self, chunk: Chunk) -> Extraction[ExtractedRow]:
        reading = Reading(open_reader(self._settings))
        subjects = find_subjects(self._remarks.paragraphs(chunk), self._table, reading)
        return Extraction([row for subject in subjects if (row := self._row(subject, reading))])

    def _row(self, subject: Subject, reading: Reading) -> ExtractedRow | None:
        best: dict[Column, tuple[Claim, Span]] = {}
        for remarks in _in_passages(subject.remarks):
            passage = Passage(remarks, subject.name)
            for claim in self._claims.of(subject.name, passage, reading):
                if claim.column not in best or claim.score > best[claim.column][0].score:
                    best[claim.column] = claim, passage.place_of(claim.span)
        scores = [min(claim.score, 1) for claim, _ in best.values()]
        kind = self._kind(subject, scores, reading)
        if not kind:
            return None
        values = {column: claim.value for column, (claim, _) in best.items()}
        if self._table.anchor and subject.name:
            values[self._table.anchor] = subject.name
        named = next((remark for remark in subject.remarks if subject.name in remark.text), subject.remarks[0])
        # A heading that stands above the chunk has no place in it.
        places = [place for place in (named.place, *(place for _, place in best.values())) if place.end]
        if not places:
            return None
        confidence = _HIGHEST_CONFIDENCE * kind**0.3 * fmean(scores or [1])
        ordered = {column.field.name: values[column] for column in self._table.columns if column in values}
        return ExtractedRow(ordered, round(confidence, 3), *reduce(Span.joined, places))

    def _kind(self, subject: Subject, scores: Sequence[float], reading: Reading) -> float:
        """How likely it is to be of the table's kind; 0 if too little speaks for that."""
        anchor = self._table.anchor
        if anchor is None or not subject.name:
            return 0.7 if len(scores) >= (2 if anchor else 1) else 0
        if subject.probability and subject.probability + sum(scores) > _ENOUGH:
            return subject.probability
        passage = Passage(next(_in_passages(subject.remarks)), subject.name)
        rivals = [column for column in self._table.columns if column is not anchor and column.is_copied]
        answers = reading.answers(passage.text, rivals)
        if any(a.probability > _SURE and a.span.of(passage.text) == subject.name for a in answers):
            return 0
        noun = self._table.noun if anchor.is_name or subject.probability else anchor.label
        statement = f"{subject.name} is {'an' if noun[:1] in 'aeiou' else 'a'} {noun}."
        said = reading.verdicts(passage.text, [statement])[statement].yes
        if (scores and said > 0.6) or (subject.probability and said > _SURE):
            return said
        labelled = sum(remark.entry is not None for remark in subject.remarks)
        return 0.5 if len(scores) + labelled >= _TELLING_FIELDS else 0


def _in_passages(remarks: Sequence[Remark]) -> Iterator[Sequence[Remark]]:
    """The reader does best on a few sentences."""
    start = length = 0
    for index, remark in enumerate(remarks):
        if length and length + len(remark.text) > _LONGEST_PASSAGE:
            yield remarks[start:index]
            start, length = index, 0
        length += len(remark.text)
    yield remarks[start:]
