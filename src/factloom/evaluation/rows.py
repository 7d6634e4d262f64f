"""Runs row extractors over folders that hold a schema and texts with their rows, and scores what comes out."""

import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from datetime import time as clock
from decimal import Decimal, InvalidOperation
from pathlib import Path

from pydantic import BaseModel

from factloom.errors import ChunkFailed, Error, did_you_mean
from factloom.evaluation.common import extractor_settings, files_in, mean, spread
from factloom.evaluation.metrics import Tally
from factloom.json_lines import read_lines
from factloom.knowledge_base.scratch import scratch_knowledge_base
from factloom.progress import Progress
from factloom.settings import Settings
from factloom.tables.schema import NUMBER_TYPES, Field, Schema, parse_schema

_LINE = '{"text": "Tern has 40 berths.", "rows": [{"name": "Tern", "berths": 40}]}'

Cells = frozenset[tuple[str, Hashable]]


@dataclass(frozen=True)
class RowScore:
    """The columns are explained in docs/evaluation.md. A share is None if there is nothing to take it of."""

    folder: str
    extractor: str
    cases: int
    failed: int
    precision: float
    recall: float
    f1: float
    rows_right: float | None
    rows_valid: float | None
    seconds_a_case: float | None


class _Case(BaseModel):
    text: str
    rows: list[dict[str, object]]


@dataclass(frozen=True)
class _Gold:
    name: str
    schema: Schema
    cases: Mapping[int, _Case]
    """By line."""


@dataclass(frozen=True)
class _Outcome:
    found: Sequence[Cells]
    gold: Sequence[Cells]
    valid: int
    seconds: float | None
    """None if the extractor failed."""


def evaluate_rows(
    folders: Sequence[Path], extractors: Sequence[str], settings: Settings, limit: int | None, progress: Progress
) -> list[RowScore]:
    """A score for each folder and extractor; with several folders, also one for all their cases together."""
    choices = extractor_settings(extractors, settings)
    golds = [_read_gold(folder, limit) for folder in folders]
    progress.started("Scoring", sum(len(gold.cases) for gold in golds) * len(choices))
    runs = [(gold, name, _run(gold, name, chosen, progress)) for gold in golds for name, chosen in choices.items()]
    scores = [_score(gold.name, name, outcomes) for gold, name, outcomes in runs]
    if len(golds) > 1:
        for name in choices:
            together = [outcome for _, extractor, outcomes in runs if extractor == name for outcome in outcomes]
            scores.append(_score("(all)", name, together))
    return scores


def _read_gold(folder: Path, limit: int | None) -> _Gold:
    files = files_in(folder)
    if not {"schema.json", "cases.jsonl"} <= files.keys():
        raise Error(f"{folder} must be a folder with schema.json and cases.jsonl, whose lines look like {_LINE}")
    schema, path = parse_schema(files["schema.json"]), files["cases.jsonl"]
    cases = list(read_lines(path, _Case, _LINE))
    known = {field.name for field in schema.fields}
    if not cases:
        raise Error(f"{path} has no cases. Write one a line, like {_LINE}")
    for number, case in cases:
        if unknown := {name for row in case.rows for name in row} - known:
            name = min(unknown)
            raise Error(f"{path}, line {number}: schema.json has no field {name!r}.{did_you_mean(name, known)}")
    return _Gold(folder.resolve().name, schema, dict(spread(cases, limit)))


def _run(gold: _Gold, name: str, settings: dict[str, object], progress: Progress) -> list[_Outcome]:
    outcomes, schema = [], gold.schema
    with scratch_knowledge_base(settings) as kb:
        kb.add_schema(schema)
        for line, case in gold.cases.items():
            expected = [_cells(schema, row) for row in case.rows]
            started = time.perf_counter()
            try:
                rows = [row.values for row in kb.extract_rows(case.text, schema=schema.name)]
            except ChunkFailed as error:
                progress.note(f"{gold.name}, line {line}, {name}: {error}")
                outcomes.append(_Outcome((), expected, 0, None))
            else:
                valid = sum(all(_fits(field, row.get(field.name)) for field in schema.fields) for row in rows)
                found = [_cells(schema, row) for row in rows]
                outcomes.append(_Outcome(found, expected, valid, time.perf_counter() - started))
            progress.advanced(gold.name)
    return outcomes


def _cells(schema: Schema, row: Mapping[str, object]) -> Cells:
    given = (field for field in schema.fields if row.get(field.name) is not None)
    return frozenset((field.name, _comparable(field, row[field.name])) for field in given)


def _comparable(field: Field, value: object) -> Hashable:
    text = value.isoformat() if isinstance(value, date | clock) else str(value)
    try:
        return Decimal(text) if field.type in NUMBER_TYPES else text.casefold()
    except InvalidOperation:
        return text


def _fits(field: Field, value: object) -> bool:
    if value is None:
        return not (field.required or field.primary_key)
    return not field.enum or _comparable(field, value) in {_comparable(field, choice) for choice in field.enum}


def _tally(outcome: _Outcome) -> Tally:
    """Rows are paired off, the most alike first, so that a value in the wrong row does not count."""
    pairs = [(len(one & other), i, j) for i, one in enumerate(outcome.found) for j, other in enumerate(outcome.gold)]
    right, paired = 0, dict[int, int]()
    for shared, ours, theirs in sorted(pairs, reverse=True):
        if ours not in paired and theirs not in paired.values():
            paired[ours] = theirs
            right += shared
    return Tally(sum(map(len, outcome.found)), right, sum(map(len, outcome.gold)), right)


def _score(folder: str, extractor: str, outcomes: Sequence[_Outcome]) -> RowScore:
    score = sum(map(_tally, outcomes), Tally()).score
    right = [row in outcome.found for outcome in outcomes for row in outcome.gold]
    found = sum(len(outcome.found) for outcome in outcomes)
    return RowScore(
        folder=folder,
        extractor=extractor,
        cases=len(outcomes),
        failed=sum(outcome.seconds is None for outcome in outcomes),
        precision=round(score.precision, 3),
        recall=round(score.recall, 3),
        f1=round(score.f1, 3),
        rows_right=mean(right),
        rows_valid=round(sum(outcome.valid for outcome in outcomes) / found, 3) if found else None,
        seconds_a_case=mean((outcome.seconds for outcome in outcomes), 2),
    )
