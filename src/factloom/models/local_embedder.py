"""A sentence-embedding model in ONNX form, run on this machine."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from threading import Lock

import numpy as np

from factloom.errors import Error
from factloom.models.embedder import EmbeddingFailed, Vectors, unit_rows
from factloom.models.hub import model_files

TOKENIZER, WEIGHTS = "tokenizer.json", "onnx/model_quantized.onnx"
MAX_TOKENS = 256


class LocalEmbedder:
    def __init__(self, model: str, threads: int | None) -> None:
        self.name = model
        self._threads = threads or os.cpu_count() or 1
        self._loading = Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, 0), np.float32)
        with self._loading:
            network = self._network
        with ThreadPoolExecutor(self._threads) as pool:
            return unit_rows(np.stack(list(pool.map(network.run, texts))))

    @cached_property
    def _network(self) -> "_Network":
        try:
            return _Network(self.name)
        except Error as error:
            raise EmbeddingFailed(str(error)) from error


class _Network:
    def __init__(self, model: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        folder = model_files(model, [TOKENIZER, WEIGHTS])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options, ["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]

    def run(self, text: str) -> Vectors:
        # One text at a time: an int8 model scales a whole batch together, so a vector would depend on its neighbours.
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: Vectors = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)
        return vector
