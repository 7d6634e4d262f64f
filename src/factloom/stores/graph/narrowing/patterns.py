"""Reads terms, paths and triple patterns."""

from collections.abc import Iterator
from itertools import count

from factloom.namespaces import RDF
from factloom.stores.graph.narrowing.outline import Either, Inverse, Path, Pattern, Repeat, Steps, is_variable
from factloom.stores.graph.narrowing.tokens import Tokens, Unreadable

_VERBS = ("variable", "iri", "A", "^", "!", "(")


class PatternReader:
    def __init__(self, tokens: Tokens) -> None:
        self.constants: dict[str, None] = {}
        self._tokens = tokens
        # No query can spell these.
        self._unnamed = (f"? {number}" for number in count())

    def triples(self) -> list[Pattern]:
        """Those of one subject."""
        found: list[Pattern] = []
        self._properties(self._node(found), found)
        return found

    def term(self) -> str:
        tokens = self._tokens
        text = tokens.expect("variable", "iri", "string", "number", "TRUE", "FALSE").text
        if tokens.key == "language":
            text += tokens.take().text
        elif tokens.accept("^^"):
            text += "^^" + tokens.expect("iri").text
        return self.noted(text)

    def noted(self, term: str) -> str:
        if not is_variable(term):
            self.constants[term] = None
        return term

    def _node(self, found: list[Pattern]) -> str:
        if self._tokens.accept("["):
            self._properties(node := next(self._unnamed), found)
            self._tokens.expect("]")
            return node
        if self._tokens.accept("("):
            items = []
            while not self._tokens.accept(")"):
                items.append(self._node(found))
            rest = self._rdf("nil")
            for item in reversed(items):
                node = next(self._unnamed)
                found += [Pattern(node, self._rdf("first"), item), Pattern(node, self._rdf("rest"), rest)]
                rest = node
            return rest
        return self.term()

    def _properties(self, subject: str, found: list[Pattern]) -> None:
        while self._tokens.key in _VERBS:
            path = self._path()
            if self._tokens.next.text.startswith("+"):  # The sign of a number, or of the path.
                raise Unreadable
            while True:
                found += list(self._spelt_out(subject, path, self._node(found)))
                if not self._tokens.accept(","):
                    break
            if self._tokens.key != ";":
                return
            while self._tokens.accept(";"):
                pass

    def _spelt_out(self, subject: str, path: Path, object: str) -> Iterator[Pattern]:
        """As separate patterns, the steps can be fetched in the best order."""
        if isinstance(path, Inverse):
            yield from self._spelt_out(object, path.path, subject)
        elif isinstance(path, Steps):
            nodes = [subject, *(next(self._unnamed) for _ in path.paths[1:]), object]
            for start, step, end in zip(nodes, path.paths, nodes[1:], strict=False):
                yield from self._spelt_out(start, step, end)
        else:
            yield Pattern(subject, path, object)

    def _path(self) -> Path:
        if self._tokens.key == "variable":
            return self.term()
        choices: list[Path] = []
        while not choices or self._tokens.accept("|"):
            steps = [self._step()]
            while self._tokens.accept("/"):
                steps.append(self._step())
            choices.append(Steps(steps) if steps[1:] else steps[0])
        return Either(choices) if choices[1:] else choices[0]

    def _step(self) -> Path:
        if self._tokens.accept("^"):
            return Inverse(self._step())
        path = self._primary()
        return Repeat(path, self._tokens.take().text) if self._tokens.key in ("*", "+", "?") else path

    def _primary(self) -> Path:
        tokens = self._tokens
        if tokens.accept("!"):
            start = tokens.next.start
            tokens.accept("^")
            self._primary()
            return Either([None, Inverse(None)]) if "^" in tokens.query[start : tokens.next.start] else None
        if tokens.accept("("):
            path = self._path()
            tokens.expect(")")
            return path
        return self._rdf("type") if tokens.accept("A") else self.noted(tokens.expect("iri").text)

    def _rdf(self, name: str) -> str:
        return self.noted(f"<{RDF}{name}>")
