"""The settings that a workspace has chosen for itself."""

import json
from typing import Any

from factloom.stores.record.database import Database


def chosen_settings(database: Database, workspace: str) -> dict[str, Any]:
    row = database.run("SELECT settings FROM workspace_settings WHERE workspace = ?", [workspace]).fetchone()
    return dict(json.loads(row[0])) if row else {}


def choose_settings(database: Database, workspace: str, settings: dict[str, Any]) -> None:
    sql = "INSERT INTO workspace_settings VALUES (?, ?) ON CONFLICT (workspace) DO UPDATE SET settings = ?"
    database.run(sql, [workspace, *[json.dumps(settings)] * 2])
