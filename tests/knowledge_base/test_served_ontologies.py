import pytest
from helpers import SHIPS, run, said, state
from serving import serving

from factloom.ontology.files.reading import FileContent, read_ontology

STRICTER = SHIPS.read_text().replace("rdfs:range :Company", "rdfs:range :Port")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served") / "kb", search_embeddings=False) as server:
        yield server


def test_ontologies_change_through_a_server(server, tmp_path):
    (tmp_path / "next.ttl").write_text(STRICTER)
    with server.open() as kb:
        kb.add_ontology(SHIPS)
        state(kb, "a", "Tern:Ferry operatedBy Norline:Company", "Tern:Ferry length 90", "Gull:Ferry length 80")
        assert len(kb.ontology_terms("ships").classes) == 4
        assert kb.diff_ontology("ships@1", read_ontology(SHIPS)) == []
        assert kb.merge_ontologies(["ships", tmp_path / "next.ttl"]).conflicts[0].kind == "range"
        assert said(kb.preview_ontology(tmp_path / "next.ttl").retracted) == ["Tern | operated by | Norline"]
        assert kb.add_ontology(FileContent("more.ttl", kb.suggest_ontology().turtle.encode())).version == 2
        assert len(kb.facts()) == 3
        (tmp_path / "ports.csv").write_text("name,depth\nOda,9\n")
        assert kb.draft_ontology([tmp_path / "ports.csv"]).items[0].message == "new class Port"
    remote = {"env": {"FACTLOOM_URL": server.link}}
    assert "Retracted (2):" in run(tmp_path, "ontology", "rollback", "ships", **remote).stdout
    assert "Retracted (1):" in run(tmp_path, "ontology", "add", "next.ttl", **remote).stdout
    assert "operated by: Ship → Port" in run(tmp_path, "ontology", "show", **remote).stdout


@pytest.mark.parametrize(
    ("method", "body"),
    [
        ("add_ontology", {"path": str(SHIPS)}),
        ("preview_ontology", {"path": str(SHIPS)}),
        ("draft_ontology", {"paths": [str(SHIPS)]}),
        ("ontology_terms", {"name": str(SHIPS)}),
        ("export_ontology", {"name": str(SHIPS)}),
        ("diff_ontology", {"old": str(SHIPS), "new": str(SHIPS)}),
        ("merge_ontologies", {"ontologies": [str(SHIPS), str(SHIPS)]}),
    ],
)
def test_a_server_reads_no_path_that_it_is_given(server, method, body):
    with server.client() as client:
        reply = client.post(f"/v1/{method}", json=body)
    assert reply.status_code == (422 if {"path", "paths"} & body.keys() else 404)
