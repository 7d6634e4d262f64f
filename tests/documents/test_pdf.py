"""PDFs and scans. Each page is a list of (x, y from the top, words) with an optional size and font."""

import socket
import sys
import textwrap
from io import BytesIO

import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from factloom.documents.document import tidy
from factloom.documents.reading import read_document
from factloom.errors import Error

STORY = (
    "The ferry Tern was built at Vik in 1987 and has been operated by Norline ever since, although the company "
    "twice tried to sell her to buyers abroad and once laid her up for a whole winter while the quay at Oda was "
    "rebuilt after a storm that also sank two barges and carried away most of the old fish market and the roof "
    "of the customs house, which had stood there for longer than anyone in the town could remember."
)
LINES = textwrap.wrap(STORY, 34)
TABLE = [["Ship", "Home port", "Tons"], ["Tern", "Oda", "900"], ["Gull", "", "950"]]


def pdf(*pages, turned=False, **options):
    canvas = Canvas(file := BytesIO(), pagesize=(600, 800), **options)
    for page in pages:
        if turned:
            canvas.setPageSize((800, 600))
            canvas.transform(0, 1, -1, 0, 800, 0)
        if isinstance(page, list):
            for x, y, words, *style in page:
                canvas.setFont(style[1] if style[1:] else "Helvetica", style[0] if style else 10)
                canvas.drawString(x, 800 - y, words)
        else:
            canvas.drawImage(ImageReader(page), 0, 0, 600, 800)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def column(lines, x=50, y=150):
    return [(x, y + 12 * n, line) for n, line in enumerate(lines)]


def text(*pages, **options):
    return read_document(pdf(*pages, **options), "a.pdf").text


def picture(page):
    return pypdfium2.PdfDocument(pdf(page))[0].render(scale=1.2).to_pil()


def saved(image, kind, **options):
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_columns_are_read_in_order_though_drawn_across(count, turned):
    height = -(-len(LINES) // count)
    drawn = [line for n in range(count) for line in column(LINES[n * height : (n + 1) * height], 40 + 180 * n)]
    title = (40, 120, "The long and eventful history of the ferry Tern", 18)
    end = (40, 400, "This closing line is wide enough to cross all of the columns that stand above it on the page.")
    page = [end, *sorted(drawn, key=lambda line: line[1]), title]
    assert text(page, turned=turned) == f"# {title[2]}\n\n{STORY}\n\n{end[2]}"


@pytest.mark.parametrize("footer", ["{}", "- {} -", "Page {} of 3", "Norline annual report {}"])
def test_a_paragraph_crosses_pages_without_their_headers(footer):
    parts = [LINES[:5], LINES[5:9], LINES[9:]]
    pages = [[(50, 40, "Fleet review"), *column(part), (280, 770, footer.format(n))] for n, part in enumerate(parts, 1)]
    document = read_document(pdf(*pages), "-")
    assert document.text == STORY
    assert document.pages == tuple(STORY.index(part[0]) for part in parts)


def test_numbered_titles_and_blank_pages_keep_their_places():
    document = read_document(
        pdf([(50, 60, "Berth 1"), (50, 90, "Tern.")], [(50, 60, "Berth 2"), (50, 90, "Gull.")], []), "-"
    )
    assert document.text == "Berth 1\n\nTern.\n\nBerth 2\n\nGull."
    assert document.pages == (0, 16, len(document.text))


def test_a_footnote_does_not_cut_a_sentence():
    assert text([*column(LINES[:5]), (50, 650, "She was sold.", 7)], column(LINES[5:])) == f"She was sold.\n\n{STORY}"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (column(["Tern lies in the har-", "bour at Oda."]), "Tern lies in the harbour at Oda."),
        (column(["She serves the Oda-", "Vik route."]), "She serves the Oda-Vik route."),
        (column(["A roll-on ship is a roll-", "on ferry."]), "A roll-on ship is a roll-on ferry."),
        (column(["Tern calls at Oda", "Gull calls at Vik"]), "Tern calls at Oda\n\nGull calls at Vik"),
        (column(["Ports:", "- Oda, which is", "large", "1. Vik"]), "Ports:\n\n- Oda, which is large\n- Vik"),
        ([(50, 150, "1."), (75, 150, "Oda"), (50, 162, "2."), (75, 162, "Vik")], "- Oda\n- Vik"),
        ([(50, 130, "History", 10, "Helvetica-Bold"), *column(LINES)], f"# History\n\n{STORY}"),
        ([(50, 150, "Tonnage 900"), (110, 146, "1", 6)], "Tonnage 900¹"),
        ([(50, 150, "Tonnage .......... 900")], "| Tonnage | 900 |"),
        (
            [(50 + 90 * x, 150 + 16 * y, cell) for y, row in enumerate(TABLE) for x, cell in enumerate(row)],
            "| Ship | Home port | Tons |\n| Tern | Oda | 900 |\n| Gull |  | 950 |",
        ),
        (
            column(["Norline Shipping Company", "Vestline Coastal Ferries"])
            + column(["North Quay, Oda Harbour", "South Quay, Vik Harbour"], x=250),
            "| Norline Shipping Company | North Quay, Oda Harbour |\n"
            "| Vestline Coastal Ferries | South Quay, Vik Harbour |",
        ),
        (
            column(["Tern", "", "Gull"]) + column(["Sold to", "Norline", "Laid up"], x=150),
            "| Tern | Sold to Norline |\n| Gull | Laid up |",
        ),
    ],
)
def test_lines_become_markdown(page, expected):
    assert text(page) == expected


