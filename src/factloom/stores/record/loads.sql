-- Work that has been handed to workers. Messages only tell them to look here, so one that comes twice does no harm.

-- One `add`, or one submission from another program.
CREATE TABLE loads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    -- The same for the same command on the same files.
    key TEXT NOT NULL,
    created TEXT NOT NULL,
    request TEXT NOT NULL,
    -- open, closed, or embedding: the texts that it brought have been sent to the embedder.
    state TEXT NOT NULL DEFAULT 'open',
    tokens INTEGER NOT NULL DEFAULT 0,
    -- Why no more chunks are extracted, and why nothing more is done at all.
    capped TEXT,
    error TEXT
);
CREATE INDEX loads_by_key ON loads (collection, key);
CREATE INDEX loads_by_state ON loads (collection, state, created);

-- One source of a load. A name has at most one, so a newer submission or a removal voids all messages of the older.
CREATE TABLE tickets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    load INTEGER NOT NULL REFERENCES loads ON DELETE CASCADE,
    collection INTEGER NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    file_name TEXT NOT NULL,
    digest TEXT NOT NULL,
    state TEXT NOT NULL,
    ended INTEGER NOT NULL DEFAULT 0,
    pieces INTEGER NOT NULL DEFAULT 0,
    chunks INTEGER NOT NULL DEFAULT 0,
    waiting INTEGER NOT NULL DEFAULT 0,
    estimated_seconds REAL NOT NULL DEFAULT 0,
    estimated_tokens INTEGER NOT NULL DEFAULT 0,
    -- Its lines of the report, as JSON.
    reading TEXT,
    writing TEXT,
    UNIQUE (collection, name)
);
CREATE INDEX tickets_in_order ON tickets (load, ended, id);
CREATE INDEX tickets_by_kind ON tickets (load, ended, kind);
CREATE INDEX tickets_by_state ON tickets (load, ended, state);

-- A file in base64, until it is read.
CREATE TABLE ticket_pieces (
    ticket INTEGER NOT NULL REFERENCES tickets ON DELETE CASCADE,
    number INTEGER NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (ticket, number)
);

CREATE TABLE ticket_documents (
    ticket INTEGER PRIMARY KEY REFERENCES tickets ON DELETE CASCADE,
    document TEXT NOT NULL
);

-- A chunk is done when it has either what was `found` under a `key`, or a `failure`.
CREATE TABLE ticket_chunks (
    ticket INTEGER NOT NULL REFERENCES tickets ON DELETE CASCADE,
    number INTEGER NOT NULL,
    -- The tokens set aside for it under the load's cap.
    reserved INTEGER NOT NULL DEFAULT 0,
    key TEXT,
    failure TEXT,
    found TEXT,
    chunk TEXT NOT NULL,
    PRIMARY KEY (ticket, number)
);
CREATE INDEX ticket_chunks_reserved ON ticket_chunks (ticket) WHERE reserved > 0;

-- When a name was last submitted or removed. `name` is a hash, as this outlives the source and the collection.
CREATE TABLE name_times (
    name INTEGER PRIMARY KEY,
    time TEXT NOT NULL
);

CREATE TABLE dead_letters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL,
    topic TEXT NOT NULL,
    reason TEXT NOT NULL,
    collection INTEGER,
    source TEXT NOT NULL,
    ticket INTEGER REFERENCES tickets ON DELETE CASCADE,
    chunk INTEGER,
    properties TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX dead_letters_by_ticket ON dead_letters (ticket);
