"""A sentence-embedding model in int8 ONNX form, run on this machine."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import numpy as np
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidGraph, InvalidProtobuf, NoSuchFile
from tokenizers import Tokenizer, Truncation

from factloom.errors import Error
from factloom.models.embedder import EmbeddingFailed, Vectors, unit_rows
from factloom.models.hub import model_files

TOKENIZER, WEIGHTS = "tokenizer.json", "onnx/model_quantized.onnx"
MAX_TOKENS = 256
BATCH_TOKENS = 256
TEXTS_AT_ONCE = 8192
_UNUSABLE = (Fail, InvalidArgument, InvalidGraph, InvalidProtobuf, NoSuchFile)

_networks: dict[str, "Network"] = {}
_loading = Lock()


def load_network(model: str, name: str, cache_dir: Path) -> "Network":
    """Loaded once a process, and shared."""
    with _loading:
        if name not in _networks:
            try:
                _networks[name] = Network(model_files(model, [TOKENIZER, WEIGHTS]), cache_dir)
            except Error as error:
                raise EmbeddingFailed(str(error)) from error
            except (OSError, ValueError, *_UNUSABLE) as error:
                raise EmbeddingFailed(f"The model {model} cannot be loaded: {error}. Check embedding_model.") from error
        return _networks[name]


class Network:
    def __init__(self, folder: Path, cache_dir: Path) -> None:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._session = _open_rewritten(folder / WEIGHTS, cache_dir / "embedders")
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._dimension = self._run([self._tokenizer.encode("").ids]).shape[1]

    def embed(self, texts: Sequence[str], threads: int | None) -> Vectors:
        if len(texts) == 1:  # As a search is. Starting a thread would add a tenth to its time.
            return self._run([self._tokenizer.encode(texts[0]).ids])
        vectors = np.empty((len(texts), self._dimension), np.float32)
        # Whole batches run side by side: they are too small to gain from sharing one between threads.
        with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
            for start in range(0, len(texts), TEXTS_AT_ONCE):
                ids = [self._tokenizer.encode(text).ids for text in texts[start : start + TEXTS_AT_ONCE]]
                batches = list(_batches(ids))
                results = pool.map(self._run, ([ids[row] for row in rows] for rows in batches))
                for rows, result in zip(batches, results, strict=True):
                    vectors[start:][rows] = result
        return vectors

    def _run(self, batch: list[list[int]]) -> Vectors:
        ids = np.array(batch, np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs if name in given})[0]
        return unit_rows(tokens.mean(axis=1))


def _batches(ids: list[list[int]]) -> Iterator[list[int]]:
    """The rows of each batch. Its texts have one length, so no time goes on padding."""
    by_length = defaultdict(list)
    for row, text in enumerate(ids):
        by_length[len(text)].append(row)
    for length, rows in by_length.items():
        size = BATCH_TOKENS // max(length, 1)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def _open_rewritten(weights: Path, folder: Path) -> onnxruntime.InferenceSession:
    status = weights.stat()
    key = sha256(repr((weights.resolve(), status.st_size, status.st_mtime_ns)).encode()).hexdigest()
    kept = folder / f"{key[:32]}.onnx"
    with suppress(*_UNUSABLE):
        return _session(kept)

    from factloom.models.quantising import scale_each_token

    network = scale_each_token(weights)
    session = _session(network)
    with suppress(OSError):  # Without a cache it only takes longer to start.
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            Path(scratch, kept.name).write_bytes(network)
            Path(scratch, kept.name).replace(kept)
    return session


def _session(network: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
