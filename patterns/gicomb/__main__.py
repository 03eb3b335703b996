"""`python -m gicomb` is `gicomb`."""

from gicomb.cli.main import run

run()
