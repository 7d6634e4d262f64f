-- Every version of an ontology is kept, even after its removal. At most one of each is current.
CREATE TABLE ontology_versions (
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    is_current INTEGER NOT NULL,
    added TEXT NOT NULL,
    note TEXT NOT NULL,
    -- The path that it was read from, if any.
    origin TEXT NOT NULL,
    file TEXT NOT NULL,
    PRIMARY KEY (collection, name, version)
);
