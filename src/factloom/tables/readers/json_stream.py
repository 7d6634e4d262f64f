"""JSON read a value at a time, with the line of each."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from factloom.errors import Error
from factloom.tables.readers.records import Number, Record
from factloom.tables.readers.text import LONGEST_ROW

_BLOCK = 1 << 16
_NOT_SPACE = re.compile(r"[^ \t\n]")
_COMMA = re.compile(r"[ \t\n]*+,[ \t\n]*+")
_DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=Number, strict=False)


class JsonStream:
    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._move_to(len(self._text))
            if not self._fill():
                return ""
        self._move_to(found.start())
        return found[0]

    def record(self) -> Record:
        """The next value, whole."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if may_go_on and self._fill():
                    continue
                self._move_to(error.pos)
                raise self._broken(error.msg.removesuffix(" at").removesuffix(" starting").lower()) from error
            # A number may go on in the text that is still to come.
            if end < len(self._text) - 2 or not self._fill():
                record = Record(self.line, value)
                self._move_to(end)
                return record

    def records(self) -> Iterator[Record]:
        """The items of the next list, each whole."""
        for _ in self.items():
            yield self.record()
            # A quick way, for those that lie well within the text at hand.
            while comma := _COMMA.match(self._text, self._at):
                try:
                    value, end = _DECODER.raw_decode(self._text, comma.end())
                except json.JSONDecodeError:
                    break
                if end >= len(self._text) - 2:
                    break
                yield Record(self.line + self._text.count("\n", self._at, comma.end()), value)
                self._move_to(end)

    def items(self) -> Iterator[None]:
        """Stops before each item of the next list or object, for the caller to read it."""
        closing = "]" if self._take("[{") == "[" else "}"
        while self.peek() != closing:
            yield
            if self._take("," + closing) == closing:
                return
        self._take(closing)

    def members(self) -> Iterator[str]:
        """Stops before the value of each key of the next object."""
        for _ in self.items():
            if self.peek() != '"':
                raise self._broken("expecting a key in double quotes")
            key = str(self.record().value)
            self._take(":")
            yield key

    def _take(self, expected: str) -> str:
        found = self.peek()
        if not found or found not in expected:
            raise self._broken(f"expecting {' or '.join(map(repr, expected))}" if found else "it is cut short")
        self._at += 1
        return found

    def _move_to(self, offset: int) -> None:
        self.line += self._text.count("\n", self._at, offset)
        self._at = offset

    def _fill(self) -> bool:
        held = len(self._text) - self._at
        if held > LONGEST_ROW:
            raise Error(f"Line {self.line}: a record of over {LONGEST_ROW:,} characters. Give its rows' record_path.")
        if more := self._file.read(max(_BLOCK, held)):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _broken(self, reason: str) -> Error:
        return Error(f"Line {self.line} is not valid JSON: {reason}. Correct the file.")
