"""Answers to questions about a campaign, each worked out from a view of the saved replay."""
