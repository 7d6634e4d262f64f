"""A graph is the same whether it is read into memory or kept in Oxigraph's files."""

import pytest
from helpers import TURTLE, queried, state

from factloom.namespaces import FACTLOOM
from factloom.stores.graph import folders

ODD = r""":a :tows [ :tows [ :crew 07, 1.50, 1e400, "x"^^xsd:integer,
    "a\n\"b\"\u0000\u2028𝔘"@nb, "2020-01-01Z"^^xsd:date ] ] ."""


def history(kb, path):
    """What SPARQL sees after each of some writes, which patch the graph, make it grow and make it shrink."""
    for text in (ODD, ODD + "".join(f":s{n} :tonnage {n} ." for n in range(50)), ":a :tows :b ."):
        path.write_text(TURTLE + text, encoding="utf-8")
        assert not kb.add(path).failed
        yield queried(kb)
        state(kb, "a.txt", f"Tern tonnage {len(text)}")
        yield queried(kb), kb.sparql("SELECT ?g { GRAPH ?g {} } ORDER BY ?g").rows


@pytest.mark.parametrize("most", [0, 100])
def test_where_it_is_kept_makes_no_difference(open_kb, tmp_path, monkeypatch, most):
    small, large = open_kb(home="small"), open_kb(home="large")
    expected = list(history(small, tmp_path / "data.ttl"))
    monkeypatch.setattr(folders, "MOST_IN_MEMORY", most)
    assert list(history(large, tmp_path / "data.ttl")) == expected
    assert [any(kb.home.rglob("*.sst")) for kb in (small, large)] == [False, True]


def test_a_small_graph_that_is_cut_short_is_built_again(kb, open_kb):
    expected = queried(kb)
    [file] = kb.home.rglob("*.nq")
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:3]))
    assert queried(open_kb(ontology=False)) == expected


@pytest.mark.parametrize(
    ("query", "rows", "names_graph"),
    [
        ("SELECT ?from { ?from :callsAt ?paragraph } # FROM <urn:graph>", 1, False),
        ("SELECT * { ?s :callsAt ?o FILTER(?o != 'GRAPH ?g {' && ?o != <http://graph.example/from>) }", 1, False),
        ("SELECT * { ?s prov:value ?quote }", 0, False),
        ("SELECT * { GRAPH ?g { ?s prov:value ?quote } }", 1, True),
        ("SELECT*{FILTER(0<1)graph#>\n?g{?s prov:value ?quote}}", 1, True),
        (r'SELECT * { GRAPH ?g { ?s prov:value ?quote FILTER(?quote != "\\u0061") } }', 1, True),
        (f"SELECT*from<{FACTLOOM}provenance>{{ ?s prov:value ?quote }}", 1, True),
    ],
)
def test_provenance_is_indexed_only_for_a_query_that_names_a_graph(kb, query, rows, names_graph):
    state(kb, "a.txt", "Tern callsAt Oda")
    assert len(kb.sparql(query).rows) == rows
    [file] = kb.home.rglob("*.nq")
    assert (b"prov#value" in file.read_bytes()) == names_graph
