"""Follows the manual as a reader would, in the working folder."""

import doctest
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from helpers import calls_in
from manual.pages import ROOT
from scripted_model import ScriptedModel
from serving import serving
from typer.testing import CliRunner

import factloom
from factloom.cli.main import app
from factloom.settings import load_settings

LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PROGRAMS = [Path(sys.executable).parent, ROOT / ".tools" / "trustgraph" / "bin"]
STRICT_SHELL = 'set -eo pipefail; curl() { command curl --fail --silent --show-error --noproxy "*" "$@"; }'


class Reader(ExitStack):
    """The model and the server that examples name are replaced by ones that it starts, on free ports."""

    def __enter__(self):
        path = os.pathsep.join([*map(str, PROGRAMS), os.environ["PATH"]])
        self.enter_context(patch.dict(os.environ, PATH=path))
        self.model = self.enter_context(ScriptedModel(calls_in))
        self.addresses = {"http://localhost:11434/v1": self.model.url}
        self.kb = self.enter_context(factloom.open())
        self.names = {"factloom": factloom, "kb": self.kb}
        return self

    def follow(self, block):
        if block.file:
            Path(block.file).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file).write_text(self._localised(block.text), encoding="utf-8")
        else:
            getattr(self, f"_{block.language}")(block.text)

    def _localised(self, text):
        for shown, real in self.addresses.items():
            text = text.replace(shown, real)
        others = [url for url in re.findall(r"https?://\S+", text) if not url.startswith((*self.addresses.values(),))]
        assert not others, "An example may reach only what the test has started."
        return text

    def _sh(self, text):
        for line in text.splitlines():
            self._command(line)

    def _console(self, text):
        for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
            printed = self._command(line)
            assert not shown or doctest.OutputChecker().check_output(shown, printed, LOOSELY), f"$ {line}\n{printed}"

    def _command(self, line):
        """A comment can say "exits with 1". Only a line that needs a shell gets one, as each process loads models."""
        words = shlex.split(line, comments=True)
        if words == ["factloom", "serve", "&"]:
            self.addresses["http://127.0.0.1:8750"] = self.enter_context(serving(".factloom")).url
            return ""
        line = self._localised(line)
        if words[:1] == ["factloom"] and not re.search(r"[|<>$&]", re.sub(r"'[^']*'", "", line)):
            code, printed = run(shlex.split(line, comments=True)[1:])
        elif words[:1] == ["export"]:
            code, printed = shell(f"{line}\nenv -0")
            variables = dict(pair.split("=", 1) for pair in printed.split("\0") if "=" in pair)
            os.environ.update({name: value for name, value in variables.items() if f" {name}=" in line})
        else:
            code, printed = shell(line)
        assert code == ("exits with 1" in line), f"$ {line}\n{printed}"
        return printed

    def _python(self, text):
        exec(self._localised(text), self.names)

    def _pycon(self, text):
        session, report = doctest.DocTestParser().get_doctest(self._localised(text), {}, "the example", None, 0), []
        session.globs = self.names
        results = doctest.DocTestRunner(optionflags=LOOSELY).run(session, out=report.append, clear_globs=False)
        assert results.attempted and not results.failed, "".join(report)

    def _sparql(self, text):
        assert self.kb.sparql(text).rows

    def _graphql(self, text):
        answer = self.kb.graphql(text)
        assert "errors" not in answer and all(answer["data"].values()), answer

    def _toml(self, text):
        with tempfile.TemporaryDirectory() as home:
            Path(home, "factloom.toml").write_text(text, encoding="utf-8")
            for collection in ["default", *re.findall(r"\[collections\.(\w+)]", text)]:
                load_settings(Path(home), collection, {}).named_stores()

    def _turtle(self, text):
        Path("ferries.ttl").write_text(Path("ferries.ttl").read_text() + text)
        self._command("factloom ontology add ferries.ttl")
        assert not self.kb.check_ontology()

    def _json(self, text):
        """One that is not saved to a file is an agent's configuration, or a model's reply."""
        content = json.loads(text)
        if "mcpServers" in content:
            check_usage(content["mcpServers"]["factloom"]["args"])
            return
        self.model.reply = lambda prompt: text
        quotes = " ".join(part["quote"] for part in content.get("passages") or content["rows"])
        with factloom.open(llm_model="scripted", llm_url=self.model.url) as kb:
            if "rows" in content:
                assert kb.extract_rows(quotes, schema="invoice")
            else:
                assert kb.add_text(quotes).accepted


def run(arguments):
    result = CliRunner().invoke(app, arguments, prog_name="factloom")
    if isinstance(result.exception, factloom.Error):
        return 1, f"{result.output}Error: {result.exception}\n"
    if not isinstance(result.exception, SystemExit | None):
        raise result.exception
    return result.exit_code, result.output


def shell(line):
    command = ["bash", "-c", f"{STRICT_SHELL}\n{line}"]
    done = subprocess.run(command, input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)
    return done.returncode, done.stdout


def check_usage(arguments):
    """The command and its options exist. Nothing is run."""
    code, printed = run([*arguments, "--help"])
    assert code == 0, printed
