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
    quoted: bool
    opens_sentence: bool

    @property
    def word(self) -> str:
        return self.text.casefold().replace("’", "'")

    @property
    def looks_like_name(self) -> bool:
        """It has a capital that its place does not explain, or mixes letters and digits."""
        capital = any(map(str.isupper, self.text[self.opens_sentence :])) and self.text != "I"
        code = any(map(str.isdigit, self.text)) and any(map(str.isalpha, self.text))
        return not self.quoted and (capital or code)


def read_tokens(question: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(question):
        opens = not tokens or tokens[-1].text in (".", "?", "!")
        tokens.append(Token(*match.span(), match["quoted"] or match[0], bool(match["quoted"]), opens))
    return tokens
