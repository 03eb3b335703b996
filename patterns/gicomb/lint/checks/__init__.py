"""The lints, one to a file."""
