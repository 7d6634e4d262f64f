"""A real Ollama on loopback, serving a tiny model.

Install it with: micromamba create -y -p .tools/ollama -c conda-forge 'ollama=0.24.0=cpu*'
"""

import os
import select
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import snapshot_download

MODEL = "smol"
_WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
_BUNDLED = Path(__file__).parents[1] / ".tools" / "ollama" / "bin"


@contextmanager
def ollama_server(folder):
    """Gives the base URL. On leaving, checks that Ollama tried to reach nothing outside."""
    program = shutil.which("ollama") or shutil.which("ollama", path=_BUNDLED)
    assert program, f"ollama is not installed. {__doc__.splitlines()[-1]}"
    weights = snapshot_download(_WEIGHTS, allow_patterns=["*.json", "model.safetensors", "merges.txt"])
    # Ollama does not follow the links of the hub's cache.
    shutil.copytree(weights, folder / "weights")
    (folder / "Modelfile").write_text("FROM ./weights\nPARAMETER num_thread 1\n")
    port = _free_port()
    # Requests for other hosts would go to this proxy, which forwards nothing.
    with socket.create_server(("127.0.0.1", 0)) as dead_end, (folder / "log").open("w") as log:
        proxy = f"http://127.0.0.1:{dead_end.getsockname()[1]}"
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "OLLAMA_HOST": f"127.0.0.1:{port}",
            "OLLAMA_MODELS": str(folder / "models"),
            "OLLAMA_NO_CLOUD": "1",
            "HTTP_PROXY": proxy,
            "HTTPS_PROXY": proxy,
        }
        options = {"env": environment, "cwd": folder, "stdout": log, "stderr": log}
        server = subprocess.Popen([program, "serve"], **options)
        try:
            _wait_for(port, server, folder / "log")
            subprocess.run([program, "create", MODEL, "-f", "Modelfile"], check=True, timeout=120, **options)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            _stop(server)
        assert not select.select([dead_end], [], [], 0)[0], "Ollama tried to reach another host"


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_for(port, server, log):
    deadline = time.monotonic() + 30
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise AssertionError(f"Ollama did not start:\n{log.read_text()}")


def _stop(server):
    server.terminate()
    try:
        server.wait(10)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()
