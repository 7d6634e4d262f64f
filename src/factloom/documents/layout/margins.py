"""Running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from factloom.documents.layout.page import Page, Row, rows_of, usual_size

_MARGIN = 0.14
_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:[Pp]age|p\.) ?)?(?:\d{1,3}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))(?: ?(?:of|/) ?\d+)?\W*"
)
_COUNTS_PAGES = re.compile(r"(?:[Pp]age|p\.|[|·•–—-]) \d|\d (?:of \d|[/|·•–—-])")
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")


def without_margins(pages: list[Page]) -> list[Page]:
    """Drops the lines at a page's top or bottom that other pages repeat there, or that count the pages."""
    outer = [list(_outer_rows(page)) for page in pages]
    seen: defaultdict[tuple[str, int], list[float]] = defaultdict(list)
    for number, rows in enumerate(outer):
        for row in rows:
            for form in _forms(row, number, pages[number]):
                seen[form].append(row[0].baseline)
    enough = 2 if len(pages) < 6 else 3

    def is_running(row: Row, number: int) -> bool:
        return bool(_PAGE_NUMBER.fullmatch(_words(row))) or any(
            sum(abs(height - row[0].baseline) < row[0].size for height in seen[form][:200]) >= enough
            for form in _forms(row, number, pages[number])
        )

    cleaned = []
    for number, (page, rows) in enumerate(zip(pages, outer, strict=True)):
        running = {piece for row in rows if is_running(row, number) for piece in row}
        cleaned.append(replace(page, pieces=[piece for piece in page.pieces if piece not in running]))
    return cleaned


def _outer_rows(page: Page) -> Iterator[Row]:
    """Up to three rows at each end that lie in the margin, stand apart from the rest, and are no headings."""
    rows = rows_of(page.pieces)
    size = usual_size(page.pieces)
    for ordered, edge in ((rows, 0.0), (rows[::-1], page.height)):
        apart = 0
        for count, (row, inner) in enumerate(pairwise(ordered[:4]), start=1):
            if abs(row[0].baseline - edge) > _MARGIN * page.height or row[0].size > 1.25 * size:
                break
            if abs(row[0].baseline - inner[0].baseline) > 1.7 * size:
                apart = count
        yield from ordered[:apart]


def _words(row: Row) -> str:
    return " ".join(piece.text for piece in row)


def _forms(row: Row, number: int, page: Page) -> set[tuple[str, int]]:
    """What stays the same from page to page: the words, and how far a number among them is from the page's."""
    words = _words(row)[:300]
    forms = {(words, 0)}
    # "Berth 1" and "Berth 2" at the top of two pages are titles.
    if row[0].baseline > page.height / 2 or _COUNTS_PAGES.search(words):
        forms |= {(f"{words[: n.start()]}#{words[n.end() :]}", int(n[0]) - number) for n in _NUMBER.finditer(words)}
    # A page number in a corner gives away a header whose words change with the chapter.
    if len(row) <= 3:
        forms |= {("#", int(piece.text) - number) for piece in (row[0], row[-1]) if _NUMBER.fullmatch(piece.text)}
    return forms
