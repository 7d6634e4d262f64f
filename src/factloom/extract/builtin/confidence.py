"""How likely a proposal is to be right."""

import math

from factloom.extract.builtin.proposals import Proposal


def signals(proposal: Proposal) -> dict[str, float]:
    return {
        "bias": 1.0,
        "parsed": proposal.parsed,
        "relevance": proposal.relevance,
        "entailment": math.log((proposal.entailment + 0.01) / (1.01 - proposal.entailment)),
        "object": proposal.object_probability,
        "subject": proposal.subject_probability,
        "lead": max(-0.5, min(0.5, proposal.lead)),
    }


_WEIGHTS = {"bias": -4.2, "parsed": 0, "relevance": 0.4, "entailment": 0.9, "object": 0, "subject": 0.7, "lead": 2.1}


def confidence(proposal: Proposal) -> float:
    if proposal.parsed:
        return 0.85 if proposal.lead > -0.2 else 0.55
    return 1 / (1 + math.exp(-sum(_WEIGHTS[name] * value for name, value in signals(proposal).items())))
