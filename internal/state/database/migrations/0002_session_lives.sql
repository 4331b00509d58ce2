-- An id can be used again once its session has ended. This tells those sessions apart, and
-- goes into the key of each.
ALTER TABLE vouchgate_sessions ADD COLUMN life text NOT NULL DEFAULT '';
