-- What a shared cache needs: who wrote each result, keys that are in doubt, and blobs that no result holds yet.

ALTER TABLE results ADD COLUMN writer BLOB NOT NULL DEFAULT x''; -- A token's name.
CREATE INDEX results_by_writer ON results (writer);

-- Keys for which two results disagreed.
CREATE TABLE quarantine (
  key BLOB PRIMARY KEY,
  first_writer BLOB NOT NULL,
  second_writer BLOB NOT NULL,
  artifact BLOB NOT NULL, -- The name of one, for people.
  time INTEGER NOT NULL -- Microseconds since 1970.
) STRICT, WITHOUT ROWID;

-- Uploads: sources for remote builds, and artifacts whose results are on their way.
CREATE TABLE held_blobs (
  digest BLOB PRIMARY KEY,
  last_used INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX held_blobs_by_use ON held_blobs (last_used);

DROP TRIGGER drop_unused_chunks;
CREATE TRIGGER drop_unused_chunks AFTER DELETE ON result_blobs
WHEN NOT EXISTS (SELECT 1 FROM result_blobs WHERE digest = old.digest)
  AND NOT EXISTS (SELECT 1 FROM held_blobs WHERE digest = old.digest)
BEGIN
  DELETE FROM chunks WHERE digest = old.digest;
END;

CREATE TRIGGER drop_released_chunks AFTER DELETE ON held_blobs
WHEN NOT EXISTS (SELECT 1 FROM result_blobs WHERE digest = old.digest)
BEGIN
  DELETE FROM chunks WHERE digest = old.digest;
END;
