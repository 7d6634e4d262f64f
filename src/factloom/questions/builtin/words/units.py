"""Units of measure. A number is converted only to a unit that the attribute's name or description states."""

import regex

from factloom.extract.builtin.english import singular
from factloom.names import words
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.items import Item, Unreadable

# The units of a line convert into each other. Each has its names, then its size.
_TABLE = """mm millimetre millimeter 1, cm centimetre centimeter 10, m metre meter 1000, \
km kilometre kilometer 1e6, inch 25.4, ft foot 304.8, mi mile 1609344
g gram 1, kg kilo kilogram 1000, lb pound 453.59237
ton tonne tonnage 1
sec second 1, min minute 60, hour 3600, day 86400, week 604800
month 1, year age 12
% percent percentage pct 1
$ dollar usd 1
€ euro eur 1
£ gbp 1"""
UNITS = {
    name: (line, float(unit.split()[-1]))
    for line in _TABLE.splitlines()
    for unit in line.split(", ")
    for name in unit.split()[:-1]
}
CURRENCY_SIGNS = frozenset("$€£")


def factor(unit: Item, attribute: Attribute) -> float:
    """What a number in this unit is multiplied by, to be in the attribute's."""
    line, size = UNITS[unit.meaning]
    for text in (attribute.label, attribute.description):
        said = map(singular, regex.findall(r"\w+|[%$€£]", words(text)))
        if stated := {UNITS[word] for word in said if word in UNITS}:
            if len(sizes := [own for other, own in stated if other == line]) == 1:
                return size / sizes[0]
            break
    # Whoever asks about prices knows their currency.
    if line[0] in CURRENCY_SIGNS and not stated:
        return 1
    raise Unreadable(why=f'The data does not say that {attribute.label} is in {unit.text}. Leave "{unit.text}" out.')
