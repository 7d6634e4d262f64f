"""From a claim's offsets to its quote, and its page or line."""

import re
from bisect import bisect_right
from functools import cache, lru_cache

from factloom.documents.document import Document
from factloom.results import Evidence
from factloom.stores.record.claims import StoredClaim
from factloom.stores.record.record import Record


class Citations:
    """Only a few texts are kept in memory, so cite claims source by source."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self.source = cache(record.sources.numbered)
        self._text = lru_cache(maxsize=8)(self._read)

    def evidence(self, claim: StoredClaim) -> Evidence:
        return self.span(claim.source, claim.start, claim.end)

    def span(self, source: int, start: int, end: int) -> Evidence:
        document, line_starts = self._text(source)
        page = bisect_right(document.pages, start) if document.pages else None
        line = None if document.pages else bisect_right(line_starts, start)
        return Evidence(self.source(source).edition.name, start, end, document.text[start:end], page, line)

    def _read(self, source: int) -> tuple[Document, list[int]]:
        document = self._record.sources.document(source)
        return document, [0, *(match.end() for match in re.finditer("\n", document.text))]
