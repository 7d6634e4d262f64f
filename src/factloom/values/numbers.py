"""Finds the numbers in a text, however they are written."""

import re
from collections.abc import Iterator
from decimal import MAX_PREC, Context, Decimal
from typing import NamedTuple
from unicodedata import normalize

from factloom.values.number_words import CJK_NUMERALS, CJK_SCALES, SCALES, cjk_number, english_numbers

CURRENCY_SIGNS = "$€£¥₹₩₽₺₪₫₦₱฿¢￥"
CURRENCY_CODES = "USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|NZD|NOK|SEK|DKK|PLN|CZK|RUB|BRL|MXN|ZAR|KRW|HKD|SGD|Rs|kr"
EXACT = Context(prec=MAX_PREC)
"""For arithmetic that must not round."""

_LONGEST = 400
# A full-width comma parts clauses, unless it groups full-width digits.
_WIDE = re.compile("[！-＋－-～]|(?<=[０-９])，(?=[０-９]{3}(?![０-９]))")
_DIGITS = re.compile(r"\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,٫٬]\d+)*|(?<![\w.)\]])\.\d+")
_MARKS = str.maketrans("٫٬", ".,", " \u00a0\u202f\u2009'’")
_GROUPED = re.compile(r"(\d{1,3}(?:([.,])\d{3})(?:\2\d{3})*|\d{1,2}(?:,\d\d)+,\d{3})(?:(?!\2)[.,](\d+))?")
_RUN = re.compile(r"\d+")
_EXPONENT = re.compile(r"[eE]([-+−]?\d{1,3})(?!\w)| ?[×x] ?10(?:\^([-+−]?\d{1,3})(?!\d)|(⁻?[⁰¹²³⁴-⁹]{1,3}))")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")
_SCALE = re.compile(r"(?:\s{0,3}|-)((?:[^\W\d_]|[\u0900-\u0963]){1,12})(?!\w)")
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "tn": 10**12}
_CURRENCY = re.compile(rf"(?:[{CURRENCY_SIGNS}]|\b(?:{CURRENCY_CODES})\.?) ?\Z")
# In 千米, 千克 and 千瓦 the thousand belongs to the unit, as "kilo" does.
_CJK = re.compile(
    rf"(?:(?<![\d.,])\d[\d.,]{{0,20}}(?=[{CJK_SCALES}])(?!千[米克瓦])|[{CJK_NUMERALS}])"
    rf"(?:(?!千[米克瓦])[\d{CJK_NUMERALS}{CJK_SCALES}]){{0,30}}"
)


class FoundNumber(NamedTuple):
    start: int
    end: int
    readings: tuple[Decimal, ...]
    """The likeliest first. A second one, 1200 for "1.200", serves only where an integer is expected."""


def narrowed(text: str) -> str:
    """ASCII in place of the full-width digits, letters and signs of Chinese and Japanese. Offsets hold."""
    return text if text.isascii() else _WIDE.sub(lambda wide: normalize("NFKC", wide[0]), text)


def find_numbers(text: str) -> list[FoundNumber]:
    """The numbers in a text, in order and without overlap. A span takes in the sign and a scale word, but no unit."""
    text = narrowed(text)
    found: list[FoundNumber] = []
    for match in _DIGITS.finditer(text):
        if not found or match.start() >= found[-1].end:
            found += _from_digits(text, match)
    spelt = [FoundNumber(start, end, (Decimal(value),)) for start, end, value in english_numbers(text)]
    if not text.isascii():
        values = ((match, cjk_number(match[0])) for match in _CJK.finditer(text))
        spelt += [FoundNumber(*match.span(), (value,)) for match, value in values if value is not None]
    if not spelt:
        return found
    merged: list[FoundNumber] = []
    for number in sorted(found + spelt, key=lambda number: (number.start, -number.end)):
        if not merged or number.start >= merged[-1].end:
            merged.append(number)
    return merged


def _from_digits(text: str, match: re.Match[str]) -> Iterator[FoundNumber]:
    start, end = match.span()
    before = text[start - 1 : start]
    money = _CURRENCY.search(text, max(0, start - 5), start) if start else None
    if end - start > _LONGEST or (not money and (before.islower() or before.isupper())):
        return  # Part of a code such as A320.
    readings = _readings(match[0])
    if not readings:  # A list or a version, such as 1,2,3.
        yield from (FoundNumber(*run.span(), (Decimal(run[0]),)) for run in _RUN.finditer(text, start, end))
        return
    factor, end = _factor(text, end, money is not None)
    if factor is not None:
        readings = (EXACT.multiply(readings[0], factor),)
    sign = money.start() if money and _is_minus(text, money.start() - 1) else start
    if _is_minus(text, sign - 1):
        start, readings = sign - 1, tuple(reading.copy_negate() for reading in readings)
    yield FoundNumber(start, end, readings)


def _readings(written: str) -> tuple[Decimal, ...]:
    if written.isdecimal():
        return (Decimal(written),)
    plain = written.translate(_MARKS)
    marks = plain.count(".") + plain.count(",")
    spaced = len(plain) < len(written)
    grouped = None if spaced or plain[0] == "0" else _GROUPED.fullmatch(plain)
    if grouped:
        whole = Decimal(grouped[1].replace(",", "").replace(".", "") + "." + (grouped[3] or ""))
        return (Decimal(plain), whole) if marks == 1 and "." in plain else (whole,)
    return (Decimal(plain.replace(",", ".")),) if marks <= 1 else ()


def _factor(text: str, end: int, money: bool) -> tuple[Decimal | None, int]:
    """What an exponent or scale words after the digits multiply them by, and where those end."""
    if exponent := _EXPONENT.match(text, end):
        power = exponent[1] or exponent[2] or exponent[3]
        return Decimal("1e" + power.translate(_SUPERSCRIPTS)), exponent.end()
    factor = 1
    while scale := _SCALE.match(text, end):
        word = scale[1].lower()
        step = SCALES.get(word) or (_MONEY_SCALES.get(word) if money or scale[0] == "k" else None)
        if word == "mil" and text.startswith((" millones", " milhões"), scale.end()):
            step = 1000
        if step is None or step <= factor:
            break
        factor, end = factor * step, scale.end()
    return (Decimal(factor) if factor > 1 else None), end


def _is_minus(text: str, at: int) -> bool:
    """A dash after a word or a number joins; only one that stands free is a sign."""
    if at < 0 or text[at] not in "-−–":
        return False
    before = text[at - 1 : at]
    if before == " ":
        return text[at] == "−" or not text[max(0, at - 2) : at - 1].isdigit()
    return not before or before.isspace() or before in "([=:,;~≈\"'“|" + CURRENCY_SIGNS or before >= "\u3000"
