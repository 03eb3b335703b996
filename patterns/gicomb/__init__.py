"""A compiler for LLVM GlobalISel combiner rules."""

__version__ = "0.1.0"
