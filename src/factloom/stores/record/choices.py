"""The settings that a workspace has chosen for itself."""

import json
from typing import Any

from factloom.stores.record.database import Database
from factloom.stores.record.layout import upsert


def chosen_settings(database: Database, workspace: str) -> dict[str, Any]:
    stored = database.value("SELECT settings FROM workspace_settings WHERE workspace = ?", [workspace])
    return dict(json.loads(stored)) if stored else {}


def choose_settings(database: Database, workspace: str, settings: dict[str, Any]) -> None:
    database.run(upsert("workspace_settings"), [workspace, json.dumps(settings)])
