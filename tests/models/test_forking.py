"""A program that has used a model and then forks, as `multiprocessing` and pre-forking servers do."""

import subprocess
import sys

import pytest
from scripted_model import Reply, ScriptedModel

PROGRAM = """
import multiprocessing, sys
from factloom.models.embedder import open_embedder
from factloom.models.language_model import LanguageModel
from factloom.models.reader import open_reader
from factloom.settings import Settings

settings = Settings(llm_model="tiny", llm_url=sys.argv[1])

def use():
    print({use}, flush=True)

use()
child = multiprocessing.get_context("fork").Process(target=use)
child.start()
child.join(60)
child.kill()
use()
"""
USES = {
    "endpoint": ('LanguageModel(settings).ask("Which port?", {}, dict).value["port"]', "Oda"),
    "reader": ('open_reader(settings).answer(["Tern calls at Oda. Where does Tern call?"])[0].text', "Oda"),
    "embedder": ('len(open_embedder(settings).embed(["Oda", "Vik"]))', "2"),
}


@pytest.mark.parametrize(("use", "expected"), USES.values(), ids=USES)
def test_parent_and_child_can_both_go_on_using_it(use, expected):
    with ScriptedModel(lambda prompt: Reply(content='{"port": "Oda"}')) as server:
        command = [sys.executable, "-c", PROGRAM.format(use=use), server.url]
        printed = subprocess.check_output(command, text=True, timeout=300)
    assert printed.split() == [expected] * 3
