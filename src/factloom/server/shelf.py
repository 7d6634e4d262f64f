"""The knowledge bases that a server keeps open, each under the latest settings that are valid."""

import logging
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

from factloom.errors import Error
from factloom.knowledge_base import KnowledgeBase
from factloom.knowledge_base.access import check_prompt
from factloom.knowledge_base.engines import Engines
from factloom.server.relay import Relay
from factloom.settings import Settings, load_settings
from factloom.stores.record.choices import chosen_settings

_KEEPING = "The settings were not changed. %s"


@dataclass
class _Entry:
    kb: KnowledgeBase
    stamp: object


class Shelf:
    """Keeps the most recently used ones, and opens one again when its settings change.

    One that is dropped is not closed, as a request may still be using it. It owns nothing but memory.
    """

    def __init__(self, home: Path, arguments: dict[str, Any]) -> None:
        self._home, self._arguments = home, arguments
        self._file = home / "factloom.toml"
        self._read_at = _changed(self._file)
        self._settings = load_settings(home, "", arguments)
        check_prompt(self._settings)
        self.engines = Engines.open(home, self._settings)
        self._entries: OrderedDict[tuple[str, str], _Entry] = OrderedDict()
        self._lock = Lock()

    @property
    def settings(self) -> Settings:
        """The operator's, for no collection in particular."""
        if (changed := _changed(self._file)) != self._read_at:
            self._read_at = changed
            try:
                self._settings = load_settings(self._home, "", self._arguments)
            except Error as error:
                logging.getLogger("factloom").warning(_KEEPING, error)
        return self._settings

    def get(self, workspace: str, collection: str) -> KnowledgeBase:
        key = workspace, collection
        chosen = chosen_settings(self.engines.database, workspace)
        read_at = _changed(self._file)
        with self._lock:
            entry = self._entries.get(key)
            if entry is None or entry.stamp != _stamp(entry.kb, read_at, chosen):
                kb = self._open(workspace, collection, entry)
                entry = self._entries[key] = _Entry(kb, _stamp(kb, read_at, chosen))
            self._entries.move_to_end(key)
            while len(self._entries) > self._settings.open_collections:
                self._entries.popitem(last=False)
            return entry.kb

    def close(self) -> None:
        for entry in self._entries.values():
            entry.kb.close()
        self.engines.close()

    def _open(self, workspace: str, collection: str, earlier: _Entry | None) -> KnowledgeBase:
        try:
            kb = KnowledgeBase(self._home, collection, Relay(), self._arguments, workspace, self.engines)
            check_prompt(kb.settings)
        except Error as error:
            if earlier is None:
                raise
            logging.getLogger("factloom").warning(_KEEPING, error)
            return earlier.kb
        return kb


def _stamp(kb: KnowledgeBase, read_at: object, chosen: dict[str, Any]) -> object:
    """Changes whenever the settings' file, the workspace's choices or the prompt's file does."""
    return read_at, chosen, kb.settings.llm_prompt and _changed(kb.settings.llm_prompt)


def _changed(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
