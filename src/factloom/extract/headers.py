"""The header of a table that runs on from one chunk into the next."""

from collections.abc import Sequence

from factloom.documents.chunks import Chunk
from factloom.documents.sentences import Sentence


def opens_with_header(chunk: Chunk, rows: Sequence[Sentence]) -> bool:
    """A header has a rule under it, which the readable text leaves as a blank line."""
    return len(rows) > 1 and chunk.text.count("\n", rows[0].end, rows[1].start) > 1


class Headers:
    """It must be shown a document's chunks in order."""

    def __init__(self) -> None:
        self._header = ""
        self._end = 0

    def above(self, chunk: Chunk) -> str:
        """The header of the table that the chunk opens in the middle of, if it does."""
        first, last = (
            [row for row in chunk.sentences if row.kind == "row" and row.paragraph == sentence.paragraph]
            for sentence in (chunk.sentences[0], chunk.sentences[-1])
        )
        runs_on = first and chunk.start > self._end and not opens_with_header(chunk, first)
        above = self._header if runs_on else ""
        if opens_with_header(chunk, last):
            self._header = chunk.text[last[0].start : last[0].end]
        else:
            self._header = above if last == first else ""
        self._end = chunk.end
        return above
