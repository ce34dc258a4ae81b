"""The replay, saved in SQLite so that a command loads only what it reads. All of the cache's SQL is in this folder."""
