"""A query gives the same on what is fetched for it as on the whole graph, and little is fetched."""

import random

import pytest
from paged import MemoryPages, fetched, rows
from pyoxigraph import RdfFormat, Store, parse

from factloom.stores.graph import sorted_quads, tree
from factloom.stores.graph.narrowing.reading import read_outline
from factloom.stores.graph.sorted_quads import SortedQuads

NODES, LITERALS = [f":n{n}" for n in range(7)], ["1", "01", "1.0", '"a"', '"a"@en', "'a b'"]
PREDICATES, GRAPHS, VARIABLES = [":p", ":q", ":r"], [":n0", ":g", ":h"], ["?a", "?b", "?c", "?d"]


def both(trig):
    quads, whole = list(parse("PREFIX : <urn:x:> " + trig, RdfFormat.TRIG)), Store()
    whole.extend(quads)
    return whole, SortedQuads.build(MemoryPages(), quads)


class Writer(random.Random):
    """Writes graphs and queries at random, from so few terms that they often match."""

    def data(self):
        def triples(count):
            nodes = [*NODES, "_:x", "_:y"]
            parts = nodes, PREDICATES, nodes * 2 + LITERALS
            return " ".join(" ".join(map(self.choice, parts)) + " ." for _ in range(count))

        return f"{triples(24)} :n0 {{ {triples(8)} }} :g {{ {triples(8)} }}"

    def one(self, *forms, depth=0):
        """In a form, a capital letter after % stands for a part of that kind."""
        head, *rest = self.choice(forms).split("%")
        return head + "".join(self.part(piece[0], depth + 1) + piece[1:] for piece in rest)

    def part(self, kind, depth):
        simple, nested = FORMS[kind]
        return self.one(*simple, *(nested if depth < 5 else ()), depth=depth)


FORMS = {
    "V": (VARIABLES, []),
    "C": ([*NODES, ":absent", *LITERALS], []),
    "N": ([*VARIABLES * 5, *NODES, "[]"], []),
    "O": (["%N"] * 6 + ["%C"], ["[ %P %N ]"]),
    "P": (PREDICATES * 2, ["^(%P)", "%P/%P", "(%P|%P)", "(%P)*", "(%P)+", "(%P)?", "!:p", "!(:q|^:r)"]),
    "T": (["%N :p %O .", "%N :q %O .", "%N %P %O .", "%N %V %O .", "%N :r %O, %O ; %P %O ."], []),
    "E": (
        [
            "%V = %C",
            "%C = %V",
            "%V IN (%C, %C)",
            "sameTerm(%V, %C)",
            "%V != %C",
            "!BOUND(%V)",
            "%V<2",
            "%V NOT IN (%C)",
        ],
        ["(%E) && %E", "%E || %E", "!(%E)", "EXISTS %G", "NOT EXISTS %G"],
    ),
    "U": (
        ["%T"] * 8 + ["VALUES %V { %C %C }", "VALUES (?a ?b) { (%C UNDEF) (%C %C) }", "FILTER(%E)"],
        [
            *("OPTIONAL %G", "OPTIONAL %G", "MINUS %G", "FILTER NOT EXISTS %G", "FILTER EXISTS %G", "%G UNION %G"),
            *("%G", "GRAPH %V %G", "GRAPH ?g %G", *(f"GRAPH {graph} %G" for graph in GRAPHS)),
            *("BIND(%C AS %V)", "BIND(%E AS %V)", "BIND(%V AS %V)", "{ %S }", "{ %S }"),
        ],
    ),
    "G": (["{ %U }", "{ %T %U }", "{ %U %U }"], ["{ %T %U %U }", "{ %U %U %T }"]),
    "S": (
        [
            *("SELECT * %G", "SELECT DISTINCT ?a ?b %G", "SELECT ?c (%E AS ?e) %G", "SELECT ?a %G VALUES %V { %C %C }"),
            *("SELECT ?a (COUNT(*) AS ?n) %G GROUP BY ?a", "SELECT (COUNT(?b) AS ?n) %G"),
            "SELECT ?a %G GROUP BY (?b AS ?a) HAVING (COUNT(*) > 1)",
            "SELECT ?a { %G FILTER(isIRI(?a)) } ORDER BY ?a LIMIT 2 OFFSET 1",
        ],
        [],
    ),
}
QUERIES = [
    *["SELECT * %G"] * 6,
    *("%S", "%S", "ASK %G", "DESCRIBE ?a :n1 %G", "CONSTRUCT { ?a :s ?b } %G"),
    *("SELECT * FROM :g FROM :n0 %G", "SELECT * FROM :g FROM NAMED :n0 %G"),
]


@pytest.mark.parametrize("seed", range(10))
def test_random_queries_give_what_they_do_on_the_whole_graph(seed, monkeypatch):
    monkeypatch.setattr(tree, "PAGE_BYTES", 200)
    monkeypatch.setattr(sorted_quads, "_SORTED_BYTES", 500)
    writer, narrower = Writer(seed), 0
    whole, quads = both(writer.data())
    for _ in range(200):
        query = writer.one(*QUERIES)
        try:
            expected = rows(whole, query)
        except SyntaxError:  # Such as a BIND of a variable that is in use.
            continue
        read_outline(query)
        part = fetched(quads, query)
        assert rows(part, query) == expected, query
        narrower += expected not in ([], [False]) and len(part) < len(whole) / 2
    assert narrower > 5


