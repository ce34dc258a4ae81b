"""The events that every game system shares."""
