CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    body TEXT NOT NULL
);

CREATE INDEX events_by_stream ON events (stream, id);
