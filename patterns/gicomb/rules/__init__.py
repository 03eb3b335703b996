"""The rule language: patterns, their operands and types, and every check on them."""
