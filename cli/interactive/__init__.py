"""The parts that converse with a person at a terminal."""
