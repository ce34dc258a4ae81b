"""The game systems, one folder each, and the protocol that they all follow."""
