"""Plain text and Markdown, which are stored as they are."""

import re
from collections.abc import Sequence

from factloom.documents.document import Document
from factloom.errors import Error

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UNICODE = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32")
# Short texts fit many code pages equally well, so only those that files are commonly saved in compete.
CODE_PAGES = [
    *(f"cp{number}" for number in (1250, 1251, 1252, 1253, 1254, 1255, 1256, 874, 932, 949)),
    *("gb18030", "big5", "euc_jp", "koi8_r"),
]


def read_text(data: bytes) -> Document:
    return Document(decode(data))


def decode(data: bytes, declared: str = "utf-8") -> str:
    """The text with \\n for newlines. Its encoding is detected when the declared one does not fit."""
    try:
        text = data.decode(declared)
    except (UnicodeError, LookupError):
        text = data.decode(guess_encoding(data))
    has_stray_zeros_only = text.count("\0") <= 1 + len(text) // 100
    text = text.replace("\0", "") if has_stray_zeros_only else data.decode(guess_encoding(data))
    if len(_CONTROL.findall(text[:10_000])) > len(text[:10_000]) / 100:
        raise Error("It holds binary data, not text. Convert it to text, HTML, PDF or DOCX.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def guess_encoding(data: bytes, among: Sequence[str] = (*_UNICODE, *CODE_PAGES)) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=list(among), preemptive_behaviour=False)
    if (best := matches.best()) is None:
        raise Error("It holds binary data, or text in an unknown encoding. If it is text, save it as UTF-8.")
    western = any("cp1252" in match.could_be_from_charset and match.chaos <= best.chaos for match in matches)
    return "cp1252" if western else best.encoding
