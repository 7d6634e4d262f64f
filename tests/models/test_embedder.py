import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from factloom.errors import Error
from factloom.models.embedder import EmbeddingFailed, open_embedder
from factloom.models.hub import model_files
from factloom.settings import Settings

MODEL = Settings().embedding_model
FILES = ["tokenizer.json", "onnx/model_quantized.onnx"]
TEXTS = ["ferry", "boat", "tax", "", " ", "港", "[SEP]", "Tern calls at Oda.", "Gull calls at Vik.", "word " * 5000]


@pytest.fixture
def model_folder(tmp_path):
    (tmp_path / "model/onnx").mkdir(parents=True)
    for name in FILES:
        shutil.copy(model_files(MODEL, FILES) / name, tmp_path / "model" / name)
    return tmp_path / "model"


def test_related_texts_are_closer():
    ferry, boat, tax = open_embedder(Settings()).embed(TEXTS[:3])
    assert ferry @ boat > ferry @ tax + 0.2


def test_a_vector_has_length_one_and_the_same_bits_in_any_batch():
    embedder = open_embedder(Settings(threads=2))
    together = embedder.embed(TEXTS)
    assert together.dtype == np.float32
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    with ThreadPoolExecutor(3) as pool:
        alone = np.vstack(list(pool.map(open_embedder(Settings(threads=1)).embed, [[text] for text in TEXTS])))
    assert np.array_equal(together, alone)


def test_no_texts_need_no_model():
    assert open_embedder(Settings(embedding_model="not a model")).embed([]).shape == (0, 0)


def test_a_folder_gives_the_same_vectors_even_with_no_cache_to_write(model_folder, tmp_path):
    (tmp_path / "file").touch()
    embedder = open_embedder(Settings(embedding_model=str(model_folder), cache_dir=tmp_path / "file"))
    assert np.array_equal(embedder.embed(TEXTS), open_embedder(Settings()).embed(TEXTS))


def test_a_replaced_model_has_another_name_and_a_damaged_cache_is_rebuilt(model_folder, tmp_path):
    settings = Settings(embedding_model=str(model_folder), cache_dir=tmp_path / "cache")
    first = open_embedder(settings)
    vectors = first.embed(TEXTS[:3])
    (kept,) = (tmp_path / "cache/embedders").iterdir()
    whole = kept.read_bytes()
    kept.write_bytes(whole[:100_000])
    shutil.copy(model_folder / FILES[1], model_folder / "onnx/another.onnx")
    second = open_embedder(settings)
    assert second.name != first.name
    assert np.array_equal(second.embed(TEXTS[:3]), vectors)
    assert kept.read_bytes() == whole


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", [None, b"", b"not a model"])
def test_a_broken_model_is_named(model_folder, tmp_path, name, content):
    (model_folder / name).unlink()
    if content is not None:
        (model_folder / name).write_bytes(content)
    with pytest.raises(EmbeddingFailed, match=str(model_folder)):
        open_embedder(Settings(embedding_model=str(model_folder), cache_dir=tmp_path)).embed(["ferry"])


def test_a_missing_folder_is_not_taken_for_a_hub_name(tmp_path):
    with pytest.raises(Error, match="neither a folder nor a name on the model hub"):
        model_files(str(tmp_path / "gone"), FILES)


def in_a_process(code, **variables):
    code = f"import sys; from factloom.models.hub import model_files; {code}"
    return subprocess.run([sys.executable, "-c", code], env=os.environ | variables, capture_output=True, text=True)


def test_cached_files_are_found_without_loading_an_http_client():
    folder = model_files(MODEL, FILES)
    result = in_a_process(f"print(model_files({MODEL!r}, {FILES}), 'httpx2' in sys.modules)")
    assert result.stdout.strip() == f"{folder} False"


def test_the_runtime_s_telemetry_is_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    result = in_a_process("import os, factloom.models.embedding_network; print(os.getenv('ORT_DISABLE_TELEMETRY'))")
    assert result.stdout.strip() == "1"


def test_a_model_that_cannot_be_fetched_says_what_to_do(tmp_path):
    result = in_a_process(f"model_files({MODEL!r}, {FILES})", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert "factloom.errors.Error" in result.stderr.splitlines()[-1]
    assert "name a folder that holds tokenizer.json" in result.stderr.splitlines()[-1]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, request))
        rows = [{"index": index, "embedding": [len(text), 1, 0]} for index, text in enumerate(request["input"])]
        status, body = self.server.reply or (200, json.dumps({"data": rows[::-1]}))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply, server.url = [], None, f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_an_endpoint_gives_unit_rows_of_its_own_dimension_in_order(server):
    vectors = open_embedder(Settings(embedding_url=server.url, embedding_model="m")).embed(["x" * n for n in range(70)])
    assert vectors.shape == (70, 3)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert np.allclose(vectors[:, 0] / vectors[:, 1], [1, *range(1, 70)])
    assert [(path, request["model"]) for path, _, request in server.requests] == [("/v1/embeddings", "m")] * 3


@pytest.mark.parametrize(("key", "sent"), [(None, "Bearer none"), ("ours", "Bearer ours")])
def test_openai_variables_are_not_sent(server, monkeypatch, key, sent):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nauthorization: Bearer private")
    open_embedder(Settings(embedding_url=server.url, embedding_key=key)).embed(["ferry"])
    ((_, headers, _),) = server.requests
    assert headers.get_all("Authorization") == [sent]
    assert "private" not in str(headers)


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (401, '{"error": "the key k3y is wrong"}', r"answered 401: .*the key \[key\] is wrong"),
        (500, "down", "answered 500"),
        (200, "<html>", "something other than embeddings"),
        (200, '{"data": [{"embedding": [NaN]}, {"embedding": [1]}]}', "something other than embeddings"),
        (200, '{"data": []}', "one vector of the same length"),
        (200, '{"data": [{"embedding": [1]}, {"embedding": [1, 2]}]}', "one vector of the same length"),
        (200, '{"data": [{"embedding": []}, {"embedding": []}]}', "one vector of the same length"),
    ],
)
def test_a_bad_reply_is_explained(server, status, body, said):
    server.reply = status, body
    with pytest.raises(EmbeddingFailed, match=f"{said}.*Check embedding_url"):
        open_embedder(Settings(embedding_url=server.url, embedding_key="k3y")).embed(["a", "b"])


@pytest.mark.parametrize("url", ["http://127.0.0.1:{port}/v1", "127.0.0.1:{port}", "http://127.0.0.1:port"])
def test_an_endpoint_that_cannot_be_reached_is_named(url):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(EmbeddingFailed, match=r"127\.0\.0\.1.* cannot be reached"):
            open_embedder(Settings(embedding_url=url.format(port=silent.getsockname()[1]))).embed(["a"])
