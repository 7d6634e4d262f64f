"""Making an ontology ready, and choosing from it the terms that a chunk of 2,000 characters needs."""

from benchmarks.scenarios import made_up

TITLE, SIZES = "An ontology of {} terms", (30, 300, 3000)
PEER = "TrustGraph"
ADD, SELECT = "Add and embed an ontology", "Select terms for a chunk"


def settings(services):
    return {}


def write(job):
    made_up.write_ontology(job, job.size)


def chunks(job):
    chance = job.chance()
    return lambda _: " ".join(made_up.remark(chance) for _ in range(28))


def ours(kb, job):
    def add():
        kb.add_ontology(job.inputs / "ontology.ttl")
        kb.select("The first text has the terms embedded.")

    job.once(ADD, add)
    chunk = chunks(job)
    job.often(SELECT, lambda turn: kb.select(chunk(turn)))


def peer(job):
    from benchmarks.scenarios.trustgraph_parts import OntoRag

    flow, chunk = OntoRag(job), chunks(job)
    job.once(ADD, flow.add_ontology)
    job.often(SELECT, lambda turn: flow.select(chunk(turn)))
