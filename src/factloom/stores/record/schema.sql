-- `collection` is a hash of the workspace and the collection's name, so no query has to look it up.

-- One random id, which tells this record from any other that uses the same servers.
CREATE TABLE identity (id TEXT NOT NULL);

CREATE TABLE collections (
    collection INTEGER PRIMARY KEY,
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    -- Indexes are rebuilt when the epoch changes, and patched when only the version does.
    epoch TEXT NOT NULL,
    version INTEGER NOT NULL DEFAULT 0,
    ontology_digest TEXT NOT NULL DEFAULT '',
    -- The settings under which the claims were judged.
    base_iri TEXT NOT NULL DEFAULT '',
    min_confidence REAL NOT NULL DEFAULT 0,
    UNIQUE (workspace, name)
);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection INTEGER NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    digest TEXT NOT NULL,
    recipe TEXT NOT NULL,
    extractor TEXT NOT NULL,
    complete INTEGER NOT NULL,
    added TEXT NOT NULL,
    pages TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (collection, name)
);

-- What an extractor gave for a chunk. It is kept by source name, as it is saved before the source is.
CREATE TABLE extractions (
    collection INTEGER NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    candidates TEXT NOT NULL,
    PRIMARY KEY (collection, source, key)
);
CREATE INDEX extractions_by_key ON extractions (collection, key);

-- An extracted claim is its proposal; the other columns can be worked out again. Loaded data has no proposal.
CREATE TABLE claims (
    id INTEGER PRIMARY KEY,
    collection INTEGER NOT NULL,
    source INTEGER NOT NULL,
    proposal TEXT,
    -- 0 extracted, 1 mapped from a row, 2 loaded as RDF.
    origin INTEGER NOT NULL DEFAULT 0,
    verdict TEXT NOT NULL DEFAULT 'accepted',
    reason TEXT NOT NULL DEFAULT '',
    confidence REAL NOT NULL DEFAULT 1,
    decided INTEGER NOT NULL DEFAULT 0,
    repaired INTEGER NOT NULL DEFAULT 0,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL,
    subject_mention INTEGER,
    object_mention INTEGER,
    subject TEXT,
    predicate TEXT,
    object TEXT,
    datatype TEXT,
    -- The id of the statement, where it was extracted or is held.
    fact TEXT,
    -- Where a reviewer has looked at it: the confidence that it would otherwise have.
    reviewed REAL,
    -- The verdict, unless the claims of the whole collection overrule it for the reason in `problem`.
    status TEXT NOT NULL DEFAULT 'accepted',
    problem TEXT,
    rivals TEXT
);
CREATE INDEX claims_by_source ON claims (source);
CREATE INDEX claims_by_subject ON claims (collection, subject, predicate, object);
CREATE INDEX claims_by_object ON claims (collection, object, predicate) WHERE datatype = '';
CREATE INDEX claims_overruled ON claims (collection, subject, predicate, object) WHERE problem IS NOT NULL;
CREATE INDEX claims_by_fact ON claims (fact) WHERE fact IS NOT NULL;
CREATE INDEX claims_reviewed ON claims (collection, reviewed) WHERE reviewed IS NOT NULL;
CREATE INDEX claims_waiting ON claims (collection, CAST(coalesce(rivals, '[]') != '[]' AS INTEGER), confidence DESC, fact)
    WHERE status = 'held';

-- Each distinct mention once. Only those with `uses` (by accepted claims) shape an entity.
CREATE TABLE mentions (
    collection INTEGER NOT NULL,
    name_key TEXT NOT NULL,
    id INTEGER NOT NULL,
    mention TEXT NOT NULL,
    claims INTEGER NOT NULL,
    uses INTEGER NOT NULL,
    entity TEXT NOT NULL,
    types TEXT NOT NULL,
    alias TEXT,
    PRIMARY KEY (collection, name_key, id)
) WITHOUT ROWID;
CREATE INDEX mentions_by_entity ON mentions (collection, entity);
CREATE INDEX mentions_by_id ON mentions (collection, id);
CREATE INDEX mentions_by_alias ON mentions (collection, alias) WHERE alias IS NOT NULL;

-- The names of declared individuals. The lowest rank is the label.
CREATE TABLE individuals (
    collection INTEGER NOT NULL,
    source INTEGER NOT NULL,
    iri TEXT NOT NULL,
    name_key TEXT NOT NULL,
    name TEXT NOT NULL,
    rank INTEGER NOT NULL
);
CREATE INDEX individuals_by_name ON individuals (collection, name_key);
CREATE INDEX individuals_by_iri ON individuals (collection, iri);
CREATE INDEX individuals_by_source ON individuals (source);

-- What a source's rows, their schemas and the ontology were when the rows were last made into claims.
CREATE TABLE mappings (
    source INTEGER PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    fingerprint TEXT NOT NULL
);

-- The version at which what is known of a node last changed, within the epoch.
CREATE TABLE changes (
    collection INTEGER NOT NULL,
    node TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (collection, node)
) WITHOUT ROWID;
CREATE INDEX changes_by_version ON changes (collection, version);
