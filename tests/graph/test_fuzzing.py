"""Queries with odd spellings and misplaced pieces. TEST_EXAMPLES=20000 asks for that many of each kind."""

import os
import socket
import threading
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from paged import PREFIXES, MemoryPages, fetched, rows
from pyoxigraph import RdfFormat, Store, parse

from factloom.stores.graph.guard import refuse_service, syntax_advice
from factloom.stores.graph.sorted_quads import SortedQuads

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=int(os.getenv("TEST_EXAMPLES", "200")))

DATA = """PREFIX : <urn:x:> :a :p :b ; :q 1, 2, true, 1.5, "a" ; a :C . :c :p :b, :a ; :q 01, 'a'@en, -1 .
    :b :p (:a 1) ; :q :c.d . :g { :a :p :c . :c :q 2 }"""
QUERIES = [
    "SELECT * WHERE { ?s :p ?o . ?o :p ?v ; :q 1 , 2 }",
    "SELECT DISTINCT ?s { ?s a :C OPTIONAL { ?s :q ?v FILTER ( ?v < 2 && ?v > 0 ) } } ORDER BY DESC ( ?s ) LIMIT 9",
    "SELECT * { ?s :q ?v FILTER ( ?v = 'a' @en || ?v IN ( 'a' , :c.d ) ) MINUS { ?s :p :a } }",
    "SELECT * { ?s :p + / ^ :p ? ?o FILTER NOT EXISTS { ?o ! ( :q | ^ :p ) * :c } }",
    "SELECT ?s ( COUNT ( * ) AS ?n ) { { ?s :q true } UNION { GRAPH ?g { ?s ?p [ :q 2 ] } } } GROUP BY ?s",
    "SELECT * FROM :g { VALUES ( ?s ?v ) { ( :a UNDEF ) } ?s :p ?o BIND ( :c AS ?w ) } VALUES ?o { :c }",
    "PREFIX x: <urn:x:> ASK { ?s x:p ( :a ?v ) . FILTER sameTerm ( ?s , <urn:x:b> ) }",
    "CONSTRUCT { ?s :r ?v } WHERE { ?s :q ?v { SELECT ?s { ?s :q -1 } } FILTER ( ?v = 'a' ) }",
]
CALLS = [
    "ASK { SERVICE <URL> { ?s ?p ?o } }",
    "PREFIX : <URL> PREFIX service: <URL> ASK { ?s ?p ?o OPTIONAL { ?s ?p true SERVICE SILENT :x { } } }",
    "PREFIX SERVICE: <URL> PREFIX : <URL> SELECT * { FILTER ( 1 < 2 ) . SERVICE :x { } ?s ?p 'service' }",
    "ASK { VALUES ?service { <URL> } FILTER EXISTS { SERVICE ?service { } } }",
]
GAPS = [" "] * 4 + [""] * 5 + ["\n", "#}>'\n", "#\r", "\t"]
PIECES = sorted({word for query in QUERIES for word in query.split()} | {"'", '"""', "\\", "#", ">", "$s", "[]", "+1"})


@st.composite
def mangled(draw, queries):
    chance = draw(st.randoms(use_true_random=True))
    words = chance.choice(queries).split()
    for _ in range(chance.choice([0, 1, 1, 2])):
        place = chance.randrange(len(words))
        word = words[place]
        escaped = f"\\u{ord(word[0]):04x}{word[1:]}"
        other = chance.choice(PIECES)
        words[place : place + 1] = chance.choice([[], [other], [other, word], [word.swapcase()], [escaped]])
    return "".join(word + chance.choice(GAPS) for word in words)


@pytest.fixture(scope="module")
def graphs():
    quads, whole = list(parse(DATA, RdfFormat.TRIG)), Store()
    whole.extend(quads)
    return whole, SortedQuads.build(MemoryPages(), quads)


@seeded
@given(st.lists(mangled(QUERIES), min_size=10, max_size=10))
def test_what_is_fetched_for_a_valid_query_gives_its_rows(graphs, queries):
    whole, quads = graphs
    for query in queries:
        try:
            expected = rows(whole, query)
        except SyntaxError as error:
            assert syntax_advice(query, PREFIXES, error)
        except RuntimeError as error:
            assert "custom function" in str(error)
        else:
            assert rows(fetched(quads, query), query) == expected, query


@pytest.fixture(scope="module")
def endpoint():
    """Its URL, and a list that grows with each connection, which it closes at once."""
    callers = []

    def hang_up():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as caller:
                    callers.append(caller)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=hang_up, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/", callers


def run(store, query, guarded):
    with suppress(SyntaxError, OSError, RuntimeError):
        if guarded:
            refuse_service(query, PREFIXES)
        rows(store, query)


@seeded
@given(st.lists(mangled(CALLS), min_size=10, max_size=10))
def test_no_spelling_of_service_gets_past_the_guard(graphs, endpoint, queries):
    url, callers = endpoint
    callers.clear()
    for query in queries:
        run(graphs[0], query.replace("URL", url).replace("url", url), guarded=True)
    assert callers == []


@pytest.mark.parametrize("query", CALLS[:3])
def test_without_the_guard_the_endpoint_would_be_called(graphs, endpoint, query):
    url, callers = endpoint
    callers.clear()
    run(graphs[0], query.replace("URL", url), guarded=False)
    assert callers
