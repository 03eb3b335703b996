"""Compiles real code with and without some rules, and finds what each rule does to its size."""

from gicomb.measure.compiles import Compiles
from gicomb.measure.measurement import Measurement
from gicomb.measure.sources import find_sources
from gicomb.measure.steps import measure

__all__ = ["Compiles", "Measurement", "find_sources", "measure"]
