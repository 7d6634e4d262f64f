import pytest

from factloom import Error, Progress
from factloom.evaluation.matching import evaluate_matching
from factloom.settings import Settings

VALUES = "id,text\n1,CHESTNUT ST\n2,CHESTNUT AVE\n3,Café Zoë\n"
QUERIES = "text,match_id\nChestnut Street,1\nchestnut st,2\nzebra,3\ncafé zoë,3\nquartz,\nchestnut,\n"


def folder(tmp_path, values=VALUES, queries=QUERIES, encoding="utf-8"):
    for name, text in (("values.csv", values), ("queries.CSV", queries)):
        if text is not None:
            (tmp_path / name).write_text(text, encoding, newline="\r\n")
    return tmp_path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_metrics(tmp_path, encoding):
    (score,) = evaluate_matching([folder(tmp_path, encoding=encoding)], Settings(), None, Progress())
    assert (score.values, score.queries) == (3, 6)
    assert (score.accuracy_at_1, score.recall_at_5, score.reciprocal_rank, score.false_matches) == (
        0.5,
        0.75,
        0.625,
        0.5,
    )


def test_several_folders_have_a_mean_and_a_limit_spreads(tmp_path):
    *_, mean = evaluate_matching(2 * [folder(tmp_path)], Settings(), 2, Progress())
    assert (mean.folder, mean.queries, mean.accuracy_at_1, mean.false_matches) == ("(all)", 4, 1, None)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"values": None}, r"values.csv cannot be read"),
        ({"queries": "query,id\na,1\n"}, "the columns text and match_id"),
        ({"queries": "text,match_id\na,9\n"}, "'9' is no id"),
    ],
)
def test_a_faulty_folder_is_explained(tmp_path, files, message):
    with pytest.raises(Error, match=message):
        evaluate_matching([folder(tmp_path, **files)], Settings(), None, Progress())
