"""A user's bytes as text. An Error gives the cause, and leaves it to the caller to name the file."""

import json
from contextlib import suppress
from io import BytesIO, TextIOWrapper

from factloom.errors import Error

# Short texts fit many code pages equally well, so only those that files are commonly saved in compete.
_COMMON = [
    *(f"cp{number}" for number in (1250, 1251, 1252, 1253, 1254, 1255, 1256, 874, 932, 949)),
    *("gb18030", "big5", "euc_jp", "koi8_r"),
]
_NEAR_TIE = 0.03


def unicode_text(data: bytes) -> str:
    """The text of UTF-8, UTF-16 or UTF-32, without its byte-order mark and with \\n for newlines."""
    try:
        return TextIOWrapper(BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Error(f"Line {line} is not UTF-8 text. Save it as UTF-8.") from error


def any_text(data: bytes, declared: str = "utf-8") -> str:
    """The same for documents, which old programs save in code pages. A byte-order mark outranks what is declared."""
    with suppress(UnicodeError, LookupError):
        return TextIOWrapper(BytesIO(data), marked_encoding(data) or declared).read()
    if not _is_mostly_utf8(data):
        with suppress(UnicodeError):
            return TextIOWrapper(BytesIO(data), likeliest_encoding(data)).read()
    return unicode_text(data)


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of UTF-16, give away."""
    encoding = json.detect_encoding(start)
    return None if encoding == "utf-8" else encoding


def likeliest_encoding(data: bytes) -> str:
    """Western Europe's code page wins a near tie: a few accents among English words fit most of the others too."""
    from chardet import detect_all

    guesses = detect_all(
        data, ignore_threshold=True, max_bytes=len(data), include_encodings=_COMMON, compat_names=False
    )
    if (best := guesses[0]["encoding"]) is None:
        raise Error("It holds binary data, or text in an unknown encoding. If it is text, save it as UTF-8.")
    tied = (guess["encoding"] for guess in guesses if guess["confidence"] >= guesses[0]["confidence"] - _NEAR_TIE)
    return "cp1252" if "cp1252" in tied else best


def _is_mostly_utf8(data: bytes) -> bool:
    """Any code page would garble all of such a text, for the sake of a few damaged bytes."""
    text = data.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") <= beyond_ascii / 4
