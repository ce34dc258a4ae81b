"""What follows from the log: `replay` works out the state, `cache` saves it, and `reports` answers questions."""
