import json

import pytest

from factloom import Progress
from factloom.evaluation.folders import evaluate_folders
from factloom.settings import Settings


@pytest.mark.parametrize(
    ("file", "question", "answer"),
    [
        ("questions.jsonl", "Which ships have a tonnage over 5000?", []),
        ("Questions.JSONL", "How many ships are there?", [[2]]),
    ],
    ids=["an answer with no rows", "a file name in capitals"],
)
def test_a_right_answer_is_scored_as_right(tmp_path, file, question, answer):
    (tmp_path / "ships.csv").write_text("name,tonnage\nTern,1200\nGull,800\n")
    (tmp_path / file).write_text(json.dumps({"question": question, "answer": answer}))
    [score] = evaluate_folders([tmp_path], [], Settings(search_embeddings=False), None, Progress())
    assert (score.answered, score.right) == (1, 1)
