"""factloom demo."""

from dataclasses import replace
from pathlib import Path

import typer

from factloom.cli.facts import print_facts
from factloom.cli.output import print_json, print_rows, tell
from factloom.cli.queries import print_result
from factloom.cli.questions import print_answer
from factloom.cli.session import Json, knowledge_base
from factloom.errors import Error

app = typer.Typer()

_EXAMPLE = Path(__file__).parent.parent / "demo"
_ROUGH_NAME = "Skjaervaag Harbour"
_QUESTIONS = ("Which ships that call at Oda are over 900 tons?", "What is the average depth of the ports on Storoy?")


@app.command()
def demo(context: typer.Context, as_json: Json = False) -> None:
    """Build the bundled example and query it.

    It goes in the collection "demo", apart from your own data.
    """
    context.obj = replace(context.obj, collection="demo")
    kb = knowledge_base(context, create=True)
    tell(f"The example is in {_EXAMPLE}. A first run downloads about 1 GB of models.")
    kb.add_ontology(_EXAMPLE / "ferries.ttl")
    for path in sorted((_EXAMPLE / "documents").iterdir()):
        if failed := kb.add_text(path.read_text(encoding="utf-8"), path.name).failed:
            raise Error(f"{failed[0].source}: {failed[0].reason}")
    with (_EXAMPLE / "ports.csv").open("rb") as table:
        kb.add(table, name="ports.csv")
    query = (_EXAMPLE / "query.rq").read_text(encoding="utf-8")
    facts, held, result = kb.facts(), kb.review(), kb.sparql(query)
    matches, answers = kb.find(_ROUGH_NAME, "ports", limit=1), kb.ask_all(_QUESTIONS)
    if as_json:
        print_json({"facts": facts, "held": held, "sparql": result, "matches": matches, "answers": answers})
        return
    _heading("Accepted facts")
    print_facts(facts)
    _heading("Held for review")
    print_facts(held)
    _heading("SPARQL: the ships that call at Oda")
    print(query)
    print_result(result)
    _heading(f"In the table of ports, the row nearest {_ROUGH_NAME!r}")
    for row in (row for match in matches for row in match.rows):
        print_rows(list(row), [list(row.values())])
    for question, answer in zip(_QUESTIONS, answers, strict=True):
        _heading(question)
        print_answer(replace(answer, query=""))
    tell(
        '\nTry `factloom --collection demo ask "Who founded Norline?"`, '
        "or start on your own with `factloom ontology add FILE`."
    )


def _heading(text: str) -> None:
    typer.secho(f"\n{text}\n", bold=True, underline=True)
