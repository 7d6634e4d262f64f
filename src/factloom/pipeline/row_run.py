"""Documents to the rows of a schema, which are checked and stored as loaded ones are."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace

from factloom.documents.chunks import Chunk
from factloom.documents.document import Document
from factloom.errors import Error, did_you_mean
from factloom.extract.rows.protocol import ExtractedRow, RowExtractor
from factloom.extract.rows.spelling import as_cell
from factloom.names import name_key
from factloom.pipeline.extraction import Encoding, Work
from factloom.pipeline.inputs import digest
from factloom.pipeline.reporting import failing
from factloom.pipeline.runner import Options, Run
from factloom.pipeline.table_loading import Loading
from factloom.progress import Progress
from factloom.results import Report
from factloom.stores.record.encoding import dump
from factloom.stores.record.sources import Edition
from factloom.stores.rows.store import RowStore
from factloom.tables.mapping import ReadOptions
from factloom.tables.own_columns import CONFIDENCE, END, LINE, OWN_TYPES, START
from factloom.tables.raw import RawTable
from factloom.tables.schema import Schema


class RowRun(Run[ExtractedRow]):
    encoding = Encoding[ExtractedRow](
        lambda rows: dump([astuple(row) for row in rows]), lambda text: [ExtractedRow(*row) for row in json.loads(text)]
    )

    def __init__(
        self,
        rows: RowStore,
        extractor: Callable[[], RowExtractor],
        progress: Progress,
        options: Options,
        report: Report,
        schema: Schema,
        read: ReadOptions,
    ) -> None:
        super().__init__(rows, extractor, progress, options, report)
        self._schema = schema
        self._loading = Loading(rows, read, replace(options, sample=None), progress, report)

    def judge(self, name: str, text: str, rows: Sequence[ExtractedRow]) -> None:
        """Take the user's own rows in place of an extractor's."""
        known = [field.name for field in self._schema.fields]
        if unknown := sorted({field for row in rows for field in row.values}.difference(known)):
            raise Error(f"{self._schema.name!r} has no field {unknown[0]!r}.{did_you_mean(unknown[0], known)}")
        recipe = self._loading.recipe(self.encoding.dump(rows))
        edition = Edition(name, "rows", digest(text.encode(errors="replace")), recipe, "user")
        if not self._is_stored(edition):
            self.publish(Work(edition, Document(text), {1: Chunk(0, text, (), "")}, {1: rows}))

    def _edition(self, name: str, content: str) -> Edition:
        recipe = self._loading.recipe(self.extractor.fingerprint, self._settings.chunk_size)
        return Edition(name, "rows", content, recipe, self.extractor.name)

    def _is_stored(self, edition: Edition) -> bool:
        return self._loading.is_current(edition) if edition.kind == "rows" else super()._is_stored(edition)

    def _store(self, edition: Edition, work: Work[ExtractedRow]) -> None:
        with failing(self._report, edition.name):
            self._hand_over(edition, work)
            with self._record.database.writing():
                self._forget_old_chunks(work)

    def _try(self, work: Work[ExtractedRow]) -> None:
        self._hand_over(work.edition, work)

    def _hand_over(self, edition: Edition, work: Work[ExtractedRow]) -> None:
        fields, names = self._schema.fields, [field.name for field in self._schema.fields]
        breaks = [found.start() for found in re.finditer("\n", work.document.text)]
        rows = [
            {
                LINE: bisect_left(breaks, row.start) + 1,
                CONFIDENCE: row.confidence,
                START: row.start,
                END: row.end,
                **{
                    f"c{position}": as_cell(field, row.values.get(field.name, "")) or None
                    for position, field in enumerate(fields)
                },
            }
            for row in _joined(work, self._schema.key)
        ]
        types = {name: OWN_TYPES[name] for name in (LINE, CONFIDENCE, START, END)}
        shape = dump([types | {f"c{position}": "VARCHAR" for position in range(len(names))}])
        text = json.dumps(rows, ensure_ascii=False).encode(errors="replace").decode()
        with self._loading.workshop() as workshop, workshop.bench("Checking the rows") as bench:
            sql = bench.keep(f"SELECT unnest(from_json(?, '{shape}'), recursive := true)", [text])
            # Prose groups its digits as a file with commas between its cells does.
            raw = RawTable(self._schema.name, names, sql, delimiter=",")
            if self._options.alone:
                self._loading.try_alone(bench, edition.name, work.document, raw, self._schema)
            else:
                self._loading.load(bench, edition, work.document, [raw])


def _joined(work: Work[ExtractedRow], key: Sequence[str]) -> list[ExtractedRow]:
    """The rows, with offsets in the document. Parts of one row from several chunks are joined, if they agree."""
    rows: list[ExtractedRow] = []
    places: dict[tuple[str, ...], int] = {}
    for chunk, found in work.found:
        row = replace(found, start=chunk.start + found.start, end=chunk.start + found.end)
        identity = tuple(name_key(row.values.get(name, "")) for name in key)
        place = places.setdefault(identity, len(rows)) if key and all(identity) else len(rows)
        earlier = rows[place].values if place < len(rows) else None
        if earlier is None or any(name_key(earlier.get(name, v)) != name_key(v) for name, v in row.values.items()):
            rows.append(row)
        else:
            first = rows[place]
            confidence = min(first.confidence, row.confidence)
            rows[place] = ExtractedRow(row.values | earlier, confidence, first.start, max(first.end, row.end))
    return rows
