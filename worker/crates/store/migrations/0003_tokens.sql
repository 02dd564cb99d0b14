-- A secret is never stored, only its hash. A revoked token stays, as a record of who had access.
CREATE TABLE tokens (
    id    TEXT PRIMARY KEY,
    hash  TEXT NOT NULL UNIQUE,
    token TEXT NOT NULL
);

-- Browsers that are signed in, each until a moment in Unix seconds.
CREATE TABLE sessions (
    hash     TEXT PRIMARY KEY,
    token_id TEXT NOT NULL,
    ends     BIGINT NOT NULL
);
