CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    skill TEXT NOT NULL,
    started TEXT NOT NULL,
    -- A digest of the site and the values: equal for runs that would make the same change.
    work TEXT NOT NULL,
    -- For a row of a table, a digest of the file, the values and how often they came before.
    row TEXT,
    -- JSON, without secrets: what was asked, how it ended (NULL until it has), and where it could go on.
    request TEXT NOT NULL,
    result TEXT,
    progress TEXT
) STRICT;

CREATE INDEX runs_by_work ON runs (skill, work);
CREATE INDEX runs_by_row ON runs (skill, row);

-- One row is written before each commit step. An outcome of NULL means that nobody knows what it did.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    step TEXT NOT NULL,
    summary TEXT NOT NULL,
    outcome TEXT CHECK (outcome IN ('written', 'not written'))
) STRICT;

CREATE INDEX journal_by_run ON journal (run);
