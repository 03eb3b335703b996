"""Writes a MIR test in the style of LLVM's own."""
