-- An id can be used again once its session has ended. This tells those sessions apart, and
-- goes into the key of each. The column is there already if vouchgate_migrations was emptied.
ALTER TABLE vouchgate_sessions ADD COLUMN IF NOT EXISTS life text NOT NULL DEFAULT '';
