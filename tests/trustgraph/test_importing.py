"""Bulk import, which nothing acknowledges."""

import json
from dataclasses import replace

from helpers import NS
from serving import serving

import factloom


def test_many_frames_are_one_load_and_are_seen_straight_after_the_close(site):
    site.put("schema", ship=site.ship)
    ships = [{"id": str(n), "name": f"Ferry {n}", "tons": ""} for n in range(20_000)]
    site.load(*(ships[start : start + 40] for start in range(0, len(ships), 40)))
    assert site.ask("rows", query="{ ship_aggregate { count } }")["data"] == {"ship_aggregate": {"count": 20_000}}
    assert len(site.jobs()) == 1


def test_imports_with_one_id_add_up_and_a_key_is_held_by_the_latest_row(site):
    site.put("schema", ship=site.ship, sighting={"fields": [{"name": "name"}]})
    tern, puffin = {"id": "1", "name": "Tern"}, {"id": "2", "name": "Puffin"}
    for rows in ([tern], puffin, [tern], [tern, puffin]):
        site.load(rows)
    assert site.rows("name") == [("Tern",), ("Puffin",)]
    for row in (tern | {"name": "Renamed"}, tern):
        site.load([row])
        assert sorted(site.rows("id name")) == [("1", row["name"]), ("2", "Puffin")]
    for _ in range(2):
        site.load([{"name": "Tern"}], schema="sighting")
    assert site.rows("name", "sighting") == [("Tern",), ("Tern",)]


def test_what_is_refused_can_be_seen(site):
    site.put("schema", ship=site.ship)
    rows = [{"id": "1", "name": "Tern", "tons": "9"}, {"id": "2", "name": "Auk", "tons": "banana"}]
    site.send("rows", "{", {"schema_name": "ship", "values": rows}, {"schema_name": "shop", "values": rows})
    assert site.rows("name") == [("Tern",)]
    loaded, misnamed, malformed = site.jobs()
    [refused] = site.open().refused(loaded["report"]["added"][0])
    assert (refused.line, refused.cells) == (2, ("2", "Auk", "banana"))
    assert "Did you mean 'ship'?" in misnamed["error"]["message"]
    assert [failure["source"] for failure in malformed["report"]["failed"]] == ["frame 1"]


def test_triples_keep_their_types_and_blank_nodes_and_are_matched_by_text(site):
    def iri(name):
        return {"t": "i", "i": name}

    tons = {"t": "l", "v": "9", "dt": "http://www.w3.org/2001/XMLSchema#integer"}
    name = {"t": "l", "v": 'The "Auk" }', "ln": "en"}
    triples = [(iri(NS + "auk"), "hull", iri("n1b1")), (iri("n1b1"), "tons", tons), (iri(NS + "auk"), "name", name)]
    for _ in range(2):
        site.send("triples", {"triples": [{"s": s, "p": iri(NS + p), "o": o} for s, p, o in triples]})
    [hull] = site.ask("triples", p=iri(NS + "hull"))["response"]
    [weighed] = site.ask("triples", o={"t": "l", "v": "9"})["response"]
    assert (hull["o"]["t"], weighed["s"], weighed["o"]) == ("b", hull["o"], tons)
    assert [triple["o"] for triple in site.ask("triples", o=name["v"])["response"]] == [name]


def test_frames_are_stored_when_the_server_is_stopped_during_an_import(site):
    with serving(site.folder / "home") as server:
        own = replace(site, server=server, token=server.token)
        own.put("schema", ship=site.ship)
        with own.socket(f"flow/default/import/rows?token={server.token}") as socket:
            socket.send(json.dumps({"schema_name": "ship", "values": {"id": "1", "name": "Tern"}}))
            assert socket.ping().wait(10)
            server.process.terminate()
            server.process.wait(30)
    with factloom.open(server.home) as kb:
        assert kb.row_counts() == {"ship": 1}
