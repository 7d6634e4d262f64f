"""The process that runs SPARQL. Oxigraph cannot be interrupted, so a query over its limits ends the process."""

import faulthandler
import os
import pickle
import re
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pyoxigraph import Literal, NamedNode, QueryBoolean, QuerySolutions, Store

from factloom.errors import Error, Replaced
from factloom.stores.graph.formats import written
from factloom.values.literals import Value, python_value

if TYPE_CHECKING:
    from factloom.stores.graph.sorted_quads import SortedQuads

_UPDATE = re.compile(r"\b(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|COPY|MOVE|ADD)\s", re.IGNORECASE)
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\U(000[0-9A-Fa-f]{5})")
# Unforeseeable, so that no query can declare a prefix that exists only once it is misspelt.
_TYPO = os.urandom(6).hex()
_DAMAGE = re.compile("Corruption|(IO error: )?No such file")
_PARTS = ("subject", "predicate", "object")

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


def answer(request: Request) -> Answer:
    try:
        _check(request.query, request.prefixes)
    except SyntaxError as error:
        raise Error(_syntax_advice(request.query, request.prefixes, error)) from None
    options = {"prefixes": request.prefixes, **_dataset(request)}
    result = _store_for(request, options).query(request.query, **options)
    if request.media_types is not None:
        return written(result, request.media_types, request.rows)
    if isinstance(result, QueryBoolean):
        return ["answer"], [(bool(result),)], False
    columns = [v.value for v in result.variables] if isinstance(result, QuerySolutions) else [*_PARTS]
    found: Iterator[Any] = result
    rows = [tuple(map(_plain, row)) for row in islice(found, request.rows)]
    return columns, rows, next(result, None) is not None


def _store_for(request: Request, options: dict[str, Any]) -> Store:
    if isinstance(request.snapshot, Path):
        return _store(request.snapshot)
    from factloom.stores.graph.narrowing.narrower import narrowed

    def run(store: Store, query: str) -> Any:
        _check(query, request.prefixes)
        return store.query(query, **options)

    graphs = request.default_graphs if "default_graph" in options else None
    return narrowed(request.snapshot.open(), request.query, run, graphs, request.rows)


def _dataset(request: Request) -> dict[str, Any]:
    graphs = {"default_graph": request.default_graphs, "named_graphs": request.named_graphs}
    try:
        return {role: list(map(NamedNode, iris)) for role, iris in graphs.items()} if any(graphs.values()) else {}
    except ValueError as error:
        raise Error(f"A graph must be named by an absolute IRI: {error}.") from None


def _check(query: str, prefixes: dict[str, str]) -> None:
    """Refuse what is not a read-only query on this graph, by the word of Oxigraph's own parser.

    Oxigraph follows SERVICE, and shows no syntax tree. So the query is first parsed with that word misspelt
    wherever it occurs: in a name, an IRI, a string or a comment that is harmless, and as a keyword it is an error.
    """
    Store().query(_misspelt(query), prefixes=prefixes | {_misspelt(name): iri for name, iri in prefixes.items()})


def _misspelt(query: str) -> str:
    def letter(escape: re.Match[str]) -> str:
        character = chr(int(escape[1] or escape[2], 16))
        return character if character in "serviceSERVICE" else escape[0]

    return re.sub("(?i)serv(?=ice)", lambda start: start[0] + _TYPO, _ESCAPE.sub(letter, query))


def _syntax_advice(query: str, prefixes: dict[str, str], error: SyntaxError) -> str:
    if re.search(rf"(?i)(?<![\w?$:/#])serv{_TYPO}ice\s*(silent\b|[<?$]|[\w-]*:)", _misspelt(query)):
        return "SERVICE is refused: a query can read only this collection. Add the other data with `factloom add`."
    code = re.sub(r'"[^"\n]*"|<[^<>\s]*>|#.*', " ", query)
    if _UPDATE.search(code) and not re.search(r"(?i)\b(SELECT|ASK|CONSTRUCT|DESCRIBE)\b", code):
        return "SPARQL is read-only here. Change the graph with `factloom add`, `remove` or `review`."
    declared = {*prefixes, *re.findall(r"(?i)\bPREFIX\s+([\w.-]*):", code)}
    if unknown := [name for name in re.findall(r"(?<![\w:.-])([A-Za-z][\w-]*|):", code) if name not in declared]:
        known = " ".join(f"{name}:" for name in sorted(prefixes))
        return f'The prefix "{unknown[0]}:" is not declared. Declare it with PREFIX, or use one of: {known}'
    where = str(error).partition(": ")[0].replace("error at ", "").replace(":", ", column ")
    return f"This is not a valid SPARQL query: parsing stopped at line {where}."


def _plain(term: object) -> object:
    if isinstance(term, NamedNode):
        return term.value
    if isinstance(term, Literal):
        return python_value(Value(term.value, term.datatype.value))
    return None if term is None else str(term)


@lru_cache(maxsize=1)
def _store(snapshot: Path) -> Store:
    return Store.read_only(str(snapshot))


def serve(megabytes: int) -> None:
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20 if hard < 0 else min(megabytes << 20, hard), hard))
    # It ends, with EOFError, when the caller closes the pipe.
    while True:
        request = Request(*pickle.load(sys.stdin.buffer))
        reply: Answer | Exception
        try:
            if not isinstance(request.snapshot, Path):
                request.snapshot.open()  # The time that it takes to connect is not the query's.
            # This watchdog needs no interpreter lock, and still fires if the caller has been killed.
            faulthandler.dump_traceback_later(request.seconds, exit=True)
            reply = answer(request)
        except Error as error:
            reply = error
        except (OSError, RuntimeError) as error:
            _store.cache_clear()
            reply = Replaced(f"The graph's index cannot be read: {error}.") if _DAMAGE.match(str(error)) else error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
