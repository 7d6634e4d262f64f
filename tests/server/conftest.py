import pytest
from helpers import SHIPS, state
from serving import serving


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Its default collection is only read. A test that writes takes another collection, or another workspace."""
    home = tmp_path_factory.mktemp("served") / "kb"
    home.mkdir()
    (home / "factloom.toml").write_text("search_embeddings = false\nmax_request_mb = 1\nmax_upload_mb = 3\n")
    with serving(home) as server:
        with server.open() as kb:
            kb.add_ontology(SHIPS)
            state(kb, "a.txt", "Tern:Ferry callsAt Oda:Port", "Tern:Ferry tonnage 950")
            (home.parent / "ports.csv").write_text("name,depth\nOda,9\nVik,7\n")
            kb.add(home.parent / "ports.csv")
        yield server
    assert "Traceback" not in server.log.read_text()
    assert server.token not in server.log.read_text()


@pytest.fixture
def client(server):
    with server.client() as client:
        yield client
