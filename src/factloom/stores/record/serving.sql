-- What a server keeps. Times are ISO 8601, in UTC.

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created TEXT NOT NULL,
    revoked TEXT
);

-- It holds no argument and no message, so nothing from a source.
CREATE TABLE audit (
    time TEXT NOT NULL,
    workspace TEXT NOT NULL,
    token_id TEXT NOT NULL,
    token_name TEXT NOT NULL,
    operation TEXT NOT NULL,
    collection_name TEXT NOT NULL,
    outcome TEXT NOT NULL,
    milliseconds REAL NOT NULL
);
CREATE INDEX audit_by_workspace ON audit (workspace, time);
CREATE INDEX audit_by_time ON audit (time);

-- `job` is JSON.
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    created TEXT NOT NULL,
    ended INTEGER NOT NULL,
    job TEXT NOT NULL,
    cancelled INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX jobs_by_collection ON jobs (collection, created);

-- The settings that a workspace has chosen for itself, as JSON.
CREATE TABLE workspace_settings (
    workspace TEXT PRIMARY KEY,
    settings TEXT NOT NULL
);
