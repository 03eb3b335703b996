from gicomb.rules.integers import signed, truncated

__all__ = ["signed", "truncated"]
