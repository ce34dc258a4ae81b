"""Turning what the application returns into text for a terminal, and into JSON."""
