-- What TrustGraph's clients keep in a workspace.

-- A deleted item stays, with no value, so that a collection which is behind learns of it.
CREATE TABLE config_items (
    workspace TEXT NOT NULL,
    type TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT,
    version INTEGER NOT NULL,
    PRIMARY KEY (workspace, type, key)
);

-- The collections that follow the config, and how far each has got.
CREATE TABLE config_followers (
    collection INTEGER PRIMARY KEY REFERENCES collections ON DELETE CASCADE,
    version INTEGER NOT NULL
);

CREATE TABLE collection_labels (
    collection INTEGER PRIMARY KEY REFERENCES collections ON DELETE CASCADE,
    label TEXT NOT NULL
);

-- A document is purged with the source that was last made of it.
CREATE TABLE library_documents (
    upload TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    id TEXT NOT NULL,
    metadata TEXT NOT NULL,
    chunks INTEGER NOT NULL,
    complete INTEGER NOT NULL,
    source INTEGER REFERENCES sources ON DELETE CASCADE,
    UNIQUE (workspace, id, complete)
);
CREATE INDEX library_documents_by_source ON library_documents (source);

-- `content` is Base64.
CREATE TABLE library_chunks (
    upload TEXT NOT NULL REFERENCES library_documents ON DELETE CASCADE,
    number INTEGER NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (upload, number)
);
