import json

import pytest
from row_samples import INVOICES, STAFF
from scripted_model import Reply, ScriptedModel

from factloom.errors import Error
from factloom.evaluation.rows import evaluate_rows
from factloom.progress import Progress
from factloom.settings import Settings

TWO = "Invoice A-1 from Acme is for 1,200.50, due on 3 May 2024. Invoice A-2 from Fjord is paid."
CASES = [
    {
        "text": TWO,
        "rows": [
            {"number": "A-1", "supplier": "ACME", "amt": 1200.5, "due_date": "2024-05-03"},
            {"number": "A-2", "supplier": "Fjord", "paid": True},
        ],
    },
    {"text": "Invoice B-1 is lost.", "rows": [{"number": "B-1"}]},
]


def gold(folder, schema=INVOICES, cases=CASES):
    folder.mkdir()
    (folder / "schema.json").write_text(json.dumps(schema))
    (folder / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    return folder


def reply(prompt):
    if "B-1" in prompt:
        return Reply(400, "too long")
    first = {"number": "A-1", "supplier": "Acme", "amt": "1,200.50", "due_date": "3 May 2024"}
    second = {"number": "A-2", "supplier": "Acme", "paid": True}
    return json.dumps({"rows": [{"quote": TWO, "values": values, "how": "stated"} for values in (second, first)]})


def test_values_count_only_in_their_own_row_and_a_failure_costs_recall(tmp_path):
    folders = [gold(tmp_path / "both"), gold(tmp_path / "first", cases=CASES[:1])]
    with ScriptedModel(reply) as model:
        scores = evaluate_rows(folders, ["llm:tiny"], Settings(llm_url=model.url), None, Progress())
    assert [(s.folder, s.cases, s.failed, s.precision, s.recall, s.rows_right, s.rows_valid) for s in scores] == [
        ("both", 2, 1, 0.857, 0.75, 0.333, 1),
        ("first", 1, 0, 0.857, 0.857, 0.5, 1),
        ("(all)", 3, 1, 0.857, 0.8, 0.4, 1),
    ]


def test_the_built_in_extractor_is_the_default(tmp_path):
    case = {"text": "Tom Reed is an employee in Sales.", "rows": [{"name": "Tom Reed", "department": "Sales"}]}
    folder = gold(tmp_path / "staff", STAFF | {"fields": STAFF["fields"][:3:2]}, [case] * 3)
    [score] = evaluate_rows([folder], [], Settings(threads=1), 1, Progress())
    assert (score.extractor, score.cases, score.f1) == ("builtin", 1, 1)


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([], "has no cases"),
        ([{"text": "x"}], "line 1, rows: Field required"),
        ([{"text": "x", "rows": [{"suplier": "Acme"}]}], "line 1: .*no field 'suplier'. Did you mean 'supplier'"),
    ],
)
def test_a_faulty_gold_file_is_explained(tmp_path, cases, message):
    with pytest.raises(Error, match=message):
        evaluate_rows([gold(tmp_path / "bad", cases=cases)], [], Settings(), None, Progress())
