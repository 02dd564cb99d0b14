-- What is current. Moving a pointer is the last step of publishing.
CREATE TABLE pointers (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE review_events (
    id      TEXT PRIMARY KEY,
    list_id TEXT NOT NULL,
    event   TEXT NOT NULL
);
CREATE INDEX review_events_by_list ON review_events (list_id);

CREATE TABLE lists (
    id        TEXT PRIMARY KEY,
    list      TEXT NOT NULL,
    -- The model and data that scored a saved shortlist. Null for a portfolio, which follows the data.
    issued_by TEXT
);

-- A saved shortlist's own copy of its patents, which needs no artefact to be read.
CREATE TABLE list_entries (
    list_id   TEXT NOT NULL REFERENCES lists (id),
    patent_id TEXT NOT NULL,
    entry     TEXT NOT NULL,
    PRIMARY KEY (list_id, patent_id)
);
