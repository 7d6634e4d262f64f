"""Which properties any prose is likely to state, whatever its words: "Ann Cole (CFO)" gives a job title unannounced."""

import math
from collections import Counter

import numpy as np
from Stemmer import Stemmer

from factloom.ontology.selection.lexicon import Lexicon, Numbers
from factloom.ontology.selection.wording import name_words
from factloom.ontology.terms import Property

# In log-odds.
EVERYDAY_NAME = 3.5
CENTRAL_DOMAIN = 1.0

# A line each for people, organisations, places, events, works and messages, goods, and anything.
_EVERYDAY_WORDS = """
birth born death died nationality spouse parent child children sibling job title occupation role alumni award
founder owner own acquired employer employee works member leader head sub subsidiary organization organisation company
location located place headquarters home residence address city country contained capital population
date start end dissolution organizer organiser sponsor participant performer winner
author creator created director actor publisher published released genre language about sender recipient
manufacturer operator customer brand price cost material color colour weight height length width
name alternate alternative number part predecessor successor email telephone phone url website
"""


def generality(lexicon: Lexicon) -> Numbers:
    """What each property gains by a name of everyday words, and by a domain that many other properties point to."""
    stems = Stemmer("en").stemWords
    everyday = set(stems(_EVERYDAY_WORDS.split()))
    properties = {index: term for index, term in enumerate(lexicon.terms) if isinstance(term, Property)}
    pointed_to = Counter(iri for term in properties.values() for group in term.range for iri in group)
    most = max(pointed_to.values(), default=1)

    def centrality(classes: frozenset[str]) -> float:
        return min(1, math.log1p(sum(pointed_to[iri] for iri in classes)) / math.log1p(most))

    gains = np.zeros(len(lexicon.terms), np.float32)
    for index, term in properties.items():
        is_everyday = everyday.issuperset(stems(name_words(term.label)))
        gains[index] = EVERYDAY_NAME * is_everyday + CENTRAL_DOMAIN * min(map(centrality, term.domain), default=1)
    return gains
