"""Copies of an input's files without the statements that make only some kinds of record."""
