"""Plans that are kept: a model's, until the next write, and those that a user has approved, for good."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from rapidfuzz import fuzz, process

from factloom.errors import Error
from factloom.files import replacing
from factloom.names import name_key
from factloom.plans.check import check
from factloom.plans.serializing import parse_plan, plan_json
from factloom.questions.attempts import Attempt
from factloom.questions.targets import Target, name_of
from factloom.stores.record.layout import upsert
from factloom.stores.record.record import Record

_MOST_EXAMPLES = 3
_LEAST_LIKENESS = 55


class PlanCache:
    """A model's plans, on disk so that the command line gains too. A removal erases them with the indexes."""

    def __init__(self, record: Record, home: Path, targets: Sequence[Target], model: str) -> None:
        self._targets = targets
        self._model = model
        self._folder = home / "indexes" / f"{record.folder_name}-plans" / _digest([one.version for one in targets])

    def get(self, question: str, context: object) -> Attempt | None:
        with suppress(OSError, ValueError):
            return _restored(self._path(question, context).read_text(encoding="utf-8"), self._targets)
        return None

    def put(self, question: str, context: object, attempt: Attempt) -> None:
        # An answer must not fail for want of room to remember it.
        with suppress(OSError, Error):
            if not self._folder.is_dir():
                shutil.rmtree(self._folder.parent, ignore_errors=True)
                self._folder.mkdir(parents=True)
            with replacing(self._path(question, context)) as file:
                file.write(_kept(attempt).encode())

    def _path(self, question: str, context: object) -> Path:
        return self._folder / _digest([question, context, self._model])


class Approved:
    """The plans that users have approved, in the record."""

    def __init__(self, record: Record) -> None:
        self._record = record

    def put(self, question: str, attempt: Attempt) -> None:
        row = [self._record.key, question, _kept(attempt._replace(confidence=1.0, planner="approved"))]
        with self._record.database.writing():
            self._record.database.run(upsert("approved_questions"), row)

    def delete(self, question: str) -> None:
        sql = "DELETE FROM approved_questions WHERE collection = ? AND question = ?"
        with self._record.database.writing():
            if not self._record.database.run(sql, [self._record.key, question]).rowcount:
                raise Error(f"The question {question!r} has not been approved.")

    def all(self) -> dict[str, str]:
        sql = "SELECT question, plan FROM approved_questions WHERE collection = ? ORDER BY question"
        with self._record.database.reading():
            return dict(self._record.database.run(sql, [self._record.key]))


def approved_plan(question: str, approved: dict[str, str], targets: Sequence[Target]) -> Attempt | None:
    return _restored(approved[question], targets) if question in approved else None


def examples(question: str, approved: dict[str, str], targets: Sequence[Target]) -> list[str]:
    """The approved questions most like this one, each with the reply that it should get."""
    alike = process.extract(
        question,
        list(approved),
        scorer=fuzz.token_set_ratio,
        processor=name_key,
        limit=_MOST_EXAMPLES,
        score_cutoff=_LEAST_LIKENESS,
    )
    lines = []
    for other, _, _ in alike:
        if attempt := _restored(approved[other], targets):
            query = {"sparql": attempt.query} if isinstance(attempt.query, str) else {"plan": plan_json(attempt.query)}
            reply = {"source": name_of(attempt.target), **query}
            lines.append(f"{other}\n{json.dumps(reply, ensure_ascii=False)}")
    return lines


def _kept(attempt: Attempt) -> str:
    return json.dumps([attempt.target.language, plan_json(attempt.query), attempt.confidence, attempt.planner])


def _restored(text: str, targets: Sequence[Target]) -> Attempt | None:
    """None when the plan no longer fits the data's terms."""
    language, data, confidence, planner = json.loads(text)
    query = data if isinstance(data, str) else parse_plan(data)
    target = next((target for target in targets if target.language == language), None)
    if target is None or (not isinstance(query, str) and check(query, target.vocabulary)):
        return None
    return Attempt(target, query, confidence, planner)


def _digest(parts: object) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:24]
