"""The campaign as files for other programs."""
