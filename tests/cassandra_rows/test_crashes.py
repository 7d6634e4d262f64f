"""Kills, on a node of these tests' own, which also demands TLS and a password."""

import subprocess
import sys
import time
from contextlib import suppress

import pytest
from on_cassandra import stored
from servers.cassandra_server import Cassandra
from servers.launch import HOST
from table_helpers import PORT, load, rows, write

from factloom import Error, Progress
from factloom.errors import Unavailable

pytestmark = pytest.mark.servers

SIZE = 12_000
# It stops for good once the first of its partitions is on its way.
WRITER = """
import sys, time, factloom
class Stuck(factloom.Progress):
    done = 0
    def advanced(self, name, steps=1):
        self.done += steps
        if self.done > 60:
            print(flush=True)
            time.sleep(600)
factloom.open(sys.argv[1], sys.argv[2], progress=Stuck()).add(sys.argv[3], schema="port")
"""


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secured")
    keytool = ["keytool", "-keystore", folder / "keys.p12", "-storepass", "for-tests", "-alias", "node"]
    subprocess.run(
        [*keytool, "-genkeypair", "-keyalg", "EC", "-dname", "CN=node", "-ext", f"san=ip:{HOST}"], check=True
    )
    subprocess.run([*keytool, "-exportcert", "-rfc", "-file", folder / "ca.pem"], check=True)
    tls = {"enabled": True, "keystore": str(folder / "keys.p12"), "keystore_password": "for-tests"}
    with Cassandra(folder, authenticator="PasswordAuthenticator", client_encryption_options=tls) as node:
        yield node


@pytest.fixture
def cassandra_url(node, monkeypatch):
    secured = {"CA_FILE": str(node.folder / "ca.pem"), "USER": "cassandra", "PASSWORD": "cassandra"}
    for name, value in secured.items():
        monkeypatch.setenv(f"FACTLOOM_CASSANDRA_{name}", value)
    monkeypatch.setenv("FACTLOOM_ROWS_URL", node.url)
    return node.url


@pytest.fixture
def ports(remote):
    remote.add_schema(PORT)
    load(remote, "a.csv", "code,berths", "ODA,1", schema="port")
    return remote


def second_edition(kb):
    return write(kb, "a.csv", "code,berths", *(f"p{n},{n}" for n in range(SIZE)))


def assert_loads_once(kb, path, open_remote):
    assert rows(open_remote(), "port") == [("ODA", 1)]
    assert kb.add(path, schema="port").accepted == SIZE
    assert rows(open_remote(), "port") == [(f"p{n}", n) for n in range(SIZE)]
    assert len(stored(kb, "row_id")) == sum(stored(kb, "row_count", "row_partitions")) == SIZE
    assert kb.status().unlisted_rows == 0


def test_a_killed_writer_leaves_the_old_rows_and_its_own_are_purged(ports, open_remote):
    path = second_edition(ports)
    command = [sys.executable, "-c", WRITER, ports.home, ports.collection, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        try:
            assert writer.stdout.readline()
        finally:
            writer.kill()
    assert 1 < len(stored(ports, "row_id")) < SIZE
    assert ports.status().unlisted_rows == SIZE
    assert_loads_once(ports, path, open_remote)


def test_a_killed_node_loses_nothing_and_what_was_removed_meanwhile_is_purged(node, ports, open_remote):
    class Killing(Progress):
        done, notes = 0, ()

        def advanced(self, name, steps=1):
            self.done += steps
            if self.done > 60:
                node.kill()

        def note(self, text):
            self.notes += (text,)

    gone, path = open_remote(collection="gone", progress=(told := Killing())), second_edition(ports)
    load(open_remote(collection="gone"), "b.csv", "name", "Secret")
    with pytest.raises(Unavailable, match="Nothing stored is lost"):
        open_remote(progress=Killing()).add(path, schema="port")
    start = time.monotonic()
    with pytest.raises(Unavailable):
        open_remote().graphql("{ port { code } }")
    assert time.monotonic() - start < 20
    gone.remove_collection("gone")
    assert "still on Cassandra" in told.notes[-1]
    node.start()
    for _ in range(300):
        with suppress(Unavailable):
            assert stored(gone, "schema_name")
            break
        time.sleep(0.1)
    assert_loads_once(ports, path, open_remote)
    assert stored(gone, "schema_name") == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"CASSANDRA_PASSWORD": "hunter2"}, "refused.*password"),
        ({"CASSANDRA_CA_FILE": "", "CASSANDRA_TLS": "true"}, "refused.*CERTIFICATE_VERIFY_FAILED"),
        ({"CASSANDRA_CA_FILE": "missing.pem"}, "cannot be read"),
    ],
)
def test_wrong_credentials_are_explained(ports, open_remote, monkeypatch, settings, message):
    for name, value in settings.items():
        monkeypatch.setenv(f"FACTLOOM_{name}", value)
    with pytest.raises(Error, match=message) as caught:
        open_remote().rows("port")
    assert "hunter2" not in str(caught.value)
