-- The build cache. Digests and keys are SHA-256; records are messages from proto/sinew/v1/cache.proto.

-- A job finds its inputs as it runs, so a look-up has two steps. These are the lists of paths that a job has read.
CREATE TABLE input_lists (
  id INTEGER PRIMARY KEY,
  job_key BLOB NOT NULL,
  paths BLOB NOT NULL, -- Each ends in a zero byte.
  UNIQUE (job_key, paths)
) STRICT;

CREATE TABLE results (
  id INTEGER PRIMARY KEY,
  key BLOB NOT NULL UNIQUE, -- Over the job's key and each input's path and digest.
  input_list INTEGER NOT NULL REFERENCES input_lists,
  last_used INTEGER NOT NULL, -- Microseconds since 1970.
  checksum BLOB NOT NULL, -- Over the key and the record.
  record BLOB NOT NULL -- A JobResult.
) STRICT;
CREATE INDEX results_by_use ON results (last_used);
CREATE INDEX results_by_input_list ON results (input_list);

-- Artifacts' contents, by the digest of the whole. Each chunk is one Zstandard frame with its own checksum.
CREATE TABLE chunks (
  digest BLOB NOT NULL,
  position INTEGER NOT NULL, -- From 0.
  data BLOB NOT NULL,
  UNIQUE (digest, position)
) STRICT;

CREATE TABLE result_blobs (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  digest BLOB NOT NULL,
  PRIMARY KEY (result, digest)
) STRICT, WITHOUT ROWID;
CREATE INDEX result_blobs_by_digest ON result_blobs (digest);

-- Deleting a result takes with it whatever only that result used.
CREATE TRIGGER drop_unused_chunks AFTER DELETE ON result_blobs
WHEN NOT EXISTS (SELECT 1 FROM result_blobs WHERE digest = old.digest)
BEGIN
  DELETE FROM chunks WHERE digest = old.digest;
END;

CREATE TRIGGER drop_unused_input_list AFTER DELETE ON results
WHEN NOT EXISTS (SELECT 1 FROM results WHERE input_list = old.input_list)
BEGIN
  DELETE FROM input_lists WHERE id = old.input_list;
END;

-- Digests of files as they were last seen, so that an unchanged file is not read again.
CREATE TABLE files (
  path BLOB PRIMARY KEY,
  size INTEGER NOT NULL,
  modified INTEGER NOT NULL, -- Nanoseconds since 1970, as is `changed`.
  changed INTEGER NOT NULL,
  inode INTEGER NOT NULL,
  digest BLOB NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE history (
  source BLOB PRIMARY KEY,
  record BLOB NOT NULL -- A SourceHistory.
) STRICT, WITHOUT ROWID;
