"""What follows from the log: replay, sheets, the audit trail, statistics and the cache."""
