"""A tree's pages in memory, and queries on them."""

from pyoxigraph import QueryBoolean

from factloom.stores.graph.narrowing.narrower import narrowed


class MemoryPages:
    def __init__(self):
        self.stored, self.seen = [[]], set()

    def read(self, numbers):
        self.seen.update(numbers)
        return [self.stored[number] for number in numbers]

    def write(self, lines):
        self.stored.append(lines)
        return len(self.stored) - 1


PREFIXES = {"": "urn:x:", "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#"}


def fetched(quads, query, most_rows=100_000):
    return narrowed(quads, query, lambda store, text: store.query(text, prefixes=PREFIXES), None, most_rows)


def rows(store, query):
    result = store.query(query, prefixes=PREFIXES)
    return [bool(result)] if isinstance(result, QueryBoolean) else sorted(tuple(map(str, row)) for row in result)
