"""From a claim's offsets to its quote, and its page or line."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from weakref import WeakKeyDictionary

from factloom.documents.document import Document
from factloom.results import Evidence
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.record import Record
from factloom.stores.record.sources import Sources, StoredSource

# A large text is slow to read, so the last few are kept for as long as their record is open.
_texts: WeakKeyDictionary[Record, Callable[..., tuple[Document, Sequence[int]]]] = WeakKeyDictionary()


class Citations:
    """Only a few texts are kept in memory, so cite claims source by source."""

    def __init__(self, record: Record) -> None:
        self._state = cache(record.state)
        self.source = cache(record.sources.numbered)
        self._text = _texts.setdefault(record, lru_cache(maxsize=8)(partial(_read, record.sources)))

    def evidence(self, claim: StoredClaim) -> Evidence:
        return self.span(claim.source, claim.start, claim.end)

    def span(self, source: int, start: int, end: int) -> Evidence:
        stored = self.source(source)
        # The text of mapped rows is written again when their schema changes, under the same edition.
        document, line_starts = self._text(stored, self._state() if stored.edition.gives_rows else None)
        page = bisect_right(document.pages, start) if document.pages else None
        line = None if document.pages else bisect_right(line_starts, start)
        return Evidence(stored.edition.name, start, end, document.text[start:end], page, line)


def _read(sources: Sources, source: StoredSource, state: object) -> tuple[Document, Sequence[int]]:
    document = sources.document(source.id)
    return document, array("q", [0, *(match.end() for match in re.finditer("\n", document.text))])
