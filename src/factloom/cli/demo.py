"""factloom demo."""

from dataclasses import replace
from pathlib import Path

import typer

from factloom.cli.facts import print_facts, print_result
from factloom.cli.output import print_json, tell
from factloom.cli.session import Json, knowledge_base
from factloom.errors import Error

app = typer.Typer()

_EXAMPLE = Path(__file__).parent.parent / "demo"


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
        for failure in kb.add_text(path.read_text(encoding="utf-8"), path.name).failed:
            raise Error(f"{failure.source}: {failure.reason}")
    query = (_EXAMPLE / "query.rq").read_text(encoding="utf-8")
    facts, held, result = kb.facts(), kb.review(), kb.sparql(query)
    if as_json:
        print_json({"facts": facts, "held": held, "query": query, "result": result})
        return
    _heading("Accepted facts")
    print_facts(facts)
    _heading("Held for review")
    print_facts(held)
    _heading("Which ships call at Oda?")
    print(query)
    print_result(result)
    tell("\nTry `factloom --collection demo facts Tern`, or start on your own with `factloom ontology add FILE`.")


def _heading(text: str) -> None:
    typer.secho(f"\n{text}\n", bold=True, underline=True)
