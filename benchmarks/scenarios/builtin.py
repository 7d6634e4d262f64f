"""Extraction with no language model, which no peer offers."""

from benchmarks.scenarios import made_up

TITLE, SIZES = "{} sentences, with the built-in extractor", (3, 30, 300)
SENTENCES = (
    "The ferry {} is operated by {} Lines and calls at {}.",
    "Captain Ada {} commands the ferry {}, whose home port is {}.",
    "The ship {}, launched on 3 May 1998, weighs 1,250 tons and sails between {} and {}.",
)


def settings(services):
    return {"search_embeddings": False}


def write(job):
    names = made_up.names(job.chance(), 3 * job.size)
    sentences = (SENTENCES[number % 3].format(*names[3 * number :]) for number in range(job.size))
    (job.inputs / "fleet.txt").write_text("\n\n".join(sentences))


def ours(kb, job):
    kb.add_ontology(made_up.FERRIES)
    job.once("Text to cited facts", lambda: kb.add(job.inputs / "fleet.txt"))
