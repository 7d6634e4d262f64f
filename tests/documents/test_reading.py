from io import BytesIO

import pytest
from PIL import Image

from factloom.documents.reading import SUFFIXES, Document, read_document
from factloom.errors import Error

FRENCH = "# Côte\n\nLe navire “Héron” relie Sète à Ajaccio.\nIl a coûté 9 € à la société.\n"
RUSSIAN = "Паром «Крачка» заходит в порт каждый понедельник.\nЕго построили в прошлом веке.\n"
JAPANESE = "フェリーは毎週月曜日に港に寄港します。\nこの船は古いです。\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")),
        ("Tern calls at Oda.\n", "utf-16-le"),
        ("Tern calls at Tromsø.\n", "cp1252"),
        ("Müller owns the café.\n", "cp1252"),
        ("São João, Ação\n", "utf-8"),
        ("Świnoujście, Błyskawica\nKołobrzeg, Orzeł\n", "cp1250"),
        (RUSSIAN, "cp1251"),
        (JAPANESE, "cp932"),
    ],
)
def test_text_is_stored_as_it_was_written(text, encoding, newline):
    assert read_document(text.replace("\n", newline).encode(encoding), "NOTES.MD") == Document(text)


@pytest.mark.parametrize("name", ["-", "page.txt", "page.pdf", "page.doc"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_content_outranks_the_name(name, encoding):
    assert read_document("<!DOCTYPE html><p>Tern <b>sails</b>.".encode(encoding), name).text == "Tern sails."


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"", "a.pdf", "empty"),
        (b" \n", "a.txt", "no text"),
        (b"<script>go()</script>", "a.html", "no text"),
        (b"<!-- nothing -->", "a.html", "no text"),
        (bytes(range(256)) * 4, "a.txt", "binary"),
        (b"\x7fELF\x02\x01\x01" + bytes(57), "-", "binary"),
        (b"%PDF-1.7 and no more", "a.pdf", "damaged"),
        (b"Not found", "a.pdf", "not a PDF"),
        (b"PK\x03\x04 and no more", "a.docx", "damaged"),
        (b"\x89PNG and no more", "a.png", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "a.docx", "old Office format"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "a.docx", "encrypted"),
        (b"{\\rtf1 Tern}", "a.doc", "Rich Text"),
        (b"<div>" * 5000 + b"Tern", "a.html", "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gives_its_cause(data, name, cause):
    with pytest.raises(Error, match=cause):
        read_document(data, name)


def test_suffixes():
    assert {".txt", ".md", ".html", ".pdf", ".docx", ".png", ".jpg", ".tiff"} <= SUFFIXES


def test_a_stray_zero_byte_is_left_out():
    assert read_document(b"Tern calls\0 at Oda.", "a.txt").text == "Tern calls at Oda."


def test_a_picture_of_too_many_pixels_is_refused():
    Image.new("1", (14_000, 14_000)).save(file := BytesIO(), "PNG")
    with pytest.raises(Error, match="too many pixels"):
        read_document(file.getvalue(), "a.png")
