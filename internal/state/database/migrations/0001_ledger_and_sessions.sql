-- One row. Writers lock it.
CREATE TABLE vouchgate_ledger_head (
    single     boolean PRIMARY KEY DEFAULT true CHECK (single),
    checkpoint bytea,
    segments   bigint[]
);
INSERT INTO vouchgate_ledger_head DEFAULT VALUES;

-- Lines are hashed byte for byte, so they are neither text nor jsonb.
CREATE TABLE vouchgate_ledger (
    seq  bigint PRIMARY KEY,
    line bytea NOT NULL
);

CREATE TABLE vouchgate_sessions (
    caller  text NOT NULL,
    id      text PRIMARY KEY,
    entries bigint NOT NULL DEFAULT 0,
    used_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON vouchgate_sessions (caller);

CREATE TABLE vouchgate_session_entries (
    session  text NOT NULL REFERENCES vouchgate_sessions ON DELETE CASCADE,
    position bigint NOT NULL,
    sealed   bytea NOT NULL,
    PRIMARY KEY (session, position)
);
