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
    """Open a collection of a knowledge base. Close it when done, or use it in a `with` block.

    `home` is a folder, which is made if need be, or a server's URL. By default it is FACTLOOM_URL, FACTLOOM_HOME or
    ./.factloom. A server needs a `token`, which can also be in the URL or in FACTLOOM_TOKEN.

    `workspace` chooses a tenant of a shared home, and `progress` is told how long jobs are going. Any other keyword is
    a setting, such as `llm_model`.
    """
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
