"""Writes rules as pairs of functions in LLVM IR, for Alive2 to check."""
