"""A question's words, with their places."""

from typing import NamedTuple

import regex

_TOKEN = regex.compile(
    r"""(?<!\w)(?:(?:``|["“„«])\s?(?P<quoted>[^"“”»]{1,200}?)\s?(?:''|["”“»])"""
    r"""|['‘`](?P<quoted>(?:[^'‘’]|(?<=\w)['’](?=\w)){1,200})['’])(?!\w)"""
    r"|\w+(?=n['’]t\b)|n['’]t\b|['’]s\b|(?:\p{L}\.){2,}|(?:Mrs?|Ms|Dr|St|Prof)\."
    r"|\w+(?:(?:[.@/+]|(?<=\d)[,:](?=\d)|['’](?!s\b)|(?<=\d)-|-(?=\d))\w+)*[+#]*|[<>]=|\S"
)
MOST_TOKENS = 80


class Token(NamedTuple):
    start: int
    end: int
    text: str
    """Without its quotes."""
    word: str
    """Its text in lower case."""
    quoted: bool
    looks_like_name: bool
    """It has a capital that its place does not explain, or mixes letters and digits."""


def read_tokens(question: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(question):
        text, quoted = match["quoted"] or match[0], bool(match["quoted"])
        opens_sentence = not tokens or tokens[-1].text in (".", "?", "!")
        looks_like_name = not quoted and _looks_like_name(text, opens_sentence)
        tokens.append(Token(*match.span(), text, text.casefold().replace("’", "'"), quoted, looks_like_name))
    return tokens


def _looks_like_name(text: str, opens_sentence: bool) -> bool:
    has_capital = any(map(str.isupper, text[1:] if opens_sentence else text)) and text != "I"
    is_code = any(map(str.isdigit, text)) and any(map(str.isalpha, text))
    return has_capital or is_code
