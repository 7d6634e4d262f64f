"""The process that runs SPARQL. Oxigraph cannot be interrupted, so a query over its limits ends the process."""

import faulthandler
import pickle
import re
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pyoxigraph import Literal, NamedNode, QueryBoolean, QuerySolutions, Store

from factloom.errors import Error, Replaced
from factloom.stores.graph.folders import open_graph
from factloom.stores.graph.formats import written
from factloom.stores.graph.guard import names_graph, refuse_service, syntax_advice
from factloom.values.datatypes import STRING
from factloom.values.literals import Value, python_value

if TYPE_CHECKING:
    from factloom.stores.graph.sorted_quads import SortedQuads

_DAMAGE = re.compile("Corruption|(IO error: )?No such file")
_PARTS = ("subject", "predicate", "object")
# One with provenance, and one without.
_store = lru_cache(maxsize=2)(open_graph)

# The fields of a QueryResult or of a WrittenResult.
Answer = tuple[list[str], list[Any], bool] | tuple[str, str, bool]


class OnServer(Protocol):
    def open(self) -> "SortedQuads": ...


Snapshot = Path | OnServer


class Request(NamedTuple):
    snapshot: Snapshot
    seconds: float
    query: str
    prefixes: dict[str, str]
    rows: int
    media_types: Sequence[str] | None = None
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()


class NamesGraph(NamedTuple):
    """Asks whether a query reads a named graph. Even parsing is done here, as it can overflow the stack."""

    seconds: float
    query: str
    prefixes: dict[str, str]


def answer(request: Request) -> Answer:
    options = {"prefixes": request.prefixes, **_dataset(request)}

    def run(store: Store, query: str) -> Any:
        refuse_service(query, request.prefixes)
        return store.query(query, **options)

    try:
        result = run(_store_for(request, run), request.query)
    except SyntaxError as error:
        raise Error(syntax_advice(request.query, request.prefixes, error)) from None
    except UnicodeEncodeError as error:
        raise Error(f"The query is not valid Unicode, at character {error.start + 1}. Save it as UTF-8.") from None
    if request.media_types is not None:
        return written(result, request.media_types, request.rows)
    if isinstance(result, QueryBoolean):
        return ["answer"], [(bool(result),)], False
    columns = [v.value for v in result.variables] if isinstance(result, QuerySolutions) else [*_PARTS]
    rows = [tuple(map(_plain, row)) for row in islice(result, request.rows)]
    return columns, rows, next(result, None) is not None


def _store_for(request: Request, run: Callable[[Store, str], Any]) -> Store:
    if isinstance(request.snapshot, Path):
        return _store(request.snapshot)
    from factloom.stores.graph.narrowing.narrower import narrowed

    run(Store(), request.query)  # Nothing is fetched for a query that is not valid.
    graphs = request.default_graphs if _dataset(request) else None
    return narrowed(request.snapshot.open(), request.query, run, graphs, request.rows)


def _dataset(request: Request) -> dict[str, Any]:
    graphs = {"default_graph": request.default_graphs, "named_graphs": request.named_graphs}
    try:
        return {role: list(map(NamedNode, iris)) for role, iris in graphs.items()} if any(graphs.values()) else {}
    except ValueError as error:
        raise Error(f"A graph must be named by an absolute IRI: {error}.") from None


def _plain(term: object) -> object:
    if isinstance(term, NamedNode):
        return term.value
    if not isinstance(term, Literal):
        return None if term is None else str(term)
    datatype = term.datatype.value
    return term.value if datatype == STRING else _value(term.value, datatype)


@lru_cache(maxsize=4096)
def _value(text: str, datatype: str) -> object:
    return python_value(Value(text, datatype))


def serve(megabytes: int) -> None:
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20 if hard < 0 else min(megabytes << 20, hard), hard))
    # It ends, with EOFError, when the caller closes the pipe.
    while True:
        request: Request | NamesGraph = pickle.load(sys.stdin.buffer)
        reply: Answer | bool | Exception
        try:
            if isinstance(request, Request) and not isinstance(request.snapshot, Path):
                request.snapshot.open()  # The time that it takes to connect is not the query's.
            # This watchdog needs no interpreter lock, and still fires if the caller has been killed.
            faulthandler.dump_traceback_later(request.seconds, exit=True)
            reply = answer(request) if isinstance(request, Request) else names_graph(request.query, request.prefixes)
        except Error as error:
            reply = error
        except (OSError, RuntimeError) as error:
            _store.cache_clear()
            reply = Replaced(f"The graph's index cannot be read: {error}.") if _DAMAGE.match(str(error)) else error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()
