"""What is particular to Qdrant. The tests of search are its contract."""

import socket

import pytest

import factloom
from factloom.search.qdrant import Qdrant

pytestmark = pytest.mark.servers
PLACES = {"name": "places", "fields": [{"name": "street"}, {"name": "city"}], "fuzzy_indexes": [["street", "city"]]}


@pytest.fixture
def stocked(open_kb, qdrant, tmp_path):
    def stocked(home="kb", **settings):
        kb = open_kb(home=home, ontology=False, **qdrant(home) | settings)
        kb.add_schema(PLACES)
        for name, row in (("a", "Harbour Road,Oda"), ("b", "Mill Lane,Vik")):
            (tmp_path / f"{name}.csv").write_text(f"street,city\n{row}\n")
            kb.add(tmp_path / f"{name}.csv", schema="places")
        kb.refresh()
        return kb

    return stocked


def points(kb):
    store = Qdrant(kb._record, kb.settings)
    with store._connected() as client:
        found = [point for name in store._names(store._prefix) for point in client.scroll(name)[0]]
    return {point.payload["text"]: point for point in found if "text" in point.payload}


def test_points_carry_their_values_under_stable_ids(stocked):
    kb = stocked()
    before = points(kb)
    assert before["Oda Harbour Road"].payload["index_name"] == "city,street"
    assert before["Oda Harbour Road"].payload["index_value"] == ["Oda", "Harbour Road"]
    Qdrant(kb._record, kb.settings).delete()
    kb.refresh()
    assert points(kb) == before
    assert {index.unembedded for index in kb.status().indexes} == {0}


def test_scores_are_those_of_the_embedded_store(stocked):
    [ours], [theirs] = (kb.find("harbor street", limit=1) for kb in (stocked("one", qdrant_url=None), stocked("two")))
    assert (theirs.text, theirs.score) == (ours.text, pytest.approx(ours.score, abs=0.01))


def test_a_removal_purges_its_own_points_and_no_others(stocked, tmp_path):
    kb, namesake, longer = (
        stocked(collection="sales"),
        stocked("other", collection="sales"),
        stocked(collection="sales_2"),
    )
    kb.remove(tmp_path / "a.csv")
    assert list(points(kb)) == ["Vik Mill Lane"]
    kb.remove_collection("sales")
    assert [len(points(each)) for each in (kb, namesake, longer)] == [0, 2, 2]


def test_while_it_is_down_spelling_serves_and_a_purge_is_finished_later(stocked, open_kb, tmp_path, caplog):
    kb = stocked()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cut_off = open_kb(ontology=False, qdrant_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert cut_off.find("mil lane vik")[0].text == "Vik Mill Lane"
        assert "by spelling alone" in caplog.text
        with pytest.raises(factloom.Error, match=r"Qdrant.*factloom index"):
            cut_off.remove(tmp_path / "a.csv")
    kb.refresh()
    assert list(points(kb)) == ["Vik Mill Lane"]
