"""Turns the fixes of findings into edited files."""
