"""Which scorer a gold folder is for, by the files that it holds."""

from collections.abc import Sequence
from pathlib import Path

from factloom.errors import Error
from factloom.evaluation.common import files_in
from factloom.evaluation.extraction import evaluate_extraction
from factloom.evaluation.matching import evaluate_matching
from factloom.evaluation.questions import evaluate_questions
from factloom.evaluation.rows import evaluate_rows
from factloom.progress import Progress
from factloom.settings import Settings

_TELLING_FILES = {"questions.jsonl": "questions", "queries.csv": "matching", "schema.json": "rows"}


def evaluate_folders(
    folders: Sequence[Path],
    models: Sequence[str],
    settings: Settings,
    limit: int | None,
    progress: Progress,
    examples: bool = False,
) -> Sequence[object]:
    kinds = {_kind(folder) for folder in folders}
    if len(kinds) > 1:
        raise Error(f"These folders are for {' and '.join(sorted(kinds))}. Score one kind at a time.")
    if kinds == {"facts"}:
        return evaluate_extraction(folders, models, settings, limit, progress, examples)
    if examples:
        raise Error("Only folders of facts have examples. Leave out --examples.")
    if kinds == {"matching"}:
        return evaluate_matching(folders, settings, limit, progress)
    if kinds == {"questions"}:
        return evaluate_questions(folders, models, settings, limit, progress)
    return evaluate_rows(folders, models, settings, limit, progress)


def _kind(folder: Path) -> str:
    names = files_in(folder)
    return next((kind for name, kind in _TELLING_FILES.items() if name in names), "facts")
