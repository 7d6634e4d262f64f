"""Files to text. Each format has a reader; this picks it."""

import re
from pathlib import PurePath
from typing import Literal

from factloom.documents.document import ENCRYPTED, Document
from factloom.documents.text import read_text
from factloom.errors import Error

__all__ = ["SUFFIXES", "Document", "read_document"]

_Format = Literal["text", "html", "pdf", "docx", "picture"]
_BY_SUFFIX: dict[str, _Format] = {
    **dict.fromkeys((".txt", ".text", ".md", ".markdown"), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff"), "picture"),
    ".pdf": "pdf",
    ".docx": "docx",
}
SUFFIXES = frozenset(_BY_SUFFIX)

_BY_SIGNATURE: dict[tuple[bytes, ...], _Format] = {
    (b"%PDF-",): "pdf",
    (b"PK\x03\x04",): "docx",
    (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*"): "picture",
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_WEB_PAGE = re.compile(rb"\W*?(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*+<(?:!doctype html|html|head|body)\b", re.IGNORECASE)


def read_document(data: bytes, name: str) -> Document:
    """The text of a file. An Error gives the cause and leaves it to the caller to name the file."""
    if not data:
        raise Error("It is empty.")
    document = _read(data, _format(data, PurePath(name).suffix.lower()))
    if not document.text.strip():
        raise Error(" ".join(["It holds no text.", *document.notes]))
    return document


def _format(data: bytes, suffix: str) -> _Format:
    for signatures, kind in _BY_SIGNATURE.items():
        if data.startswith(signatures):
            return kind
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Error(ENCRYPTED)
        raise Error("It is in an old Office format, such as .doc. Save it as DOCX or PDF.")
    if data.startswith(b"{\\rtf"):
        raise Error("It is in Rich Text Format. Save it as DOCX or PDF.")
    # Dropping zero bytes lets the pattern see through UTF-16.
    if _WEB_PAGE.match(data[:1024].replace(b"\0", b"")):
        return "html"
    return _BY_SUFFIX.get(suffix, "text")


def _read(data: bytes, kind: _Format) -> Document:
    match kind:
        case "text":
            return read_text(data)
        case "html":
            from factloom.documents.html import read_html

            return read_html(data)
        case "docx":
            from factloom.documents.docx import read_docx

            return read_docx(data)
        case "pdf":
            from factloom.documents.pdf import read_pdf

            return read_pdf(data)
        case "picture":
            from factloom.documents.ocr import read_picture

            return read_picture(data)
