"""From a name to the statement that makes it."""
