-- `key` is made of the names in a claim. A correction also has the `proposal` that the reviewer wrote.
CREATE TABLE decisions (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    key TEXT NOT NULL,
    accept INTEGER NOT NULL,
    teaches INTEGER NOT NULL,
    proposal TEXT,
    UNIQUE (source, key)
);

-- What reviewers have said of who is who. The keys are the name keys of the two mentions.
CREATE TABLE links (
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name_key TEXT NOT NULL,
    mention TEXT NOT NULL,
    other_key TEXT NOT NULL,
    other TEXT NOT NULL,
    PRIMARY KEY (collection, name_key, kind, mention, other)
);
CREATE INDEX links_by_other ON links (collection, other_key);

-- Only those loaded from files. Reviewed ones are read from the claims, so they go when their source does.
CREATE TABLE examples (
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    file TEXT NOT NULL,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    triples TEXT NOT NULL,
    PRIMARY KEY (collection, file, number)
);
