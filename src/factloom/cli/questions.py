"""factloom ask."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from factloom.cli.facts import quote_line
from factloom.cli.output import harmless, print_json, print_rows, tell
from factloom.cli.session import Csv, Json, knowledge_base, query_text

if TYPE_CHECKING:
    from factloom.knowledge_base import KnowledgeBase
    from factloom.questions.answers import Answer, Translation

app = typer.Typer()

_SHOWN_ROWS = 50
_SHOWN_CITATIONS = 8


@app.command()
def ask(
    context: typer.Context,
    questions: Annotated[list[str], typer.Argument(help="In quotes; - reads one a line.")],
    to: Annotated[
        str | None, typer.Option(metavar="LANGUAGE", help="Only translate: graphql, sql, sparql or cypher.")
    ] = None,
    approve: Annotated[bool, typer.Option("--approve", help="Keep this reading of the question.")] = False,
    unapprove: Annotated[bool, typer.Option("--unapprove", help="Forget an approved reading.")] = False,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Answer a plain question, with its query and sources."""
    if approve and unapprove:
        raise typer.BadParameter("give either --approve or --unapprove")
    kb = knowledge_base(context)
    from_input = questions == ["-"]
    asked = [line for line in query_text("-").split("\n") if line.strip()] if from_input else _requoted(questions)
    single = len(asked) == 1 and not from_input
    for question in asked:
        if approve:
            kb.approve(question)
        elif unapprove:
            kb.unapprove(question)
    if to:
        translations = [kb.translate(question, language=to.lower()) for question in asked]
        if as_json:
            print_json(translations[0] if single else translations)
        else:
            _print_translations(translations)
    elif as_json:
        print_json(kb.ask(asked[0]) if single else kb.ask_all(asked))
    else:
        _answer(kb, asked, single, as_csv)


def _requoted(arguments: list[str]) -> list[str]:
    """Arguments of one word each are one question that was typed without its quotes."""
    return arguments if any(" " in argument for argument in arguments) else [" ".join(arguments)]


def _print_translations(translations: "list[Translation]") -> None:
    for translation in translations:
        print(harmless(translation.query))
        if translation.variables:
            print(f"# variables: {json.dumps(translation.variables)}")


def _answer(kb: "KnowledgeBase", questions: list[str], single: bool, as_csv: bool) -> None:
    if single and kb.settings.wording_model and not as_csv:
        # The model's words are shown as they come.
        answer = kb.ask(questions[0], on_text=lambda piece: print(harmless(piece), end="", flush=True))
        print_answer(replace(answer, text="", notes=[]))
        return
    for question, answer in zip(questions, kb.ask_all(questions), strict=True):
        if not single:
            tell(f"\n{question.strip()}")
        if as_csv:
            _print_csv(answer)
        else:
            print_answer(answer)


def print_answer(answer: "Answer") -> None:
    if len(answer.columns) > 1 and answer.rows and answer.text:
        print_rows(answer.columns, _labelled(answer)[:_SHOWN_ROWS])
        if len(answer.rows) > _SHOWN_ROWS:
            print(f"... and {len(answer.rows) - _SHOWN_ROWS:,} more, which --csv lists.")
        for note in answer.notes:
            print(harmless(note))
    else:
        typer.secho(harmless(answer.text), bold=answer.answered)
    if answer.answered and answer.citations:
        print("\nSources:")
        for evidence in answer.citations[:_SHOWN_CITATIONS]:
            typer.echo(f"  {quote_line(evidence)}")
        if len(answer.citations) > _SHOWN_CITATIONS:
            print(f"  ... and {len(answer.citations) - _SHOWN_CITATIONS:,} more, which --json lists")
    if answer.query:
        typer.secho(harmless(f"\nRead as: {answer.reading}\n\n{answer.query}"), dim=True)


def _print_csv(answer: "Answer") -> None:
    if not answer.answered:
        tell(answer.text)
        return
    print_rows(answer.columns, _labelled(answer), as_csv=True)
    for note in answer.notes:
        tell(note)


def _labelled(answer: "Answer") -> list[list[object]]:
    return [[answer.labels.get(cell, cell) if isinstance(cell, str) else cell for cell in row] for row in answer.rows]
