"""How likely a proposal is to be right."""

import math

from factloom.extract.builtin.proposal import Proposal

_PARSED, _PARSED_BUT_BEATEN = 0.85, 0.55
_BEATEN = -0.2
_WIDEST_LEAD = 0.5
# A logistic regression, fitted on sentences with known facts under nine ontologies.
_WEIGHTS = {
    "bias": -3.9,
    "strained": -0.8,
    "relevance": 0.35,
    "entailment": 0.63,
    "object": 0.95,
    "subject": 0.65,
    "lead": 1.3,
}


def confidence(proposal: Proposal) -> float:
    if proposal.parsed:
        return _PARSED_BUT_BEATEN if proposal.outdone or proposal.lead < _BEATEN else _PARSED
    return 1 / (1 + math.exp(-sum(_WEIGHTS[name] * value for name, value in signals(proposal).items())))


def signals(proposal: Proposal) -> dict[str, float]:
    return {
        "bias": 1.0,
        "strained": proposal.is_strained,
        "relevance": proposal.relevance,
        "entailment": math.log((proposal.entailment + 0.01) / (1.01 - proposal.entailment)),
        "object": proposal.object_probability,
        "subject": proposal.subject_probability,
        "lead": max(-_WIDEST_LEAD, min(_WIDEST_LEAD, proposal.lead)),
    }
