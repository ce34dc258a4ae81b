"""The log on disk: its files, the signed line that holds each event, and the keys that sign."""
