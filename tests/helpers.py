import io
import os
import re
import subprocess
import sys
from pathlib import Path

from scripted_model import facts_reply

from factloom import Candidate

SHIPS = Path(__file__).with_name("ships.ttl")
NS = "http://example.org/ships#"
TURTLE = "".join(line for line in SHIPS.read_text().splitlines(keepends=True) if line.startswith("@prefix"))


def state(kb, name, *statements, confidence=1.0):
    """Adds a text with a plain sentence for each "Tern:Ferry callsAt Oda:Port". Underscores stand for spaces."""
    candidates, sentences = [], []
    for statement in statements:
        subject, predicate, object = (word.replace("_", " ") for word in statement.split())
        (subject, _, subject_type), (object, _, object_type) = subject.partition(":"), object.partition(":")
        sentences.append(f"{subject} has {predicate} {object} today.")
        candidates.append(
            Candidate(subject, predicate, object, subject_type or None, object_type or None, sentences[-1], confidence)
        )
    return kb.add_text("\n\n".join(sentences), name, candidates=candidates)


def said(facts):
    return sorted(map(str, facts))


def column(kb, query):
    return sorted(row[0] for row in kb.sparql(query).rows)


def exported(kb, **options):
    output = io.BytesIO()
    kb.export(output, "nquads", **options)
    return sorted(output.getvalue().decode().splitlines())


def queried(kb):
    """Everything that SPARQL can see."""
    return sorted(kb.sparql("SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }").rows, key=repr)


def calls_in(prompt):
    """The reply of a model that understands one kind of sentence."""
    found = re.finditer(r"(\w+) calls at (\w+)\.", prompt)
    return facts_reply(*(Candidate(m[1], "callsAt", m[2], "Ship", "Port", m[0]) for m in found))


def start(folder, *arguments, model=None, **options):
    """Starts the real command line in a folder. With a model, each short paragraph is a chunk."""
    settings = {"LLM_MODEL": "scripted", "LLM_URL": model.url, "CHUNK_SIZE": "30"} if model else {}
    environment = os.environ | {f"FACTLOOM_{name}": value for name, value in settings.items()} | options.pop("env", {})
    command = [sys.executable, "-m", "factloom", *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, cwd=folder, env=environment, encoding="utf-8", **pipes, **options)


def run(folder, *arguments, input=None, code=0, **options):
    process = start(folder, *arguments, **options)
    out, err = process.communicate(input, timeout=300)
    assert process.returncode == code, err
    assert "Traceback" not in err
    return subprocess.CompletedProcess(arguments, code, out, err)
