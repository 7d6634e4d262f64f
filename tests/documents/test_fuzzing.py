from contextlib import suppress
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from hypothesis import given, settings
from hypothesis import strategies as st

from factloom.documents.chunks import split_chunks
from factloom.documents.layout.flow import read_pages
from factloom.documents.layout.page import Page, Piece
from factloom.documents.reading import read_document
from factloom.errors import Error

FUZZ = settings(derandomize=True, max_examples=200, deadline=None)
MARKDOWN = [
    *"*_`[]()#|>-•\\\n\r\f\t\x1c\x85\u2028\u3000 .!1aZ東。😀²'\"\ud800",
    *(
        "```",
        "~~~",
        "\n\n",
        "- ",
        "1. ",
        "# ",
        "**",
        "](",
        "word ",
        "End. ",
        "Ms. ",
        "<br>",
        "---",
        "|-|",
        "[^a]",
        "[1]",
    ),
]
HTML = [
    *(
        f"<{end}{tag}>"
        for tag in ("table", "tr", "td", "th", "caption", "pre", "h1", "li", "sup", "main", "p")
        for end in ("", "/")
    ),
    *(
        "<br>",
        "<td rowspan=3>",
        "<td colspan=²>",
        "<td colspan=٣ rowspan=0>",
        "<title>",
        "<nav>",
        "<!--",
        "<?x",
        "<a:b>",
    ),
    *("<meta charset=utf-7>", "<meta charset=idna>", "<meta charset=hex>", "+2AA-", "&#0;", "&#xD800;", "&#1;", "\0"),
    *("Tern ", "1", "```", "|", "\n", "é"),
]
WORD_TAGS = "p r t tbl tr tc tcPr vMerge gridSpan pPr pStyle rPr vanish vertAlign del br txbxContent style basedOn name"
WORD_XML = st.recursive(
    st.sampled_from(["", "Tern 1", "<w:p><w:r><w:t>Oda</w:t></w:r></w:p>", "<?x y?>"]),
    lambda inner: st.builds(
        '<w:{0} w:val="{1}" w:styleId="{1}">{2}</w:{0}>'.format,
        st.sampled_from(WORD_TAGS.split()),
        st.sampled_from(["", "2", "²", "-1", "restart", "superscript", "heading 1"]),
        st.lists(inner, max_size=4).map("".join),
    ),
)
PIECES = st.builds(
    lambda text, left, width, row, size, bold: Piece(text, left, left + width, 12 * row, size, bold),
    st.sampled_from(
        ["Tern sails.", "and then", "har-", "-", "•", "1.", "7", "\xad", "\u200b", "....... 5", "a) x", "東", "½-"]
    ),
    st.sampled_from([0, 20, 150, 300]),
    st.sampled_from([0, 10, 120, 280]),
    st.integers(0, 12),
    st.sampled_from([1, 10, 16]),
    st.booleans(),
)


def check_chunks(text, size=40):
    end = 0
    for chunk in split_chunks(text, size):
        assert end <= chunk.start < chunk.end <= min(chunk.start + size, len(text))
        assert all(seen in (stored, " ", "\n") for seen, stored in zip(chunk.text, text[chunk.start :], strict=False))
        assert all(chunk.text[sentence.start : sentence.end].strip() for sentence in chunk.sentences)
        end = chunk.end


def check_file(data, name):
    with suppress(Error):
        text = read_document(data, name).text
        assert text.encode()
        check_chunks(text)


def word_file(xml):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as packed:
        for part in ("document", "styles"):
            packed.writestr(f"word/{part}.xml", f'<w:{part} xmlns:w="w">{xml}</w:{part}>')
    return file.getvalue()


@FUZZ
@given(st.lists(st.sampled_from(MARKDOWN), max_size=40).map("".join), st.integers(1, 40))
def test_markdown(text, size):
    check_chunks(text, size)


@FUZZ
@given(st.lists(st.sampled_from(HTML), max_size=30).map("".join))
def test_html(html):
    check_file(html.encode(), "a.html")


@FUZZ
@given(st.binary(max_size=40), st.sampled_from([b"", b"\xff\xfe", b"\xef\xbb\xbf", b"Tern calls at Oda. "]))
def test_bytes(data, start):
    check_file(start + data, "a.txt")


@FUZZ
@given(WORD_XML)
def test_word_xml(xml):
    check_file(word_file(xml), "a.docx")


@FUZZ
@given(st.dictionaries(st.integers(4, 400), st.integers(0, 255), max_size=4))
def test_a_damaged_archive(damage):
    data = word_file("<w:p><w:r><w:t>Tern</w:t></w:r></w:p>")
    check_file(bytes(damage.get(place, byte) for place, byte in enumerate(data)), "a.docx")


@FUZZ
@given(st.lists(st.lists(PIECES, max_size=14), min_size=1, max_size=3))
def test_page_layout(pages):
    document = read_pages([Page(600, 150, pieces) for pieces in pages])
    assert len(document.pages) == len(pages)
    assert sorted([*document.pages, len(document.text)]) == [*document.pages, len(document.text)]
