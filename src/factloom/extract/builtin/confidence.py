"""How likely a proposal is to be right."""

import math

from factloom.extract.builtin.proposals import Proposal


def signals(proposal: Proposal) -> dict[str, float]:
    return {
        "bias": 1.0,
        "parsed": proposal.parsed,
        "relevance": proposal.ranked.relevance,
        "entailment": math.log((proposal.entailment + 0.01) / (1.01 - proposal.entailment)),
        "object": proposal.object_probability,
        "subject": proposal.subject_probability,
        "lead": max(-0.5, min(0.5, proposal.lead)),
    }


_WEIGHTS = {"bias": -5, "parsed": 1.5, "relevance": 1, "entailment": 0.5, "object": 1, "subject": 1, "lead": 1.5}


def confidence(proposal: Proposal) -> float:
    return 1 / (1 + math.exp(-sum(_WEIGHTS[name] * value for name, value in signals(proposal).items())))
