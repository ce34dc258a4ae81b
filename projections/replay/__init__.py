"""Replay: from the lines of a log to the status of each event and the state of the campaign. Start with `engine`."""