@pytest.fixture(scope="module")
def chain():
    statements = " ".join(f':n{n} a :C ; :next :n{n + 1} ; :name "{n}" ; :group :g{n // 10} .' for n in range(5000))
    return both(f"{statements} :n7 :list (:n1 :n2) . :named {{ {statements} }}")


@pytest.mark.parametrize(
    ("query", "most"),
    [
        ("SELECT ?v { :n7 :name ?v }", 1),
        ('SELECT * { ?s a :C ; :next/:name ?v ; :name "7" }', 4),
        ("SELECT * { ?s :name ?v VALUES ?s { :n1 :n2 } }", 2),
        ("SELECT * { ?s :name ?v } VALUES ?s { :n1 :n2 }", 2),
        ("SELECT * { BIND(:n1 AS ?s) ?s :name ?v }", 1),
        ("SELECT * { ?s :name ?v FILTER(?v IN ('1', '2') && STRLEN(?v)<2&&1>0) }", 2),
        ("SELECT * { ?s :group :g3 OPTIONAL { ?s :name ?v } MINUS { ?s :next :n32 } FILTER EXISTS { ?s a :C } }", 31),
        ("SELECT * { ?s :group :g3 { ?s :name ?v } UNION { ?v :next ?s } }", 30),
        ("SELECT * { ?s :group :g3 { SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY ?s } }", 40),
        ("SELECT * { :n4990 :next* ?s }", 11),
        ("SELECT * { ?s :next+/:group :g0 }", 20),
        ("SELECT * { ?s :list (?a ?b) }", 5),
        ("SELECT * { GRAPH ?g { :n7 ?p ?o } }", 4),
        ("SELECT * FROM :named { :n7 :name ?v }", 1),
        ("SELECT * { GRAPH ?g {} }", 1),
        ("DESCRIBE :n7", 9),
        ("ASK { ?s ?p ?o }", 1000),
    ],
)
def test_only_what_a_query_can_touch_is_fetched(chain, query, most):
    whole, quads = chain
    part = fetched(quads, query)
    assert rows(part, query) == rows(whole, query) != []
    assert len(part) <= most


@pytest.mark.parametrize(
    ("query", "count", "most"),
    [
        ("SELECT * { ?s ?p ?o } LIMIT 10", 10, 1000),
        ("SELECT * { ?s a :C ; :name ?v } LIMIT 10", 10, 3000),
        ("CONSTRUCT WHERE { ?s ?p ?o } LIMIT 10", 10, 1000),
        ("SELECT (COUNT(*) AS ?n) { SELECT ?v { ?s :name ?v } LIMIT 10 }", 1, 1000),
        ("SELECT * { ?s :name ?v FILTER(STRSTARTS(?v, '999')) } LIMIT 10", 1, 5000),
        ("SELECT DISTINCT ?g { ?s :group ?g } OFFSET 400 LIMIT 90", 90, 5000),
    ],
)
def test_a_limit_ends_the_search_once_it_is_met(chain, query, count, most):
    part = fetched(chain[1], query)
    assert (len(rows(part, query)), len(part) <= most) == (count, True)


def test_a_sample_is_drawn_from_all_the_matches(chain):
    assert len(fetched(chain[1], "SELECT * { ?s :name ?v FILTER(RAND() < 0.5) } LIMIT 10")) == 5000


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { ?s :p ?o LATERAL { SELECT * { ?s :q ?v } ORDER BY ?v LIMIT 1 } }",
        "SELECT*{?s:p?o.?s:q$v}ORDERBY?o DESC(?v)LIMIT1",
        "SELECT * { ?s :p ?o FILTERNOTEXISTS{?s :q 2} }",
        "SELECT * { ?s :q +1 }",
        "SELECT * { ?s :q ?v FILTER((?v<2)&&?v>0) # }\n ?s :p ?o }",
        "SELECT * { ?s :q ?v FILTER(?v<'a>#') ?s :p ?o }",
        "SELECT * { ?s :q ?v FILTER(?v = 1.0 || ?v = '''x\n}''') }",
        "BASE <urn:x:y> PREFIX é.a: <urn:x:> SELECT * { é.a:a é.a:p ?o.}",
        r"SELECT * { :d\.e :q 'x\n\u007D' ; :p ?o }",
        "SELECT (COUNT(DISTINCT<urn:x:a>) AS ?n) { ?s :p ?o }",
    ],
)
def test_unusual_spellings_lose_nothing(query):
    whole, quads = both(r":a :p :b ; :q 1, 2 . :c :p :b ; :q 01, 'a' . :d\.e :q 'x\n}' ; :p :a .")
    assert rows(fetched(quads, query), query) == rows(whole, query) != []
