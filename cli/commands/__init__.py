"""The commands. Each parses its words, calls a use case in `cli.app`, and renders what that returns."""
