"""How a rule file is built: its root, include folders and macros, and `gicomb.toml`."""
