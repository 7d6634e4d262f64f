"""The gate beside pySHACL, on the same facts and the same rules.

    python benchmarks/gate.py [FACTS]

pySHACL is handed a parsed graph and checks types, datatypes and cardinality. The gate is handed text and
candidates: it also resolves terms, reads values and finds the evidence, and `add_text` goes on to resolve entities,
settle conflicts and store the result.
"""

import io
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import pyshacl
import rdflib

import factloom
from factloom import Candidate
from factloom.facts.claims import Assertion, Proposal
from factloom.facts.evidence.source_text import Support
from factloom.facts.gate import Gate

ONTOLOGY = Path(factloom.__file__).parent / "demo" / "ferries.ttl"
SHAPES = """
@prefix : <http://example.org/ferries#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
[] a sh:NodeShape ; sh:targetSubjectsOf :operatedBy, :callsAt, :homePort, :tonnage ; sh:class :Ship .
[] a sh:NodeShape ; sh:targetClass :Ship ; sh:not [ sh:class :Port ], [ sh:class :Company ], [ sh:class :Person ] ;
   sh:property [ sh:path :operatedBy ; sh:class :Company ], [ sh:path :callsAt ; sh:class :Port ],
               [ sh:path :homePort ; sh:class :Port ; sh:maxCount 1 ],
               [ sh:path :tonnage ; sh:datatype xsd:integer ; sh:maxCount 1 ] .
[] a sh:NodeShape ; sh:targetClass :Port ; sh:not [ sh:class :Company ], [ sh:class :Person ] .
[] a sh:NodeShape ; sh:targetClass :Company ; sh:not [ sh:class :Person ] .
"""
Result = TypeVar("Result")


class RulesAlone(Gate):
    """Finding the evidence is work that pySHACL has no part in."""

    def _support(self, assertion: Assertion, proposal: Proposal) -> Support:
        return Support(0, 0, "")


def fleet(facts: int) -> list[Candidate]:
    """One ship in twenty is given a second tonnage, and one in twenty a port for its operator."""
    chance = random.Random(1)

    def name() -> str:
        return "".join(chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(4)).title()

    ports, companies = ([name() for _ in range(facts // 40 + 1)] for _ in range(2))
    candidates: list[Candidate] = []
    while len(candidates) < facts:
        ship, tons, company = name(), chance.randrange(100, 9000), chance.choice(companies)
        port, home = chance.choice(ports), chance.choice(ports)
        operator_type = "Port" if chance.random() < 0.05 else "Company"
        candidates += [
            Candidate(ship, "operatedBy", company, "Ferry", operator_type, f"{ship} is operated by {company}."),
            Candidate(ship, "callsAt", port, "Ferry", "Port", f"{ship} calls at {port}."),
            Candidate(ship, "homePort", home, "Ferry", "Port", f"The home port of {ship} is {home}."),
        ]
        for value in (tons, tons + 1)[: 2 if chance.random() < 0.05 else 1]:
            candidates.append(Candidate(ship, "tonnage", f"{value:,}", "Ferry", None, f"{ship} weighs {value:,} tons."))
    return candidates[:facts]


def timed(name: str, facts: int, work: Callable[[], Result]) -> Result:
    started = time.process_time()
    result = work()
    print(f"{name:32} {facts / (time.process_time() - started):9,.0f} facts a CPU second")
    return result


def main(facts: int) -> None:
    candidates = fleet(facts)
    text = "\n\n".join(candidate.quote or "" for candidate in candidates)
    with TemporaryDirectory() as home, factloom.open(home) as kb:
        kb.add_ontology(ONTOLOGY)
        kb.add_text(text[:2000], "warm-up", candidates=candidates[:40])
        kb.remove("warm-up")
        for title, kind in (("gate: terms and rules", RulesAlone), ("gate: terms, rules and evidence", Gate)):
            gate = kind(text, kb.ontology(), kb.settings, lambda name: [], {})
            timed(title, facts, partial(gate.judge, map(Proposal, candidates)))
        report = timed("add_text: all of it, and storing", facts, lambda: kb.add_text(text, candidates=candidates))
        kb.export(output := io.BytesIO(), "ntriples")
    graph, shapes = rdflib.Graph().parse(data=output.getvalue(), format="nt"), rdflib.Graph().parse(data=SHAPES)
    conforms, _, _ = timed("pySHACL", report.accepted, lambda: pyshacl.validate(graph, shacl_graph=shapes))
    print(f"{report.accepted:,} accepted, {len(report.held):,} held, {len(report.rejected):,} rejected; {conforms=}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000)
