"""Times a load through Pulsar with one extraction worker and with four, against a model that takes a second.

    python -m benchmarks.workers [--chunks 120] [--postgres]

Each worker is a process that makes one call at a time. TEST_PULSAR_URL names a broker that already runs.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from helpers import SHIPS, calls_in
from scripted_model import Reply, ScriptedModel
from servers.postgres_server import Postgres
from servers.pulsar_server import Pulsar

import factloom

CHUNKS_A_FILE = 10


def write_files(folder: Path, chunks: int) -> Path:
    folder.mkdir()
    for first in range(0, chunks, CHUNKS_A_FILE):
        ships = range(first, min(first + CHUNKS_A_FILE, chunks))
        (folder / f"{first}.txt").write_text("\n\n".join(f"Ship{n} calls at {folder.name}." for n in ships))
    return folder


def start_worker(stack: ExitStack, home: Path, settings: dict[str, object], *stages: str) -> None:
    options = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    command = [sys.executable, "-m", "factloom", "--home", str(home), *options, "worker", *stages]
    worker = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
    stack.callback(worker.terminate)
    assert worker.stderr and worker.stderr.readline().startswith("Working")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chunks", type=int, default=120)
    parser.add_argument("--postgres", action="store_true", help="keep the record in PostgreSQL")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        model = stack.enter_context(ScriptedModel(lambda prompt: Reply(content=calls_in(prompt), delay=1)))
        settings: dict[str, object] = {"llm_model": "scripted", "llm_url": model.url, "llm_concurrency": 1}
        settings |= {"chunk_size": 30, "search_embeddings": False, "threads": 1}
        settings["pulsar_url"] = os.getenv("TEST_PULSAR_URL") or stack.enter_context(Pulsar(folder)).url
        if arguments.postgres:
            settings["record_url"] = stack.enter_context(Postgres(folder)).url
        kb = stack.enter_context(factloom.open(folder / "kb", **settings))
        kb.add_ontology(SHIPS)
        start_worker(stack, kb.home, settings, "read", "write")
        seconds, running = {}, 0
        for workers in (1, 4):
            for _ in range(workers - running):
                start_worker(stack, kb.home, settings, "extract")
            running = workers
            kb.add(write_files(folder / f"Warm{workers}", 3 * workers))  # Each loads its models.
            files, started = write_files(folder / f"Port{workers}", arguments.chunks), time.perf_counter()
            assert kb.add(files).accepted == arguments.chunks
            seconds[workers] = time.perf_counter() - started
            print(f"{workers} of them: {seconds[workers]:.1f} s for {arguments.chunks} chunks")
        print(f"Four workers are {seconds[1] / seconds[4]:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
