-- A job, or a shard of one. Times are in milliseconds since 1970.
CREATE TABLE jobs (
    id        INTEGER PRIMARY KEY,
    -- Of a shard: its job, and the turn on which that was split.
    parent    BIGINT,
    batch     BIGINT,
    kind      TEXT NOT NULL,
    lane      TEXT NOT NULL,
    task      TEXT NOT NULL,
    -- What a worker needs to know beyond the task.
    plan      TEXT,
    -- queued, running, split (waiting for its shards), done, failed or cancelled
    state     TEXT NOT NULL DEFAULT 'queued',
    -- Each return to the queue takes a new ticket. `announced` is the last one given to apalis.
    ticket    BIGINT NOT NULL DEFAULT 1,
    announced BIGINT NOT NULL DEFAULT 0,
    due       BIGINT NOT NULL DEFAULT 0,
    -- Counts the claims. Only the worker that made the last one may publish.
    turn      BIGINT NOT NULL DEFAULT 0,
    attempts  BIGINT NOT NULL DEFAULT 0,
    worker    TEXT,
    stage     TEXT,
    -- A shard's share of its stage, in any unit.
    weight    BIGINT NOT NULL DEFAULT 0,
    log       TEXT NOT NULL DEFAULT '[]',
    error     TEXT,
    created   BIGINT NOT NULL,
    changed   BIGINT NOT NULL
);
CREATE INDEX jobs_by_parent ON jobs (parent, state);
CREATE INDEX jobs_by_state ON jobs (state);

CREATE TABLE workers (
    name    TEXT PRIMARY KEY,
    worker  TEXT NOT NULL,
    -- When it counts as lost, unless it has reported again.
    expires BIGINT NOT NULL
);
