"""`factloom.open`."""

import os
from pathlib import Path
from typing import Any, cast

from factloom.errors import Error
from factloom.knowledge_base import KnowledgeBase
from factloom.knowledge_base.core import PathLike
from factloom.progress import Progress


def open(
    home: PathLike | None = None,
    collection: str = "default",
    *,
    workspace: str = "default",
    token: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> KnowledgeBase:
    """Open the knowledge base in a folder, making it if need be, or at a server's URL. Other keywords are settings."""
    place = home or os.getenv("FACTLOOM_URL") or os.getenv("FACTLOOM_HOME") or ".factloom"
    if not (isinstance(place, str) and place.lower().startswith(("http://", "https://"))):
        if token is not None:
            raise Error("A token is for a server. Give its URL, starting with http:// or https://.")
        return KnowledgeBase(Path(place), collection, progress, settings, workspace)
    if settings:
        raise Error(f"A server has its own settings, so {', '.join(settings)} cannot be given. See `configure`.")
    if workspace != "default":
        raise Error("On a server the token says which workspace it is. Leave the workspace out.")

    from factloom.remote.client import Remote

    return cast(KnowledgeBase, Remote(place, collection, token, progress))
