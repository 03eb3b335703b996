"""Tells which `$names` a rule or PatFrag may have when other macros are defined."""

import re
from collections.abc import Iterable
from functools import lru_cache

from gicomb.compare.conditionals import conditionals
from gicomb.rules.patterns import Pattern
from gicomb.tablegen.values import Record


def names_in_other_builds(record: Record, patterns: Iterable[Pattern]) -> set[str]:
    """A pattern from a variable or a class may be one of several that an `#ifdef` chooses from."""
    files = {pattern.span.file for pattern in patterns if not record.extent.contains(pattern.span)}
    files |= {record.extent.file} if files else set()
    return {name for file in files for name in _conditional_names(file.text)}


@lru_cache(16)
def _conditional_names(text: str) -> set[str]:
    find, regions = re.compile(r"\$\{?(\w+)").findall, conditionals(text).regions
    return {name for region in regions for name in find(text, region.start, region.stop)}
