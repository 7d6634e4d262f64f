"""The local model that answers questions about a passage: Flan-T5, as int8, on CTranslate2."""

import ctypes
import hashlib
import os
import platform
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from threading import Lock, Timer
from typing import Any

import numpy as np

from factloom.errors import Error
from factloom.models.hub import model_files
from factloom.settings import Settings
from factloom.telemetry import measured

_FILES = ("config.json", "model.safetensors", "tokenizer.json")
_CONVERSION_VERSION = 1
_BATCH_TOKENS = 1024
IDLE_SECONDS = 60


@dataclass(frozen=True)
class Reply:
    text: str
    """Characters that the model has no token for are missing."""
    probability: float
    complete: bool
    """False if it was cut off at the limit."""


class Reader:
    """Prompts of up to about 400 words are read whole."""

    def __init__(self, model: str, cache_dir: Path, threads: int | None) -> None:
        self._name, self._cache_dir, self._threads = model, cache_dir, threads
        self._unloading: Timer | None = None
        # A forked process cannot use its parent's model, or even free it: the model's threads are not there.
        self._model_by_process: dict[int, Any] = {}
        self._loading_by_process: dict[int, Lock] = {}  # A lock that is held at a fork stays held in the child.

    def answer(self, prompts: Sequence[str], most_tokens: int = 32) -> list[Reply]:
        """The likeliest reply to each prompt."""
        results = self._decode(prompts, max_decoding_length=most_tokens, return_scores=True, length_penalty=0)
        found = ((result.hypotheses[0], result.scores[0]) for result in results)
        return [
            Reply("".join(tokens).replace("▁", " ").strip(), float(np.exp(score)), len(tokens) < most_tokens)
            for tokens, score in found
        ]

    def choose(self, prompts: Sequence[str], options: Sequence[str]) -> list[list[float]]:
        """For each prompt, how belief is shared among the options, which must begin with different words."""
        if not prompts:
            return []
        first_tokens = [self._tokenizer.encode(option).ids[0] for option in options]
        shares = []
        for found in self._decode(prompts, max_decoding_length=1, return_logits_vocab=True):
            logits = np.array(found.logits[0][0]).ravel()[first_tokens]
            weights = np.exp(logits - logits.max())
            shares.append((weights / weights.sum()).tolist())
        return shares

    @measured("reader_model")
    def _decode(self, prompts: Sequence[str], **options: Any) -> list[Any]:
        if not prompts:
            return []
        sources = [self._tokens(prompt) for prompt in prompts]
        if self._unloading:
            self._unloading.cancel()
        results: list[Any] = self._model().translate_batch(
            sources, beam_size=1, max_batch_size=_BATCH_TOKENS, batch_type="tokens", disable_unk=True, **options
        )
        timer = self._unloading = Timer(IDLE_SECONDS, self._unload)
        timer.daemon = True
        timer.start()
        return results

    def _unload(self) -> None:
        """The model is half of a server's memory, and loads again in half a second."""
        self._model_by_process.pop(os.getpid(), None)
        if platform.libc_ver()[0] == "glibc":  # It keeps freed memory until it is told to give it back.
            ctypes.CDLL(None).malloc_trim(0)

    def _tokens(self, prompt: str) -> list[str]:
        # A "</s>" in the user's text must not end the prompt.
        tokens = self._tokenizer.tokenize(prompt, add_special_tokens=False)
        return [token for token in tokens if token not in ("</s>", "<pad>")] + ["</s>"]

    @cached_property
    def _folder(self) -> Path:
        return _converted(self._name, self._cache_dir)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_file(self._folder / "tokenizer.json").compile()

    def _model(self) -> Any:
        process = os.getpid()
        with self._loading_by_process.setdefault(process, Lock()):
            if (model := self._model_by_process.get(process)) is None:
                model = self._model_by_process[process] = self._load()
            return model

    def _load(self) -> Any:
        from ctranslate2 import Translator

        # Loading ties OpenMP's threads to the calling one, which would wait for them for ever after a fork.
        with ThreadPoolExecutor(1) as apart:
            loading = apart.submit(Translator, str(self._folder), compute_type="int8", intra_threads=self._threads or 0)
            return loading.result()


_shared_reader = cache(Reader)


def open_reader(settings: Settings) -> Reader:
    """The first prompt on a machine fetches and converts the model; the first in a process loads it."""
    return _shared_reader(settings.reader_model, settings.cache_dir, settings.threads)


def _converted(model: str, cache_dir: Path) -> Path:
    from filelock import FileLock

    # A model from the hub is known by its name alone, so that its download is not needed again.
    weights = Path(model).expanduser() / "model.safetensors"
    identity = (str(weights.resolve()), weights.stat().st_mtime_ns) if weights.is_file() else model
    folder = cache_dir / "readers" / hashlib.sha256(repr((identity, _CONVERSION_VERSION)).encode()).hexdigest()[:16]
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                _convert_into(folder, model_files(model, _FILES))
    except OSError as error:
        raise Error(
            f"The reader model could not be saved in {folder.parent}: {error}. "
            "It needs 250 MB; make room, or set cache_dir to another folder."
        ) from error
    return folder


def _convert_into(folder: Path, source: Path) -> None:
    from factloom.models.reader_conversion import convert

    # Only the holder of the lock is here, so what a killed process left behind can be written over.
    unfinished = folder.with_suffix(".unfinished")
    unfinished.mkdir(exist_ok=True)
    convert(source, unfinished)
    for path in unfinished.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    unfinished.rename(folder)
