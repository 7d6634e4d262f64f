"""What is written to Cassandra and deleted there, and what readers see meanwhile."""

import io
import shutil

import pytest
from on_cassandra import copies, stored
from table_helpers import PORT, load, rows, stored_bytes, write

from factloom import Error
from factloom.errors import Unavailable
from factloom.stores.rows.view import RowView

pytestmark = pytest.mark.servers

ODA = '{ port(where: {code: {eq: "ODA"}}) { berths } }'
ALL = "{ port { berths } }"


@pytest.fixture
def ports(remote):
    remote.add_schema(PORT)
    load(remote, "a.csv", "code,berths", "ODA,1", "VIK,2", schema="port")
    return remote


def test_a_further_load_leaves_a_large_table_as_it_is(remote):
    remote.add_schema(PORT)
    load(remote, "large.csv", "code,berths", *(f"p{n},{n}" for n in range(1000)), schema="port")
    [large] = stored(remote, "segment", "row_partitions")
    for turn in range(3):
        load(remote, f"{turn}.csv", "code,berths", f"p{turn},{turn}", f"q{turn},1", schema="port")
    assert stored(remote, "segment").count(large) == 1000
    assert len(stored(remote, "segment")) == 1006
    assert len(rows(remote, "port")) == 1003


@pytest.mark.parametrize("what", ["source", "schema", "collection"])
def test_a_removal_purges_its_own_rows_and_no_others(ports, open_remote, what):
    others = [open_remote(collection=f"{ports.collection}_2024"), open_remote(home="with another record")]
    for other in others:
        load(other, "b.csv", "name", "Kept")
    assert rows(ports, "port")
    match what:
        case "source":
            ports.remove(ports.sources()[0].name)
        case "schema":
            ports.remove_schema("port")
        case "collection":
            ports.remove_collection(ports.collection)
    assert {*stored(ports, "schema_name"), *stored(ports, "schema_name", "row_partitions")} == {"b"}
    assert b"VIK" not in stored_bytes(ports)
    assert rows(open_remote(collection=others[0].collection), "b") == [("Kept",)]
    assert rows(open_remote(home="with another record"), "b") == [("Kept",)]


def test_another_server_drops_its_copy_of_removed_rows(open_remote, postgres):
    first, second = (open_remote(home=home, **postgres("shared")) for home in ("first", "second"))
    load(first, "a.csv", "name", "Secret")
    assert rows(second, "a") == [("Secret",)]
    assert copies(second)
    first.remove_schema("a")
    assert "no tables" in str(second.graphql("{ a { name } }"))
    assert not copies(second)


@pytest.mark.parametrize("query", [ODA, ALL])
def test_a_reader_starts_again_if_its_rows_are_replaced_before_it_fetches_them(ports, open_remote, monkeypatch, query):
    def replaced_first(view, *arguments):
        monkeypatch.undo()
        load(ports, "a.csv", "code,berths", "ODA,9", schema="port")
        return view.table(*arguments)

    reader = open_remote()
    assert reader.graphql(ODA) == {"data": {"port": [{"berths": 1}]}}
    monkeypatch.setattr(RowView, "table", replaced_first)
    assert reader.graphql(query) == {"data": {"port": [{"berths": 9}]}}


def test_no_rows_are_added_on_a_cluster_that_lacks_the_others(ports, open_remote, keyspace):
    ports.backup(archive := io.BytesIO())
    keyspace.run("DELETE FROM row_partitions WHERE collection = ?", [f"default/{ports.collection}"])
    kb = open_remote()
    assert "missing from" in kb.add(write(kb, "b.csv", "name", "Tern")).failed[0].reason
    kb.restore(archive, replace=True)
    assert rows(open_remote(), "port") == [("ODA", 1), ("VIK", 2)]


@pytest.mark.parametrize("query", [ODA, ALL])
def test_rows_that_cassandra_has_lost_are_an_error_and_no_empty_table(ports, open_remote, keyspace, query):
    [key] = stored(ports, "collection, schema_name, index_name, segment, part", "row_partitions")
    keyspace.run("DELETE FROM rows WHERE collection=? AND schema_name=? AND index_name=? AND segment=? AND part=?", key)
    answer = open_remote().graphql(query)
    assert answer["data"] is None
    assert "restore a backup" in answer["errors"][0]["message"]


def test_the_copies_can_be_deleted_at_any_time(ports):
    for turn in range(2):
        shutil.rmtree(ports.home / "cached_rows")
        assert len(rows(ports, "port")) == 2 + turn
        shutil.rmtree(ports.home / "cached_rows", ignore_errors=True)
        load(ports, f"{turn}.csv", "code,berths", f"N{turn},1", schema="port")


@pytest.mark.parametrize(("before", "after"), [(None, ""), ("", None), ("", "/other")])
def test_another_rows_url_is_refused_until_the_rows_are_moved(open_remote, cassandra_url, before, after):
    def opened(keyspace):
        return open_remote(rows_url=None if keyspace is None else cassandra_url + keyspace)

    load(opened(before), "a.csv", "name", "Tern")
    with pytest.raises(Error, match=r"factloom backup.*factloom restore"):
        opened(after).graphql("{ a { name } }")
    opened(before).backup(archive := io.BytesIO())
    opened(after).restore(archive, replace=True)
    assert rows(opened(after), "a") == [("Tern",)]


@pytest.mark.parametrize(
    "url", ["cassandra://me:hunter2@db/x", "cassandra://db/a-b", "cassandra://db:99999", "db:9042"]
)
def test_a_wrong_url_is_refused_and_not_repeated(open_remote, url):
    with pytest.raises(Error, match="cassandra://") as caught:
        open_remote(rows_url=url)
    assert "hunter2" not in str(caught.value)
    assert not isinstance(caught.value, Unavailable)
