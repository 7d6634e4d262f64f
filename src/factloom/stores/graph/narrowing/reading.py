"""Reads a query's outline. Oxigraph shows no syntax tree, and rdflib takes longer to parse than we do to answer."""

import re
from collections.abc import Iterator
from itertools import groupby

from factloom.stores.graph.narrowing.outline import Dependent, Group, InGraph, Outline, Select, Union, Values
from factloom.stores.graph.narrowing.patterns import PatternReader
from factloom.stores.graph.narrowing.tokens import Token, Tokens, Unreadable

# Comparisons, spelt in kinds of token, that hold only if a variable is one of some terms. Numbers and dates are
# not among them: 1 = 1.0.
_TERM = "(iri|string( language)?)"
_DEMAND = re.compile(
    rf"variable = {_TERM}|{_TERM} = variable|variable IN \( {_TERM}( , {_TERM})* \)|SAMETERM \( variable , {_TERM} \)"
)


def read_outline(query: str) -> Outline:
    return _Reader(query).outline()


class _Reader:
    def __init__(self, query: str) -> None:
        self._tokens = Tokens(query)
        self._patterns = PatternReader(self._tokens)
        self._graphs: list[str] | None = None
        self._negations = 0
        """How many parts have been read in which a further quad, or a second run, can take a solution away."""

    def outline(self) -> Outline:
        tokens = self._tokens
        while tokens.accept("PREFIX", "BASE", "iri"):
            pass
        prologue, form = tokens.query[: tokens.next.start], tokens.key
        described: list[str] | None = []
        if form == "SELECT":
            select = self._select()
        else:
            tokens.expect("ASK", "CONSTRUCT", "DESCRIBE")
            if form == "CONSTRUCT" and tokens.key == "{":
                self._group()
            terms = []
            while tokens.key in ("variable", "iri"):
                terms.append(self._patterns.term())
            described = None if tokens.accept("*") else terms
            select = self._body(Select(), "SELECT * ", is_plain=form != "DESCRIBE")
        if tokens.key != "end":
            raise Unreadable
        return Outline(form, select, prologue, self._graphs, described, list(self._patterns.constants))

    def _select(self) -> Select:
        tokens, select, shown = self._tokens, Select(), set()
        start = tokens.take().start
        tokens.accept("DISTINCT", "REDUCED")
        is_plain = True
        while tokens.key in ("variable", "("):
            if tokens.key == "(":
                self._expression(select.tests)
                is_plain = False
            else:
                shown.add(tokens.take().text)
        select.shown = None if tokens.accept("*") else shown
        return self._body(select, tokens.query[start : tokens.next.start], is_plain)

    def _body(self, select: Select, head: str, is_plain: bool) -> Select:
        tokens, negations = self._tokens, self._negations
        start = tokens.next.start
        while tokens.accept("FROM"):
            self._graphs = self._graphs or []
            is_named = tokens.accept("NAMED")
            graph = self._patterns.term()
            if not is_named:
                self._graphs.append(graph)
        if tokens.accept("WHERE") or tokens.key == "{":
            select.where = self._group()
        while tokens.key not in ("}", "end"):
            is_plain &= self._modifier(select)
        if is_plain and negations == self._negations:
            select.probe = head + tokens.query[start : tokens.next.start]
        self._negations += select.sliced or not is_plain
        return select

    def _modifier(self, select: Select) -> bool:
        """Read a piece of what follows WHERE. Returns whether it leaves the solutions alone, but for their number."""
        tokens, key = self._tokens, self._tokens.key
        if tokens.accept("LIMIT", "OFFSET"):
            number = int(tokens.expect("number").text)
            select.sliced = True
            if key == "LIMIT":
                select.limit = number
        elif tokens.accept("VALUES"):
            select.demands.append(self._values())
        elif key == "(":
            found = self._expression(select.tests)
            if select.shown and len(found) >= 3 and found[-3].text.upper() == "AS":
                select.shown.discard(found[-2].text)
        elif key == "{":
            select.tests.append(self._group())
        elif re.search("LIMIT|OFFSET|VALUES|FROM", key) or tokens.next.text.upper().startswith("FROM"):
            # Oxigraph needs no space after a keyword, so this may be LIMIT1 or FROM:graph.
            raise Unreadable
        else:
            tokens.take()
        return key in ("LIMIT", "OFFSET", "VALUES")

    def _group(self) -> Group | Select:
        tokens = self._tokens
        tokens.expect("{")
        group = self._select() if tokens.key == "SELECT" else Group()
        while isinstance(group, Group) and tokens.key != "}":
            self._part(group)
            tokens.accept(".")
        tokens.expect("}")
        return group

    def _part(self, group: Group) -> None:
        tokens = self._tokens
        if tokens.key == "{":
            branches = [self._group()]
            while tokens.accept("UNION"):
                branches.append(self._group())
            group.parts.append(Union(branches))
        elif tokens.accept("OPTIONAL", "MINUS"):
            self._negations += 1
            group.parts.append(Dependent(self._group()))
        elif tokens.accept("GRAPH"):
            group.parts.append(InGraph(self._patterns.term(), self._group()))
        elif tokens.accept("VALUES"):
            group.parts.append(self._values())
        elif tokens.accept("BIND"):
            tests: list[Group | Select] = []
            found = self._expression(tests)
            group.parts += map(Dependent, tests)
            if _shape(found) == "( iri AS variable )":
                group.parts.append(Values({found[3].text: [self._patterns.noted(found[1].text)]}))
        elif tokens.accept("FILTER"):
            found = []
            while tokens.key not in ("(", "{"):
                found.append(tokens.take())
            group.demands += self._demands(found + self._expression(group.tests))
        else:
            group.parts += self._patterns.triples()

    def _values(self) -> Values:
        tokens, names, terms = self._tokens, [], []
        while not tokens.accept("{"):
            if not tokens.accept("(", ")"):
                names.append(tokens.expect("variable").text)
        while not tokens.accept("}"):
            if not tokens.accept("(", ")"):
                terms.append("" if tokens.accept("UNDEF") else self._patterns.term())
        columns = {name: terms[place :: len(names)] for place, name in enumerate(names)}
        return Values({name: column for name, column in columns.items() if all(column)})

    def _expression(self, tests: list[Group | Select]) -> list[Token]:
        """The tokens up to the closing bracket. Each group among them belongs to an EXISTS."""
        tokens, found, depth = self._tokens, [], 0
        while True:
            if tokens.key == "{":
                self._negations += 1
                found.append(tokens.next)
                tests.append(self._group())
                if depth and tokens.next.text.startswith("<"):
                    raise Unreadable
            else:
                self._negations += tokens.key in ("RAND", "UUID", "STRUUID", "NOW")
                depth += (tokens.key == "(") - (tokens.key == ")")
                found.append(tokens.take(in_expression=depth > 0))
            if not depth:
                return found

    def _demands(self, expression: list[Token]) -> Iterator[Values]:
        for found in _conjuncts(expression):
            if _DEMAND.fullmatch(_shape(found)):
                terms: list[str] = []
                for token in found:
                    if token.kind in ("iri", "string", "language"):
                        terms.append((terms.pop() if token.kind == "language" else "") + token.text)
                name = next(token.text for token in found if token.kind == "variable")
                yield Values({name: list(map(self._patterns.noted, terms))})


def _conjuncts(expression: list[Token]) -> Iterator[list[Token]]:
    """The conditions that must all be true for an expression to be."""
    depth, outermost = 0, []
    for token in expression:
        depth += (token.text == "(") - (token.text == ")")
        outermost.append(token.text if not depth else "")
    if "||" in outermost:
        return
    if "&&" in outermost:
        for _, part in groupby(zip(expression, outermost, strict=True), lambda pair: pair[1] == "&&"):
            tokens = [token for token, outer in part if outer != "&&"]
            yield from _conjuncts(tokens) if tokens else ()
    elif expression[0].text == "(" and not any(outermost[:-1]):
        yield from _conjuncts(expression[1:-1]) if expression[2:] else ()
    else:
        yield expression


def _shape(tokens: list[Token]) -> str:
    return " ".join(token.text.upper() if token.kind in ("word", "sign") else token.kind for token in tokens)
