"""Runs a matcher as a plugin in a stock llc."""
