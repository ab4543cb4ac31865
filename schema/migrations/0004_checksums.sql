-- Of the rest of the row, so that a damaged one is not believed. Null in rows that are older than the column.
ALTER TABLE files ADD COLUMN checksum BLOB;
ALTER TABLE history ADD COLUMN checksum BLOB;
