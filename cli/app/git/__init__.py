"""All that Rollbook asks of git: what its history says of the log, and the steps of a sync."""
