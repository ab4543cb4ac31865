-- What a team server cannot make again. It is apart from the cache, which may be deleted.

CREATE TABLE tokens (
  digest BLOB PRIMARY KEY, -- SHA-256 of the token, which is 256 random bits.
  name BLOB NOT NULL UNIQUE, -- Stays taken after a revocation, since results are recorded under it.
  may_write INTEGER NOT NULL,
  created INTEGER NOT NULL, -- Microseconds since 1970, as are the other times.
  revoked INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- Jobs that are waiting for a worker, or with one. The queue only says which to look at.
CREATE TABLE jobs (
  key BLOB NOT NULL UNIQUE, -- SHA-256 of the spec.
  spec BLOB NOT NULL, -- A JobSpec.
  wanted INTEGER NOT NULL, -- When a client last asked for it.
  attempts INTEGER NOT NULL DEFAULT 0,
  leased_until INTEGER NOT NULL DEFAULT 0, -- 0 unless a worker has it.
  is_published INTEGER NOT NULL DEFAULT 0
) STRICT;
