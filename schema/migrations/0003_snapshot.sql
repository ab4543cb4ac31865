-- How the project stood when it was last built, so that the next process need only look for changes. At most one row.
CREATE TABLE snapshot (
  checksum BLOB NOT NULL,
  record BLOB NOT NULL -- A Snapshot.
) STRICT;
