"""Every use case, as a function that takes values and returns a struct. Nothing here parses a command or prints.

A use case takes a `Reader` or a `Writer`, from `access.py`, and is called inside `Campaign.run_locked`. The few that
take the lock themselves say so.
"""
