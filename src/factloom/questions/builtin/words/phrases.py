"""The English that means the same whatever the data is about."""

from typing import cast

from factloom.facts.evidence.tokens import word_set
from factloom.questions.builtin.items import Item, Tag

# Each key has the tags, if the words add anything, and then their meaning.
_PHRASES = {
    "": "the, a, an, any, some, please, me, us, we, you, i, there, also, ever, either, both, corresponding, respective,"
    " respectively, can, could, would, it, them, this, these, those, ones, one of, everyone, someone, anyone,"
    " something, anything, value, values, record, records, entries, overall, altogether, our, my, exist, exists,"
    " recorded, given, listed, stored, known, so far, then, to know, to see, in all, as well, got, get, being",
    "WHAT": "what, which, list, show, find, give, return, tell, display, compute, calculate, report, provide,"
    " identify, retrieve, select, need, want, would like, how much",
    "WHO: who": "who, whom",
    "WHO: when": "when, what time",
    "WHO: where": "where",
    "WHO THAT: who": "whose",
    "BE": "is, are, was, were, be, been, will, equals, equal to, equal, exactly, =",
    "BE: do": "do, does, did",
    "THAT": "that, which, who, whom, whose, where, when, they, he, she, with, has, have, had, having, belong, belongs,"
    " belonging, associated, related, involve, involves, involved, involving, located, based, situated,"
    " come, comes, came, came out, shared, use, uses, used, using, held, placed,"
    " happened, occurred, took place, appear, appears, go, goes, went, gone, carry, carries, hold, holds,"
    " lasts, lasted, lasting",
    "THAT: stays": "live, lives, living, lived, reside, resides",
    "THAT: works": "work, works, working",
    "NOT": "not, no, never, neither, without, n't, none, other than, except, except for, excluding, outside, non, lack,"
    " lacks, missing",
    "OF": "of",
    "BY": "by, in terms of, according to",
    "IN": "in, on, at, to, for, from, as, into, among, across, during, through, within, out of",
    "CALLED": "named, called, titled, with the name, with name",
    "APOSTROPHE": "'s, '",
    "ITS": "its, their, his, her, his or her",
    "EACH": "each, every, per, grouped by, group by, broken down by",
    "ALL": "all",
    "AND": "and, but, as well as, along with, together with, while",
    "OR": "or",
    "COMMA": "(, ), :",
    "STOP": "., ?, !, ;",
    "THAN": "than, than that of, than those of",
    "DISTINCT": "distinct, different, unique",
    "KIND": "kind, kinds, type, types, sort, sorts, subclass, subclasses, class, classes",
    "COUNT": "how many, number of, numbers of, count, count of, counts of, count the number of, total number of,"
    " total count of, amount of",
    "SHARE": "what percentage of, what percent of, what is the percentage of",
    "UNKNOWN": "than any, than that of any, than those of any",
    "TOTAL: avg": "average, mean, on average, avg",
    "TOTAL: sum": "total, sum, in total, combined, total amount of",
    "MOST: max": "maximum, max, maximal, most, top, greatest",
    "MOST: min": "minimum, min, minimal, least, fewest, bottom",
    "COMMON": "common, commonly, frequent, frequently, often, times, number of times",
    "COMPARE: >": "more, over, above, greater, exceeds, exceed, exceeding, in excess of, after, beyond, >",
    "COMPARE: <": "less, fewer, under, below, before, prior to, <",
    "COMPARE: >=": "at least, no less than, no fewer than, not less than, since, greater than or equal to,"
    " on or after, >=",
    "OR_MORE: >=": "or more, or above, or higher, or greater, or later, or after, or over, and above, and over",
    "COMPARE: <=": "at most, no more than, not more than, up to, less than or equal to, on or before, <=",
    "OR_MORE: <=": "or less, or fewer, or below, or lower, or earlier, or before, or under, and below, and under",
    "COMPARE NUMBER: >": "multiple, several",
    "AND NOT": "nor",
    "BETWEEN": "between, from",
    "CONTAINS: contains": "contain, contains, containing, include, includes, including, mentions",
    "CONTAINS: starts_with": "start with, starts with, starting with, begin with, begins with, beginning with",
    "CONTAINS: ends_with": "end with, ends with, ending with, end in, ends in, ending in",
    "SORTED": "order, ordered, sort, sorted, sorting, rank, ranked",
    "DIRECTION: min": "ascending, increasing, alphabetical, alphabetically, chronological, chronologically",
    "DIRECTION: max": "descending, decreasing, reverse, reversed",
}
PHRASES: dict[str, list[tuple[Item, ...]]] = {",": [(Item("COMMA"),)]}
for _key, _phrases in _PHRASES.items():
    _tags, _, _meaning = _key.partition(": ")
    for _phrase in _phrases.split(", "):
        PHRASES.setdefault(_phrase, []).append(tuple(Item(cast(Tag, tag), meaning=_meaning) for tag in _tags.split()))

