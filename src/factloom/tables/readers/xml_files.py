"""XML: finds the element that repeats, and streams each as a record. Nothing outside the file is read."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from xml.parsers import expat

from factloom.errors import Error
from factloom.tables.matching import listed
from factloom.tables.raw import RawTable
from factloom.tables.readers.job import Job
from factloom.tables.readers.records import KeyPath, Record, record_table
from factloom.tables.readers.text import open_text

_DEEPEST = 100
_MOST_PATHS = 20_000
_NAMED_CELLS = ("field", "column", "col", "cell", "property", "attribute")


@dataclass(slots=True)
class _Element:
    path: KeyPath
    line: int
    attributes: dict[str, str]
    texts: list[str] = field(default_factory=list)
    """Its own, and those of its children."""
    has_text: bool = False
    children: dict[str, list[object]] = field(default_factory=dict)


@dataclass
class _Outline:
    sizes: Counter[KeyPath] = field(default_factory=Counter)
    """How many elements and attributes there are at each path."""
    repeated: set[KeyPath] = field(default_factory=set)
    structured: set[KeyPath] = field(default_factory=set)

    def add(self, element: _Element, parent: _Element) -> None:
        self.sizes[element.path] += 1 + len(element.attributes)
        if element.children or (element.attributes and not element.has_text):
            self.structured.add(element.path)
        if element.path[-1] in parent.children:
            self.repeated.add(element.path)
        else:
            parent.children[element.path[-1]] = []

    def heaviest(self, paths: Sequence[KeyPath]) -> KeyPath:
        """The one with the most at it and below it."""
        weights = Counter[KeyPath]()
        for path, size in self.sizes.items():
            weights.update({path[:length]: size for length in range(1, len(path) + 1)})
        return max(paths, key=weights.__getitem__)


def read_xml(job: Job, encoding: str) -> RawTable:
    outline = _Outline()
    for _ in _parse(job, encoding, outline.add):
        if len(outline.sizes) > _MOST_PATHS:
            raise Error(f"It has over {_MOST_PATHS:,} kinds of element, so it is not a table.")
    given = job.options.record_path
    path = _given_path(given, outline) if given else _record_path(outline)
    table = record_table(job, _records(job, encoding, path, outline.repeated))
    # The siblings of the records, and of each element that they are in.
    left_out = [
        "/".join(other)
        for other in outline.sizes
        if len(other) <= len(path) and other[:-1] == path[: len(other) - 1] and other != path[: len(other)]
    ]
    if left_out and not given:
        table.note(f"The rows are {'/'.join(path)!r}. Left out: {listed(left_out)}. For others, give record_path.")
    return table


def _given_path(given: str, outline: _Outline) -> KeyPath:
    for steps in (given.split("/"), re.split("[/.]", given)):
        end = tuple(step.rpartition(":")[2] for step in steps if step not in ("", "."))
        if found := [path for path in outline.sizes if path[-len(end) :] == end]:
            return outline.heaviest(found)
    known = ["/".join(path) for path in sorted(outline.structured, key=len)]
    raise Error(f"It has no element at {given!r}. Give a record_path such as: {listed(known)}.")


def _record_path(outline: _Outline) -> KeyPath:
    """The repeated element that holds the most, or else the one record within its wrappers."""
    root = min(outline.sizes, key=len)
    if lists := sorted(outline.repeated & outline.structured):
        return outline.heaviest(lists)
    while len(inner := [path for path in outline.sizes if path[:-1] == root]) == 1:
        if inner[0] not in outline.structured | outline.repeated:
            break
        root = inner[0]
    return root


def _records(job: Job, encoding: str, path: KeyPath, repeated: set[KeyPath]) -> Iterator[Record]:
    ready: list[Record] = []

    def close(element: _Element, parent: _Element) -> None:
        if element.path == path:
            value = _value(element, repeated)
            if not isinstance(value, dict):
                value = {"": value} if value else {}
            ready.append(Record(element.line, {name or path[-1]: cell for name, cell in value.items()}))
        elif element.path[: len(path)] == path:
            parent.children.setdefault(element.path[-1], []).append(_value(element, repeated))
            parent.texts += element.texts

    for _ in _parse(job, encoding, close):
        yield from ready
        ready.clear()


def _value(element: _Element, repeated: set[KeyPath]) -> object:
    text = "".join(element.texts) if element.has_text else ""
    if not element.attributes and not element.children:
        return text
    children = {
        name: values if (*element.path, name) in repeated else values[0] for name, values in element.children.items()
    }
    attributes = {f"@{name}" if name in children else name: value for name, value in element.attributes.items()}
    return ({"": text} if text else {}) | attributes | children


def _parse(job: Job, encoding: str, close: Callable[[_Element, _Element], None]) -> Iterator[None]:
    """Calls `close` with each element and its parent, and pauses after each block of the file."""
    parser, stack = expat.ParserCreate(), [_Element((), 0, {})]

    def start(tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if attributes:
            name = attributes.pop("name", name) if name in _NAMED_CELLS and len(stack) > 2 else name
            attributes = {key: value for key, value in attributes.items() if not key.startswith(("xmlns", "xsi:"))}
        if len(stack) > _DEEPEST:
            raise Error(f"Line {parser.CurrentLineNumber}: it is nested over {_DEEPEST} deep, so it is not a table.")
        stack.append(_Element((*stack[-1].path, name), parser.CurrentLineNumber, attributes))

    def characters(text: str) -> None:
        element = stack[-1]
        element.has_text |= not text.isspace()
        # The white space between a million records would add up.
        if element.has_text or (element.texts and not element.texts[-1].isspace()):
            element.texts.append(text)

    def outside(*_: object) -> int:
        raise Error(f"Line {parser.CurrentLineNumber} uses an entity from another file. Write its text out.")

    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, characters
    parser.EndElementHandler = lambda _: close(stack.pop(), stack[-1])
    parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = outside
    with open_text(job.path, encoding) as file:
        try:
            while text := file.read(1 << 16):
                parser.Parse(text, False)
                yield
            parser.Parse("", True)
        except expat.ExpatError as error:
            reason = expat.ErrorString(error.code)
            raise Error(f"Line {error.lineno} is not well-formed XML: {reason}. Correct the file.") from error
    yield