def test_ligatures_are_spelt_out():
    assert tidy("ﬁrst ﬂeet ofﬁce") == "first fleet office"


def test_an_encrypted_file_is_refused():
    with pytest.raises(Error, match="encrypted"):
        text(column(LINES), encrypt="secret")


def test_a_scanned_page_is_read_with_no_network(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("OCR used the network"))
    document = read_document(pdf(column(["Gull waits."]), picture([(50, 150, "Tern calls at Oda.", 14)])), "a.pdf")
    assert (document.text, document.pages, document.notes) == ("Gull waits.\n\nTern calls at Oda.", (0, 13), ())


@pytest.mark.parametrize(("kind", "angle"), [("PNG", 0), ("JPEG", 2), ("PNG", 90), ("PNG", 180)])
def test_a_picture_is_read_whichever_way_up(kind, angle):
    scan = picture([(50, 150, "The ferry Tern calls at", 16), (50, 170, "the port of Oda.", 16)]).crop(
        (0, 100, 400, 300)
    )
    data = saved(scan.rotate(angle, expand=True, fillcolor="white", resample=3), kind)
    assert read_document(data, "-").text == "The ferry Tern calls at the port of Oda."


def test_each_frame_of_a_tiff_is_a_page():
    first, second = (picture([(50, 50, words, 16)]).crop((0, 0, 400, 99)) for words in ("Tern sails.", "Gull waits."))
    document = read_document(saved(first, "TIFF", save_all=True, append_images=[second]), "a.TIF")
    assert (document.text, document.pages) == ("Tern sails.\n\nGull waits.", (0, 13))


def test_a_picture_with_no_words_is_named():
    with pytest.raises(Error, match=r"no text.*page 1"):
        read_document(saved(picture([]).resize((3000, 2)), "PNG"), "rule.png")


def test_without_the_extra_pictures_are_named(monkeypatch):
    scan = picture(column(LINES))
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    document = read_document(pdf(scan, scan, column(["Gull waits."]), scan), "a.pdf")
    assert document.text == "Gull waits."
    assert "pages 1-2, 4" in document.notes[0]
    for data in (pdf(scan), saved(scan, "PNG")):
        with pytest.raises(Error, match=r"pip install 'factloom\[ocr\]'"):
            read_document(data, "-")
