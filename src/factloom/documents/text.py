"""Plain text and Markdown, which are stored as they are."""

import re

from factloom.decoding import any_text
from factloom.documents.document import Document
from factloom.errors import Error

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def read_text(data: bytes, declared: str = "utf-8") -> Document:
    text = any_text(data, declared)
    start = text[:10_000]
    if len(_CONTROL.findall(start)) > 1 + len(start) / 100:
        raise Error("It holds binary data, not text. Convert it to text, HTML, PDF or DOCX.")
    return Document(text.replace("\0", ""))
