"""How large a rule may be. LLVM's largest has 7 instructions and 12 alternatives."""

MAX_PATTERNS = 128
"""The most patterns in one match or apply, once its PatFrags are expanded."""

MAX_OPERANDS = 2048
"""The most operands that are written in one rule or PatFrag."""

MAX_NESTING = 32
"""The deepest nesting of patterns in patterns, and of PatFrags in PatFrags."""

MAX_ALTERNATIVES = 4096
"""The most alternatives and operand orders of one rule, whatever its `MaxPermutations`."""

MAX_EXPANSION = 65536
"""The limit on the number of a rule's alternatives times the number of its patterns."""


def limit_passed(alternatives: int, patterns: int, in_all: int = 0) -> str | None:
    """Names the first limit on expansion that these numbers are past, if there is one."""
    if patterns > MAX_PATTERNS:
        return f"{MAX_PATTERNS} patterns"
    if alternatives > MAX_ALTERNATIVES:
        return f"{MAX_ALTERNATIVES:,} alternatives"
    return f"{MAX_EXPANSION:,} patterns in all alternatives" if in_all > MAX_EXPANSION else None
