"""Scores fuzzy search on folders that list values, and queries with the value that each should find."""

import csv
import io
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from factloom.decoding import any_text
from factloom.errors import Error
from factloom.evaluation.common import files_in, mean, spread
from factloom.knowledge_base.scratch import scratch_knowledge_base
from factloom.progress import Progress
from factloom.settings import Settings

_FILES = {"values.csv": ("id", "text"), "queries.csv": ("text", "match_id")}
_SCHEMA = {"name": "values", "fields": [{"name": "id"}, {"name": "text"}], "fuzzy_indexes": ["text"]}
_AT_ONCE = 100


@dataclass(frozen=True)
class MatchingScore:
    """The columns are explained in docs/evaluation.md. A share is None if there is no query of its kind."""

    folder: str
    values: int
    queries: int
    accuracy_at_1: float | None
    recall_at_5: float | None
    reciprocal_rank: float | None
    false_matches: float | None
    ms_a_query: float


class _Gold(NamedTuple):
    name: str
    values: Sequence[tuple[str, ...]]
    queries: Sequence[tuple[str, ...]]


def evaluate_matching(
    folders: Sequence[Path], settings: Settings, limit: int | None, progress: Progress
) -> list[MatchingScore]:
    """A row for each folder; with several, also one for their mean. `limit` takes that many queries, evenly spread."""
    golds = [_read_gold(folder, limit) for folder in folders]
    progress.started("Scoring", sum(len(gold.queries) for gold in golds))
    scores = [_score(gold, settings, progress) for gold in golds]
    if len(scores) > 1:
        scores.append(
            MatchingScore(
                "(all)",
                sum(score.values for score in scores),
                sum(score.queries for score in scores),
                mean(score.accuracy_at_1 for score in scores),
                mean(score.recall_at_5 for score in scores),
                mean(score.reciprocal_rank for score in scores),
                mean(score.false_matches for score in scores),
                round(fmean(score.ms_a_query for score in scores), 1),
            )
        )
    return scores


def _score(gold: _Gold, settings: Settings, progress: Progress) -> MatchingScore:
    found: list[list[set[str]]] = []
    with TemporaryDirectory() as scratch, scratch_knowledge_base(dict(settings)) as kb:
        table = Path(scratch, "values.jsonl")
        table.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in gold.values), "utf-8")
        kb.add_schema(_SCHEMA)
        if failed := kb.add(table, schema="values").failed:
            raise Error(f"The values of {gold.name} could not be loaded: {failed[0].reason}")
        kb.refresh()
        started = time.perf_counter()
        for start in range(0, len(gold.queries), _AT_ONCE):
            texts = [text for text, _ in gold.queries[start : start + _AT_ONCE]]
            for matches in kb.find_all(texts, "values"):
                found.append([{row["id"] for row in match.rows} for match in matches])
            progress.advanced(gold.name, len(texts))
        seconds = time.perf_counter() - started
    pairs = [(wanted, ids) for (_, wanted), ids in zip(gold.queries, found, strict=True)]
    ranks = [next((n for n, held in enumerate(ids, 1) if wanted in held), 0) for wanted, ids in pairs if wanted]
    return MatchingScore(
        folder=gold.name,
        values=len(gold.values),
        queries=len(gold.queries),
        accuracy_at_1=mean(rank == 1 for rank in ranks),
        recall_at_5=mean(1 <= rank <= 5 for rank in ranks),
        reciprocal_rank=mean(rank and 1 / rank for rank in ranks),
        false_matches=mean(bool(ids) for wanted, ids in pairs if not wanted),
        ms_a_query=round(1000 * seconds / len(gold.queries), 1),
    )


def _read_gold(folder: Path, limit: int | None) -> _Gold:
    files = files_in(folder)
    values, queries = (_read_columns(files.get(name, folder / name), columns) for name, columns in _FILES.items())
    ids = {"", *(id for id, _ in values)}
    if unknown := [wanted for _, wanted in queries if wanted not in ids]:
        raise Error(f"{folder}: the match_id {unknown[0]!r} is no id in values.csv. Correct it, or leave it empty.")
    return _Gold(folder.resolve().name, values, spread(queries, limit))


def _read_columns(path: Path, columns: Sequence[str]) -> list[tuple[str, ...]]:
    advice = f"It must be a CSV file with the columns {' and '.join(columns)}, and at least one row."
    try:
        rows = csv.DictReader(io.StringIO(any_text(path.read_bytes()), newline=""), restval="")
        found = [tuple(row[column].strip() for column in columns) for row in rows]
    except OSError as error:
        raise Error(f"{path} cannot be read: {error.strerror}. {advice}") from error
    except (KeyError, csv.Error, Error):
        found = []
    if not found:
        raise Error(f"{path} cannot be used. {advice}")
    return found
