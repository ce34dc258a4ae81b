"""Shortcuts for a full replay. None can change a verdict, and `switch` turns them off."""
