"""Checks files as an author works on them: every error, and the lints."""
