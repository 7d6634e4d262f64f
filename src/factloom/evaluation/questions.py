"""Scores planners on folders that hold data, and questions with the rows that answer them."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice, product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import BaseModel

from factloom.errors import Error
from factloom.evaluation.common import extractor_settings, files_in, mean, spread
from factloom.json_lines import read_lines
from factloom.knowledge_base import KnowledgeBase
from factloom.knowledge_base.scratch import scratch_knowledge_base
from factloom.ontology.files.rdf import RDF_SUFFIXES
from factloom.progress import Progress
from factloom.questions.answers import Answer
from factloom.settings import Settings

_LINE = '{"question": "How many ships are there?", "answer": [[2]]}'
# A folder with more tables than this is taken for a collection of unrelated ones.
_MOST_RELATED_TABLES = 100

Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class QuestionScore:
    """The columns are explained in docs/evaluation.md."""

    folder: str
    planner: str
    questions: int
    right: float
    answered: float
    right_of_answered: float | None
    answer_f1: float
    valid_query: float
    model_calls: float
    p95_seconds: float


class _Case(BaseModel):
    question: str
    answer: list[list[Any]]
    canonical: list[list[Any]] | None = None
    ordered: bool = False
    tables: tuple[str, ...] = ()


class _Outcome(NamedTuple):
    answer: Answer
    right: bool
    f1: float
    seconds: float


def evaluate_questions(
    folders: Sequence[Path], planners: Sequence[str], settings: Settings, limit: int | None, progress: Progress
) -> list[QuestionScore]:
    """A score for each planner and folder; with several folders, also one for all their questions together."""
    choices = extractor_settings(planners, settings)
    golds = {folder: spread(_read_cases(folder), limit) for folder in folders}
    progress.started("Scoring", sum(map(len, golds.values())) * len(choices))
    scores = []
    for name, chosen in choices.items():
        planning = chosen | {"planner": chosen["extractor"], "wording_model": None}
        if ":" in name:
            planning["planner_model"] = chosen["llm_model"]
        together = []
        for folder, cases in golds.items():
            outcomes = list(_outcomes(folder, cases, planning, progress))
            scores.append(_score(folder.resolve().name, name, outcomes))
            together += outcomes
        if len(golds) > 1:
            scores.append(_score("(all)", name, together))
    return scores


def _read_cases(folder: Path) -> list[_Case]:
    path = files_in(folder)["questions.jsonl"]
    if cases := [case for _, case in read_lines(path, _Case, _LINE)]:
        return cases
    raise Error(f"{path} has no questions. Write one a line, like {_LINE}")


def _same_rows(rows: Rows, gold: Rows, ordered: bool) -> bool:
    """Whether they are equal, whatever the order of the columns, and of the rows unless they are `ordered`."""
    ours, theirs = ([tuple(map(_plain, row)) for row in side] for side in (rows, gold))
    if not (ours and theirs) or (len(ours), len(ours[0])) != (len(theirs), len(theirs[0])):
        return ours == theirs
    columns = [Counter(column) for column in zip(*ours, strict=True)]
    wanted = [Counter(column) for column in zip(*theirs, strict=True)]
    places = [[at for at, column in enumerate(columns) if column == cells] for cells in wanted]
    for order in islice((order for order in product(*places) if len(set(order)) == len(order)), 1000):
        arranged = [tuple(row[at] for at in order) for row in ours]
        if arranged == theirs or (not ordered and Counter(arranged) == Counter(theirs)):
            return True
    return False


def _outcomes(folder: Path, cases: Sequence[_Case], settings: dict[str, Any], progress: Progress) -> Iterator[_Outcome]:
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() in RDF_SUFFIXES | {".csv"})
    apart = len(files) > _MOST_RELATED_TABLES
    for tables in dict.fromkeys(case.tables if apart else () for case in cases):
        with scratch_knowledge_base(settings) as kb:
            _load(kb, [folder / name for name in tables] or files)
            for case in (case for case in cases if not apart or case.tables == tables):
                started = time.perf_counter()
                answer = kb.ask(case.question)
                seconds = time.perf_counter() - started
                golds = [case.answer] if case.canonical is None else [case.answer, case.canonical]
                right = answer.answered and any(_same_rows(answer.rows, gold, case.ordered) for gold in golds)
                yield _Outcome(answer, right, 1.0 if right else _f1(answer.rows, case.answer), seconds)
                progress.advanced(folder.name)


def _load(kb: KnowledgeBase, files: Sequence[Path]) -> None:
    for path in (path for path in files if path.stem.lower() == "ontology"):
        kb.add_ontology(path)
    report = kb.add(*(path for path in files if path.stem.lower() != "ontology"))
    if report.failed and not report.added:
        raise Error(f"{report.failed[0].source}: {report.failed[0].reason}")


def _plain(cell: object) -> object:
    """Numbers compare to six significant digits, and a date equals its midnight, however either is spelt."""
    if cell is None or isinstance(cell, bool):
        return cell
    text = cell.isoformat() if isinstance(cell, date) else str(cell).strip()
    with suppress(ValueError):
        return f"{float(text):.6g}"
    return text.replace("T", " ").removesuffix(" 00:00:00") if text[:4].isdigit() else text


def _f1(rows: Rows, gold: Rows) -> float:
    ours, theirs = ({_plain(cell) for row in side for cell in row} for side in (rows, gold))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _score(folder: str, planner: str, outcomes: Sequence[_Outcome]) -> QuestionScore:
    answered = [outcome for outcome in outcomes if outcome.answer.answered]
    return QuestionScore(
        folder=folder,
        planner=planner,
        questions=len(outcomes),
        right=round(fmean(outcome.right for outcome in outcomes), 3),
        answered=round(len(answered) / len(outcomes), 3),
        right_of_answered=mean(outcome.right for outcome in answered),
        answer_f1=round(fmean(outcome.f1 for outcome in outcomes), 3),
        valid_query=round(fmean(bool(outcome.answer.query) for outcome in outcomes), 3),
        model_calls=round(fmean(outcome.answer.model_calls for outcome in outcomes), 2),
        p95_seconds=round(sorted(outcome.seconds for outcome in outcomes)[int(0.95 * len(outcomes))], 3),
    )
