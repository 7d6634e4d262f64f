"""A user's bytes as text. An Error gives the cause, and leaves it to the caller to name the file."""

import json
from io import BytesIO, TextIOWrapper

from factloom.errors import Error

# Short texts fit many code pages equally well, so only those that files are commonly saved in compete.
_COMMON = [
    *(f"cp{number}" for number in (1250, 1251, 1252, 1253, 1254, 1255, 1256, 874, 932, 949)),
    *("utf_8", "gb18030", "big5", "euc_jp", "koi8_r"),
]


def unicode_text(data: bytes) -> str:
    """The text of UTF-8, UTF-16 or UTF-32, without its byte-order mark and with \\n for newlines."""
    try:
        return TextIOWrapper(BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Error(f"Line {line} is not UTF-8 text. Save it as UTF-8.") from error


def any_text(data: bytes, declared: str = "utf-8") -> str:
    """The same for documents, which old programs save in code pages. A byte-order mark outranks what is declared."""
    try:
        return TextIOWrapper(BytesIO(data), marked_encoding(data) or declared).read()
    except (UnicodeError, LookupError):
        return TextIOWrapper(BytesIO(data), likeliest_encoding(data)).read()


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of UTF-16, give away."""
    encoding = json.detect_encoding(start)
    return None if encoding == "utf-8" else encoding


def likeliest_encoding(data: bytes) -> str:
    """Western Europe's code page wins a near tie: a few accents among English words fit most of the others too."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_COMMON, preemptive_behaviour=False)
    if (best := matches.best()) is None:
        raise Error("It holds binary data, or text in an unknown encoding. If it is text, save it as UTF-8.")
    tied = (match for match in matches if match.chaos <= best.chaos and match.coherence >= best.coherence - 0.1)
    return "cp1252" if any("cp1252" in match.could_be_from_charset for match in tied) else best.encoding
