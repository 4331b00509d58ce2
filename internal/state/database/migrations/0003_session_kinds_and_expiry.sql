-- A service's sessions and a proxy's stored history expire at different ages, so each sweeps only its own kind.
ALTER TABLE vouchgate_sessions ADD COLUMN IF NOT EXISTS kind text NOT NULL DEFAULT 'service';

-- The ids of a service's sessions that have expired, so that one that is used again does not start clean.
CREATE TABLE IF NOT EXISTS vouchgate_expired_sessions (
    id         text PRIMARY KEY,
    expired_at timestamptz NOT NULL DEFAULT now()
);
