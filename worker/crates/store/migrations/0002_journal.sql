-- What people do to a case or a classifier, in the order in which they did it.
CREATE TABLE journal (
    position INTEGER PRIMARY KEY,
    kind     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    entry    TEXT NOT NULL
);
CREATE INDEX journal_by_subject ON journal (kind, subject, position);

-- What each journal starts from.
CREATE TABLE journal_subjects (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    opening TEXT NOT NULL,
    PRIMARY KEY (kind, subject)
);
