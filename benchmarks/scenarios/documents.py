"""The main job. The model answers at once. TrustGraph's replies skip HTTP, and its triples are not stored."""

import textwrap

from benchmarks.scenarios import made_up

TITLE, SIZES = "A PDF of {} pages, under 600 terms, with a language model that answers at once", (1, 10, 100)
PEER = "TrustGraph"
ADD = "PDF to cited facts"


def settings(services):
    return {"llm_model": "instant", "llm_url": services["model"], "search_embeddings": False}


def write(job):
    from reportlab.pdfgen.canvas import Canvas

    made_up.write_ontology(job, 600)
    chance, pdf = job.chance(), Canvas(str(job.inputs / "report.pdf"))
    ports, ships = made_up.names(chance, 20), iter(made_up.names(chance, 6 * job.size))
    for _ in range(job.size):
        page = pdf.beginText(60, 780)
        for _ in range(6):
            remarks = " ".join(made_up.remark(chance) for _ in range(4))
            page.textLines(
                [*textwrap.wrap(f"The ferry {next(ships)} calls at {chance.choice(ports)}. {remarks}", 85), ""]
            )
        pdf.drawText(page)
        pdf.showPage()
    pdf.save()


def ours(kb, job):
    kb.add_ontology(job.inputs / "ontology.ttl")
    kb.select("The terms are embedded first, as TrustGraph's are.")
    job.once(ADD, lambda: kb.add(job.inputs / "report.pdf"))


def peer(job):
    from pypdf import PdfReader
    from trustgraph.chunking.recursive import chunker

    from benchmarks.scenarios.trustgraph_parts import OntoRag, processor

    def reply(text):
        call = {"type": "relationship", "subject-type": "Ferry", "relation": "callsAt", "object-type": "Port"}
        return [call | {"subject": ship, "object": port} for ship, port in made_up.CALL.findall(text)]

    def add():
        for page in PdfReader(job.inputs / "report.pdf").pages:
            for chunk in splitter._recursive_split(page.extract_text(), 2000, 100):
                flow.extract(chunk)
        return {triple.s.iri for triple in flow.triples if (triple.p.iri or "").endswith("callsAt")}

    flow, splitter = OntoRag(job, reply), processor(chunker)
    flow.add_ontology()
    job.once(ADD, add)
