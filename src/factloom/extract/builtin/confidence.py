"""How likely a proposal is to be right.

The weights are those of logistic regressions, fitted on sentences with known facts under thirteen ontologies.
"""

from collections.abc import Sequence

import regex

from factloom.extract.builtin.classes import Fit
from factloom.extract.builtin.english import root
from factloom.extract.builtin.grammar import is_apart, topic_of
from factloom.extract.builtin.mentions import Mention
from factloom.extract.builtin.proposal import Proposal
from factloom.extract.builtin.shapes import THINGS, Shape
from factloom.facts.calibration import log_odds, logistic

_PARSED, _PARSED_BUT_BEATEN = 0.85, 0.55
_BEATEN = 0.2


def object_odds(proposal: Proposal) -> float:
    """The log-odds that the object has this property, before any subject is known."""
    passage, slot, value, ranking = proposal.passage, proposal.slot, proposal.object, proposal.ranking
    near = ranking.ranker.kinds.nearness
    label, tags = slot.wordings[0].phrase, passage.tags
    last_end = max(tags.rfind(tag, 0, value.start) for tag in "NDYQZ") + 1
    before = passage.tokens[last_end : value.start][-4:]
    nouns = (token.text.lower() for token in passage.tokens if token.tag in "wz")
    label_roots = set(map(root, (*label.split(), *slot.range.noun.split())))
    relevance = ranking.relevance(slot, value.start, value.end)
    odds = (
        -3.9
        + 1.4 * proposal.answer
        - 0.5 * (proposal.asked and not proposal.answer)
        + 1.1 * bool(proposal.echo)
        + 1.6 * relevance
        - 1.8 * (ranking.most_relevance(slot.vocabulary, value.start, value.end) - relevance)
        + 0.6 * near(" ".join(token.text for token in before if token.tag not in "td.,(") or "is", label)
        + 0.6 * max((near(noun, slot.domain.noun or "thing") for noun in nouns), default=0)
        + (2.3 * near(value.text, label) if value.shape in THINGS else 0)
        - 0.225 * min(tags.count("N"), 8)
        - 0.9 * (value.shape is Shape.TEXT)
        - 0.7 * (not value.exact)
        # "The port" is not a port's name.
        - 3.6 * (value.text.islower() and not label_roots.isdisjoint(map(root, value.text.split())))
    )
    if value.shape is Shape.PHRASE:
        qualifies = tags[value.end : value.end + 1] in ("w", "z", "N")
        odds += -2.3 + 2.6 * near(value.text, slot.range.noun or label) + 1.5 * qualifies
    return odds


def subject_odds(proposal: Proposal, subject: Mention, fit: Fit, parsed: Sequence[Proposal]) -> float:
    """What the subject adds. `parsed` is what grammar found in the same passage."""
    passage, domain, kinds = proposal.passage, proposal.slot.domain, proposal.ranking.ranker.kinds
    # In "Karl Moe's wife died", it is not he who did.
    is_owner = bool(regex.fullmatch(r"s[wz]+[bhx]*v", passage.tags[subject.end : proposal.echo.start + 1]))
    return (
        1.0 * (subject.start == topic_of(passage.tags))
        - 1.0 * (subject.start > proposal.object.start)
        - 2.0 * is_owner
        - 0.6 * is_apart(passage.tokens, subject.start, proposal.object.start)
        - 0.6 * (fit is Fit.DOUBTFUL)
        + (0 if None in domain.kinds else 1.4 * (kinds.share(subject.text, domain.kinds) - 0.5))
        - 1.2 * kinds.is_nationality(subject.text)
        - 0.8 * any(each.object == subject for each in parsed)
        + 0.5 * any(each.subject == subject and each.slot.domain == domain for each in parsed)
    )


def of_parsed(proposal: Proposal, rivals: Sequence[Proposal]) -> float:
    """The confidence in what grammar found. Two labels can share an object, as in "written and directed by"."""
    beaten = any(each.promise - proposal.promise > _BEATEN * (each.echo != proposal.echo) for each in rivals)
    return _PARSED_BUT_BEATEN if beaten else _PARSED


def of_checked(proposal: Proposal, entailment: float, broad: bool) -> float:
    """The confidence in what the reader has checked, which is never above that in grammar.

    The weights were not fitted under a broad ontology, so there a fact always needs a review.
    """
    belief = logistic(-1.6 + 0.5 * proposal.odds + 0.67 * log_odds(0.01 + 0.98 * entailment))
    return min(_PARSED * belief, _PARSED_BUT_BEATEN if broad else _PARSED)
