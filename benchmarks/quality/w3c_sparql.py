"""Runs the W3C's SPARQL 1.1 query tests: python -m benchmarks.quality.w3c_sparql FOLDER [GRAPH_URL]

FOLDER is sparql/sparql11 of https://github.com/w3c/rdf-tests, or some of its subfolders. Each test goes through a
knowledge base's public methods. A test that fails is listed with its reason, and the exit code is 1 if it has none.
"""

import argparse
import sys
from collections import Counter
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pyoxigraph as ox
from rdflib import RDF, Graph, Namespace

import factloom

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
QT = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-query#")
ROWS, TRIPLES = "application/sparql-results+json", "application/n-triples"
KINDS = (MF.QueryEvaluationTest, MF.PositiveSyntaxTest11, MF.NegativeSyntaxTest11)

_NO_STEPS = "In Oxigraph a path of no steps matches only a term that is in the graph, even if the query names the term."
_LANGUAGE = "In Oxigraph GROUP_CONCAT keeps a language tag that all its values share."
EXCEPTIONS = {
    **{f"property-path/zero_or_{n}_set_{end}": _NO_STEPS for n in ("one", "more") for end in ("start", "end")},
    **dict.fromkeys(("aggregates/agg-groupconcat-04", "aggregates/agg-groupconcat-06"), _LANGUAGE),
    "aggregates/agg-empty-group-count-graph": "Oxigraph runs a subquery in GRAPH ?g once, not once for each graph.",
    "syntax-query/test_4": "It is parsed, but cannot be run: it calls a function that does not exist.",
}


def path_of(iri):
    return Path(url2pathname(urlsplit(iri).path))


def read(iri):
    return ox.parse(path=path_of(iri), base_iri=str(iri))


def canonical(result):
    """Rows or triples as a graph, so that blank nodes can be matched. Numbers are compared by value."""
    if isinstance(result, ox.QueryBoolean):
        return bool(result)
    if isinstance(result, ox.QuerySolutions):
        names, quads = ["", *(variable.value for variable in result.variables)], []
        for row in result:
            node, cells = ox.BlankNode(), zip(names, [ox.Literal(""), *row], strict=True)
            quads += [ox.Quad(node, ox.NamedNode(f"urn:{name}"), term) for name, term in cells if term is not None]
    else:
        quads = list(result)
    store = ox.Store()
    store.extend(quads)
    dataset = ox.Dataset(store)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def rows_in(triples, variables):
    """A few tests describe their rows in RDF."""
    store = ox.Store()
    store.extend(triples)
    cells = (f'OPTIONAL {{ ?row :binding [ :variable "{name.value}" ; :value {name} ] }}' for name in variables)
    query = f"SELECT {' '.join(map(str, variables))} {{ [] :solution ?row {' '.join(cells)} }}"
    return store.query(query, prefixes={"": "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"})


def answer(kb, query, default=(), named=()):
    """A file's named graph is called after its source, so those names are swapped in the data, query and result."""
    names = {str(iri): f"urn:factloom:source/{n}.nt" for n, iri in enumerate(dict.fromkeys((*default, *named)))}
    for iri, name in names.items():
        if data := ox.serialize(read(iri), format=ox.RdfFormat.N_TRIPLES).replace(iri.encode(), name.encode()):
            report = kb.add(BytesIO(data), name=name.rpartition("/")[2])
            assert not report.failed, report
    text = f"BASE <{query}> {path_of(query).read_text('utf-8')}"
    for iri in map(str, named):
        text = text.replace(f"<{path_of(iri).name}>", f"<{names[iri]}>")
    graphs = [[names[str(iri)] for iri in iris] if named and "FROM" not in text else [] for iris in (default, named)]
    result = kb.sparql_text(text, (ROWS, TRIPLES), *graphs)
    written = result.text
    for iri, name in names.items():
        written = written.replace(name, iri)
    if result.media_type == ROWS:
        return ox.parse_query_results(written, ox.QueryResultsFormat.JSON)
    return ox.parse(written, ox.RdfFormat.N_TRIPLES)


def problem(kb, manifest, test):
    kind, action = manifest.value(test, RDF.type), manifest.value(test, MF.action)
    try:
        if kind != MF.QueryEvaluationTest:
            answer(kb, action)
            return "it is accepted" if kind == MF.NegativeSyntaxTest11 else None
        data = [list(manifest.objects(action, role)) for role in (QT.data, QT.graphData)]
        found = answer(kb, manifest.value(action, QT.query), *data)
    except factloom.Error as error:
        return None if kind == MF.NegativeSyntaxTest11 else str(error)
    expected = manifest.value(test, MF.result)
    wanted = read(expected) if expected.endswith(".ttl") else ox.parse_query_results(path=path_of(expected))
    if expected.endswith(".ttl") and isinstance(found, ox.QuerySolutions):
        wanted = rows_in(wanted, found.variables)
    return None if canonical(found) == canonical(wanted) else "the result differs"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("graph_url", nargs="?")
    options, counts = parser.parse_args(), Counter()
    with TemporaryDirectory() as home, factloom.open(home, graph_url=options.graph_url, search_embeddings=False) as kb:
        for path in sorted(options.folder.resolve().glob("*/manifest.ttl")):
            manifest = Graph().parse(path)
            for test in manifest.items(next(manifest.objects(None, MF.entries))):
                if manifest.value(test, RDF.type) not in KINDS:
                    continue
                name, found = f"{path.parent.name}/{test.fragment}", problem(kb, manifest, test)
                counts["passed" if not found else "exceptions" if name in EXCEPTIONS else "failed"] += 1
                if found:
                    print(f"{name}: {EXCEPTIONS.get(name) or f'FAILED: {found}'}")
                for collection in kb.collections():
                    kb.remove_collection(collection)
    print(", ".join(f"{counts[outcome]} {outcome}" for outcome in ("passed", "exceptions", "failed")))
    sys.exit(counts["failed"] > 0 or not counts)


if __name__ == "__main__":
    main()
