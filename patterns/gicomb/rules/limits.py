"""How large a rule may be. LLVM's largest has 7 instructions and 12 alternatives."""

MAX_PATTERNS = 128
"""In one match or apply, with its PatFrags expanded."""

MAX_OPERANDS = 2048
"""Written in one rule or PatFrag."""

MAX_NESTING = 32
"""Of patterns in patterns, and of PatFrags in PatFrags."""

MAX_ALTERNATIVES = 4096
"""Of one rule, counting PatFrags and operand orders, whatever its `MaxPermutations`."""

MAX_EXPANSION = 65536
"""The alternatives of one rule, times its patterns."""
