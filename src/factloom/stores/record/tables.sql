-- One for each schema. `layout` lists the files that hold its rows, and `revision` changes with either.
CREATE TABLE row_tables (
    collection INTEGER NOT NULL,
    name TEXT NOT NULL,
    revision TEXT NOT NULL,
    definition TEXT NOT NULL,
    layout TEXT NOT NULL,
    PRIMARY KEY (collection, name)
);

-- Changes with any table of the collection, so that one look-up tells a reader whether its view is current.
CREATE TABLE row_states (
    collection INTEGER PRIMARY KEY,
    token TEXT NOT NULL
);

CREATE TABLE schema_versions (
    collection INTEGER NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    definition TEXT NOT NULL,
    PRIMARY KEY (collection, name, version)
);

-- What a source gives to one table. A workbook can give to several.
CREATE TABLE parts (
    collection INTEGER NOT NULL,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    schema TEXT NOT NULL,
    rows INTEGER NOT NULL,
    refused INTEGER NOT NULL,
    -- The same file might now give other rows, so adding it again is not passed over.
    stale INTEGER NOT NULL,
    -- How many of its rows have given way to another source's.
    replaced INTEGER NOT NULL,
    PRIMARY KEY (source, schema)
);
CREATE INDEX parts_by_schema ON parts (collection, schema);

-- Rows that were refused together, under one header.
CREATE TABLE refusals (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL,
    schema TEXT NOT NULL,
    header TEXT NOT NULL,
    FOREIGN KEY (source, schema) REFERENCES parts ON DELETE CASCADE
);
CREATE INDEX refusals_by_part ON refusals (source, schema);

CREATE TABLE refused_rows (
    refusal INTEGER NOT NULL REFERENCES refusals ON DELETE CASCADE,
    line INTEGER NOT NULL,
    reason TEXT NOT NULL,
    cells TEXT NOT NULL
);
CREATE INDEX refused_rows_by_line ON refused_rows (refusal, line);

-- A segment is noted here before it is sent to Cassandra, and forgotten once it is deleted there. So what a killed
-- load or a removed collection has left can be found, and nothing of another record's is ever touched.
CREATE TABLE row_placements (
    -- NULL once the collection is removed.
    collection INTEGER,
    segment TEXT PRIMARY KEY,
    keyspace TEXT NOT NULL,
    owner TEXT NOT NULL,
    schema TEXT NOT NULL,
    rows INTEGER NOT NULL
);
CREATE INDEX row_placements_by_collection ON row_placements (collection);
