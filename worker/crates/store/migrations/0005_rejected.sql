-- How many rows of an upload its import could not use, and has kept for download.
ALTER TABLE jobs ADD COLUMN rejected BIGINT NOT NULL DEFAULT 0;
