"""Web pages: the content, without scripts, menus and the like."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from factloom.documents.document import Document, code, joined, paragraph, raised, table
from factloom.documents.text import read_text
from factloom.errors import Error

_CHARSET = re.compile(rb"<(?:meta|\?xml)[^<>]*?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
# As browsers do, read these labels as the larger encodings that their pages really use.
_MEANT = {"iso-8859-1": "cp1252", "latin1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "utf-16": "utf-8"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr", "ul"),
}
_UNREAD_TAGS = {
    *("audio", "button", "canvas", "del", "dialog", "iframe", "nav", "noscript", "object", "rp", "rt", "script"),
    *("select", "style", "svg", "template", "textarea", "title", "video", "annotation"),
}
_UNREAD_ROLES = {"dialog", "doc-noteref", "doc-toc", "menu", "menubar", "navigation", "search"}
_UNREAD_NAMES = {
    *("breadcrumb", "breadcrumbs", "cookie-banner", "headerlink", "nav", "navbar", "navbox", "navigation", "noprint"),
    *("ambox", "hatnote", "mw-cite-backlink", "mw-editsection", "skip-link", "sr-only", "toc", "visually-hidden"),
}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CITATION = re.compile(r"\[[^\[\]]*\]")
_DEEPEST = 200
_WIDEST_SPAN = 50
_MOST_GROWTH = 50


def read_html(data: bytes) -> Document:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(read_text(data, _charset(data)).text.encode(errors="replace"), parser)
    if root is None:
        return Document("")
    if any(sum(1 for _ in leaf.iterancestors()) > _DEEPEST for leaf in root.iter() if not len(leaf)):
        raise Error(f"Its elements are nested more than {_DEEPEST} deep. Close its open tags, or save it as text.")
    title = root.findtext("head/title") or ""
    for element in [element for element in root.iterdescendants() if _is_unread(element)]:
        element.clear(keep_tail=True)
    mains = [main for main in root.iter() if (main.tag == "main" or main.get("role") == "main") and _words(main)]
    blocks = [block for block in _blocks(mains[0] if len(mains) == 1 else root, "") if block]
    if blocks and not any(block.startswith("# ") for block in blocks):
        blocks.insert(0, paragraph(title, "# "))
    return Document(joined(blocks))


def _charset(data: bytes) -> str:
    declared = _CHARSET.search(data[:4096])
    label = declared[1].decode().lower() if declared else "utf-8"
    return _MEANT.get(label, label)


def _is_unread(element: Element) -> bool:
    if element.tag in ("header", "footer", "aside") or element.get("role") in ("banner", "contentinfo"):
        in_content = next(element.iterancestors("article", "main", "section"), None) is not None
        if not in_content and element.find(".//h1") is None:
            return True
    if element.tag == "sup" and (_CITATION.fullmatch(_words(element)) or element.find(".//a[@href]") is not None):
        return True
    names = f"{element.get('class', '')} {element.get('id', '')}".lower().split()
    return element.tag not in ("body", "main") and (
        element.tag in _UNREAD_TAGS
        or element.get("role") in _UNREAD_ROLES
        or element.get("hidden") is not None
        or bool(_HIDDEN.search(element.get("style", "")))
        or not _UNREAD_NAMES.isdisjoint(names)
    )


def _words(element: Element) -> str:
    return str(etree.tostring(element, method="text", encoding="unicode", with_tail=False)).strip()


def _blocks(element: Element, mark: str) -> Iterator[str]:
    if element.tag == "pre":
        yield code("".join("\n" if isinstance(part, Element) else part for part in _contents(element)))
    elif element.tag == "table" and _holds_data(element):
        yield from (paragraph(_cell(caption)) for caption in element.iterchildren("caption"))
        yield table(_rows(element))
    elif element.tag in _HEADINGS:
        yield paragraph(_cell(element, " "), "# ")
    else:
        mark = "- " if element.tag in ("li", "dd") else mark
        words: list[str] = []
        for part in _contents(element):
            if isinstance(part, str):
                words.append(part)
            elif part.tag == "br" and (part.tail or "").lstrip()[:1].islower():
                words.append(" ")
            else:
                yield paragraph("".join(words), mark)
                yield from _blocks(part, mark)
                words = []
        yield paragraph("".join(words), mark)


def _contents(element: Element) -> Iterator[str | Element]:
    """An element's text, with the blocks and line breaks that interrupt it."""
    yield element.text or ""
    for child in element:
        if child.tag in _BLOCKS or child.tag == "br":
            yield child
        elif child.tag == "sup":
            yield from (raised(part) if isinstance(part, str) else part for part in _contents(child))
        else:
            yield from _contents(child)
        yield child.tail or ""


def _holds_data(element: Element) -> bool:
    """False for a table that is only there for layout, as in old pages and e-mails."""
    return (
        element.get("role") != "presentation"
        and next(element.iterdescendants("table", "pre", "h1", "h2", "h3"), None) is None
        and any(len(line) > 1 for line in element.iter("tr"))
        and all(len(_words(cell)) < 1000 for cell in element.iter("td"))
    )


def _rows(element: Element) -> Iterator[list[str]]:
    """A cell that spans rows is repeated in each, so that every row can be read alone."""
    hanging: dict[int, tuple[str, int]] = {}
    room = _MOST_GROWTH * len(etree.tostring(element))
    for number, line in enumerate(element.iter("tr")):
        hanging = {column: (words, until) for column, (words, until) in hanging.items() if number < until}
        cells = {column: words for column, (words, _) in hanging.items()}
        column = 0
        for cell in line.iterchildren("td", "th"):
            while column in cells:
                column += 1
            cells[column] = _cell(cell)
            if (height := _span(cell, "rowspan")) > 1:
                hanging[column] = cells[column], number + height
            column += min(_span(cell, "colspan"), _WIDEST_SPAN)
        row = [cells.get(column, "") for column in range(max(cells, default=-1) + 1)]
        room -= len(" | ".join(row))
        if room < 0:
            raise Error(f"Merged cells make a table's text over {_MOST_GROWTH} times its size. Split those cells.")
        yield row


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()[:4]
    return max(int(value), 1) if value.isdecimal() else 1


def _cell(element: Element, separator: str = "; ") -> str:
    lines = [""]
    for part in _contents(element):
        if isinstance(part, str):
            lines[-1] += part
        else:
            lines += [_cell(part, separator), ""]
    *first, last = [line.strip() for line in lines if line.strip()] or [""]
    return "".join(line + (" " if line[-1] in ".,;:" else separator) for line in first) + last
