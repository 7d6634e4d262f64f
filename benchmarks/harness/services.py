"""What scenarios need beside their files. The servers are those that the tests use."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from scripted_model import ScriptedModel, facts_reply
from servers.cassandra_server import Cassandra

from benchmarks.scenarios.made_up import CALL
from factloom import Candidate
from factloom.models.hub import model_files
from factloom.settings import Settings

_EMBEDDER = ["onnx/model.onnx", "onnx/model_quantized.onnx", "tokenizer.json"]
_EMBEDDER += ["config.json", "tokenizer_config.json", "special_tokens_map.json"]


def start_services(stack: ExitStack, cassandra: bool) -> dict[str, str]:
    folder = Path(stack.enter_context(TemporaryDirectory()))
    published = model_files(Settings().embedding_model, _EMBEDDER)
    # fastembed wants the model beside its configuration.
    for name in _EMBEDDER:
        (folder / Path(name).name).symlink_to(published / name)
    services = {"embedder": str(folder), "model": stack.enter_context(ScriptedModel(_calls)).url}
    if cassandra:
        node = Cassandra(folder, heap="2g", commitlog_sync="periodic", commitlog_sync_period="10s")
        services["cassandra"] = os.getenv("TEST_CASSANDRA_URL") or stack.enter_context(node).url
    return services


def _calls(prompt: str) -> str:
    """A model that answers at once, so that only the work around it is timed."""
    return facts_reply(*(Candidate(m[1], "callsAt", m[2], "Ferry", "Port", m[0]) for m in CALL.finditer(prompt)))
