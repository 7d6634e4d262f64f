"""Word documents, as they read with every tracked change accepted."""

import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from lzma import LZMAError
from zipfile import BadZipFile, ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from factloom.documents.document import ENCRYPTED, Document, joined, paragraph, raised, table
from factloom.errors import Error

_MAX_UNPACKED_MB = 200
# Real XML packs to a tenth or a fiftieth, and takes many times its size in memory.
_MOST_PACKING, _SMALL_PART = 200, 2**22
_LONGEST_LINEAGE = 20
_LONGEST_REPEATED_CELL = 1000
_MAIN_PART = re.compile(r"word/document\d*\.xml")
# Deleted and moved-away text, ruby readings, and the second copy of a text box that Word keeps for old versions.
_UNREAD = ("{*}del", "{*}moveFrom", "{*}rt", "{*}Fallback")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CONTENTS = re.compile(r"toc \d|toc heading|table of figures")
_DAMAGE = (BadZipFile, zlib.error, LZMAError, EOFError, OSError, ValueError, NotImplementedError, etree.XMLSyntaxError)

Styles = dict[str, Element]


def read_docx(data: bytes) -> Document:
    try:
        with ZipFile(BytesIO(data)) as archive:
            main = next(filter(_MAIN_PART.fullmatch, archive.namelist()), None)
            if main is None:
                raise Error("It is a ZIP archive, not a Word document. Unpack it, or save it as DOCX or PDF.")
            parts = [_part(archive, name) for name in (main, "word/footnotes.xml", "word/endnotes.xml")]
            styles = {_attribute(s, "styleId"): s for s in _part(archive, "word/styles.xml").iterfind("{*}style")}
    except _DAMAGE as error:
        raise Error(f"It is a damaged Word document ({error}). Open it in Word and save it again.") from error
    return Document(joined(block for part in parts for block in _blocks(part, styles)))


def _part(archive: ZipFile, name: str) -> Element:
    if name not in archive.namelist():
        return etree.Element("absent")
    entry = archive.getinfo(name)
    if entry.flag_bits & 1:
        raise Error(ENCRYPTED)
    if entry.file_size > min(_MAX_UNPACKED_MB * 2**20, max(_SMALL_PART, _MOST_PACKING * entry.compress_size)):
        size = entry.file_size // 2**20
        raise Error(f"Its text unpacks to {size:,} MB, as a zip bomb does. If it is real, split it.")
    with archive.open(entry) as stream:
        root = etree.parse(stream, etree.XMLParser(resolve_entities=False, remove_comments=True)).getroot()
    struck = [line for line in root.iter("{*}tr") if line.find("{*}trPr/{*}del") is not None]
    hidden = [run for run in root.iter("{*}r") if _is_on(run.find("{*}rPr/{*}vanish"))]
    for run in root.iter("{*}r"):
        if _attribute(run.find("{*}rPr/{*}vertAlign")) == "superscript":
            for words in run.iterfind("{*}t"):
                words.text = raised(words.text or "")
    for element in struck + hidden:
        element.clear()
    etree.strip_elements(root, *_UNREAD)
    return root


def _attribute(element: Element | None, name: str = "val") -> str:
    """An attribute's value, whatever its namespace, which differs between the strict and the usual format."""
    if element is None:
        return ""
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _attribute(switch) not in ("0", "false", "off")


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost descendants with these names, through content controls and other wrappers."""
    for child in element:
        if _name(child) in names:
            yield child
        else:
            yield from _within(child, *names)


def _blocks(element: Element, styles: Styles) -> Iterator[str]:
    for child in _within(element, "p", "tbl"):
        if _name(child) == "p":
            yield from _paragraph(child, styles)
        elif any(len(list(_within(line, "tc"))) > 1 for line in _within(child, "tr")):
            yield table(_rows(child))
        else:
            yield from _blocks(child, styles)


def _paragraph(element: Element, styles: Styles) -> Iterator[str]:
    mark = _mark(element, styles)
    if mark is not None:
        words = _words(element)
        yield from (paragraph(line, mark) for line in ([words] if mark else re.split(r"\n(?! *+[a-z])", words)))
    for box in _within(element, "txbxContent"):
        yield from _blocks(box, styles)


def _words(element: Element) -> str:
    leaves = _within(element, "t", "pPr", "rPr", "txbxContent", *_CHARACTERS)
    return "".join((leaf.text or "") if _name(leaf) == "t" else _CHARACTERS.get(_name(leaf), "") for leaf in leaves)


def _mark(element: Element, styles: Styles) -> str | None:
    """How the paragraph starts in Markdown, or None for a line of the table of contents."""
    lineage = [element]
    style = styles.get(_attribute(element.find("{*}pPr/{*}pStyle")))
    while style is not None and len(lineage) < _LONGEST_LINEAGE:
        lineage.append(style)
        style = styles.get(_attribute(style.find("{*}basedOn")))
    # Word keeps these names in English, whatever language it shows them in.
    names = [_attribute(style.find("{*}name")).lower() for style in lineage[1:]]
    if any(map(_CONTENTS.fullmatch, names)):
        return None
    level = _inherited(lineage, "{*}pPr/{*}outlineLvl")
    if level != "9" and (level or any(name == "title" or name.startswith("heading ") for name in names)):
        return "# "
    return "" if _inherited(lineage, "{*}pPr/{*}numPr/{*}numId") in ("", "0") else "- "


def _inherited(lineage: list[Element], path: str) -> str:
    return next(filter(None, (_attribute(element.find(path)) for element in lineage)), "")


def _rows(element: Element) -> Iterator[list[str]]:
    """A cell that spans rows is repeated in each, so that every row can be read alone."""
    above: list[str] = []
    for line in _within(element, "tr"):
        cells: list[str] = []
        for cell in _within(line, "tc"):
            merge = cell.find("{*}tcPr/{*}vMerge")
            if merge is not None and _attribute(merge) != "restart" and len(cells) < len(above):
                cells.append(above[len(cells)] if len(above[len(cells)]) <= _LONGEST_REPEATED_CELL else "")
            else:
                cells.append(" ".join(map(_words, cell.iter("{*}p"))))
            span = _attribute(cell.find("{*}tcPr/{*}gridSpan"))[:2]
            cells += [""] * (int(span) - 1 if span.isdecimal() else 0)
        yield cells
        above = cells
