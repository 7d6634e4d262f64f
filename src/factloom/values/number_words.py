"""Numbers written in words: English in full, Chinese and Japanese numerals, and the scale words of other languages."""

import re
from collections.abc import Iterator
from decimal import Decimal

_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ORDINALS = {word: number for number, word in enumerate(_ORDINALS.split())} | {"thirtieth": 30}
SMALL = (
    {word: number for number, word in enumerate(_TO_NINETEEN.split())}
    | {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
    | ORDINALS
)
_POWERS = {
    2: "hundred",
    3: "thousand tausend mila duizend tusen tusind тысяча тысячи тысяч тыс हज़ार हजार ألف آلاف",
    5: "lakh lakhs लाख",
    6: "million millions millionen millón millones milhão milhões milione milioni miljoen miljon miljoner millioner "
    "mio mln mn миллион миллиона миллионов млн مليون ملايين",
    7: "crore crores करोड़",
    9: "billion billions bn milliard milliards milliarde milliarden milliarder miliardo miliardi miljard miljarder "
    "bilhão bilhões mrd миллиард миллиарда миллиардов млрд مليار",
    12: "trillion trillions billionen billón billones",
}
SCALES = {word: 10**power for power, words in _POWERS.items() for word in words.split()} | {"dozen": 12}
_ENGLISH_SCALES = ("hundred", "thousand", "million", "billion", "trillion", "dozen")

_CJK_DIGITS = {digit: number for number, digit in enumerate("〇一二三四五六七八九")} | {"零": 0, "两": 2, "兩": 2}
_CJK_MARKS = {1: "十", 2: "百백", 3: "千천", 4: "万萬만", 8: "亿億억", 12: "兆"}
_CJK_POWERS = {mark: power for power, marks in _CJK_MARKS.items() for mark in marks}
CJK_SCALES = "".join(_CJK_POWERS)
CJK_NUMERALS = "".join(_CJK_DIGITS) + "十"
_CJK_PART = re.compile(rf"[\d.,{''.join(_CJK_DIGITS)}]+|[{CJK_SCALES}]")
_CJK_TO_DIGITS = str.maketrans({digit: str(number) for digit, number in _CJK_DIGITS.items()} | {",": ""})

_WORD = re.compile(r"[A-Za-z]+")
_LOWER_LETTERS = bytes(code | 32 if bytes([code]).isalpha() else 32 for code in range(256))
_STARTS = frozenset(SMALL) | frozenset(_ENGLISH_SCALES)
_NEXT_WORD = re.compile(r"(?:\s{1,3}and\s{1,3}|\s{1,3}|-)([A-Za-z]+)\b")


def cjk_number(written: str) -> Decimal | None:
    """The value of 三百二十, 1.2万 or 1億2000万."""
    total = section = digits = Decimal(0)
    for part in _CJK_PART.findall(written):
        power = _CJK_POWERS.get(part)
        if power is None:
            if part.count(".") > 1 or not part.strip(".,"):
                return None
            digits = Decimal(part.translate(_CJK_TO_DIGITS))
        elif power < 4:
            section, digits = section + (digits or 1) * 10**power, Decimal(0)
        else:
            group = section + digits
            total = total + group * 10**power if group else total * 10**power
            section = digits = Decimal(0)
    return total + section + digits


def english_numbers(text: str) -> Iterator[tuple[int, int, int]]:
    """The start, end and value of each number such as "twelve" or "two hundred and five"."""
    if _STARTS.isdisjoint(text.encode("ascii", "replace").translate(_LOWER_LETTERS).decode().split()):
        return
    end = 0
    for word in _WORD.finditer(text):
        start = word.start()
        if start < end or word[0].lower() not in _STARTS:
            continue
        if text[start - 1 : start].isalnum() or text[word.end() : word.end() + 1].isalnum():
            continue
        if word[0].lower() in SMALL:
            end, value = _read_on(text, word.end(), word[0].lower())
            yield start, end, value
        elif start >= 2 and text[start - 2 : start].lower() == "a " and not text[start - 3 : start - 2].isalnum():
            end, value = _read_on(text, start - 1, "one")
            yield start - 2, end, value


def _read_on(text: str, end: int, last: str) -> tuple[int, int]:
    total, group, ceiling = 0, SMALL[last], 10**15
    while last not in ORDINALS and (following := _NEXT_WORD.match(text, end)):
        word, after_and = following[1].lower(), len(following[0].split()) > 1
        if word in SMALL and (last in SCALES or (not after_and and SMALL[last] >= 20 and 0 < SMALL[word] < 10)):
            group += SMALL[word]
        elif after_and or word not in SCALES or not group or SCALES[word] >= ceiling:
            break
        elif SCALES[word] >= 1000:
            total, group, ceiling = total + group * SCALES[word], 0, SCALES[word]
        elif group < 100:
            group *= SCALES[word]
        else:
            break
        last, end = word, following.end()
    return end, total + group
