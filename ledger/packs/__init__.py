"""Rule packs: their shared shape, and how they are read from TOML."""