# A column of sexes may hold only the initial.
SEXES = {"male": "M", "man": "M", "female": "F", "woman": "F"}
# What these mean as a sentence's first word.
OPENERS: dict[str, Tag] = {"name": "WHAT", "sort": "WHAT", "rank": "WHAT", "has": "BE", "have": "BE"}
# These give way to a term that has the same name.
WEAK_PHRASES = word_set("value values record records rank")
# What is "popular" is what is common, unless the data has one of these.
POPULARITY = word_set("popularity percentage share votes rating views likes sales")
# These add nothing either, but only when the vocabulary has no use for them.
VAGUE_NOUNS = frozenset({"people", "person", "money", "item", "thing", "information", "data"})

_SYNONYMS = (
    "sex gender, phone telephone, price cost fee, salary wage pay earn, company firm business, employee staff worker, "
    "customer client, country nation, nationality citizenship, city town, maker manufacturer make build, "
    "author write, population inhabitant, person people, start begin, order buy purchase, film movie, "
    "end finish, id identifier, type kind category, location place, height altitude elevation, flight fly, "
    "teacher instructor teach"
)
SYNONYMS = {word: group.split() for group in _SYNONYMS.split(", ") for word in group.split()}

# What an adjective measures, as words to look for in the attributes' names, the likeliest first. TIME is any date
# or year, and AMOUNT any quantity. A minus turns the scale round: the older, the earlier the birth.
TIME, AMOUNT = "TIME", "AMOUNT"
_SCALES = {
    ("old", "young new"): f"age -birth -{TIME}",
    ("late recent recently last", "early first"): TIME,
    ("large big", "small little"): f"size area capacity {AMOUNT}",
    ("high", "low"): "height altitude elevation",
    ("tall", "short"): "height",
    ("long", "short"): "length duration runtime distance",
    ("far", "near close"): "distance",
    ("wide", "narrow"): "width",
    ("deep", "shallow"): "depth",
    ("heavy", "light"): "weight mass tonnage",
    ("fast quick", "slow"): "speed",
    ("expensive costly dear", "cheap"): "price cost amount fee",
}
# These can also describe any attribute, as in "the highest price".
GENERAL_ADJECTIVES = frozenset({"large", "big", "small", "little", "high", "low", "long", "short", "late", "early"})
ADJECTIVES: dict[str, tuple[str, list[str]]] = {}
for _sides, _scale in _SCALES.items():
    for _direction, _adjectives in zip(("max", "min"), _sides, strict=True):
        for _adjective in _adjectives.split():
            ADJECTIVES.setdefault(_adjective, (_direction, []))[1].extend(_scale.split())

# Words that point to an attribute or relation which the question does not name.
POINTERS = {
    "when": [TIME],
    "where": ["location", "place", "address", "city", "town", "hometown", "country"],
    "how much": ["price", "cost", "amount", "fee"],
    "how many people": ["population"],
}
LOCATIONS = word_set("location located based situated headquarters headquartered")
MEMBERSHIPS = word_set("member employer employed employee")
_ENDS = {
    "origin source": "from, out of, leave, leave from, depart, depart from, take off from",
    "destination dest target": "to, into, arrive at, arrive in, land at, land in, leave for, depart for, depart to",
}
# Words that point to where something starts or ends. Their verbs may be in any form.
ROUTE_ENDS = {phrase: names.split() for names, phrases in _ENDS.items() for phrase in phrases.split(", ")}
# These say little more than "has", so they may stand for a link through any table, such as one of appointments.
LIGHT_VERBS = word_set("make do perform operate run serve offer provide handle take attend see receive")
# With an amount or a prize, these too mean "has": "won the most gold".
GAINING_VERBS = word_set("win earn score gain achieve make receive")
PRIZES = word_set("prize award medal trophy")
# Before a time, these point to a date or a year that has no more of a name than that: "built in 1990".
BEGINNING_VERBS = word_set("build make manufacture produce create found establish release publish")
# A verb that the vocabulary lacks may stand for a link that has no name of its own, unless it denies the link, or holds
# of only some links, as not every game that is played is won.
NARROWING_VERBS = word_set(
    "avoid ban cancel cease close decline delay deny dislike drop end exclude fail fire hate ignore leave lose miss "
    "quit refuse reject remove replace retire return skip stop win beat defeat pass approve finish complete"
)
# Words that a term's name can have and a question leave out.
SLIGHT_WORDS = word_set(
    "id identifier code key number num no count amount value name ref fk flag address index date year text details "
    "millions thousands mm cm m km g kg usd eur minutes seconds min sec ms"
)
# A text that is to be looked for comes after these.
TEXT_NOUNS = word_set("word letter string substring text")
KIND_WORDS = frozenset({"category", "type", "kind", "class"})
# What comes after these is no verb.
NOUN_FOLLOWS = word_set("the a an each every whose its their 's of many per")
