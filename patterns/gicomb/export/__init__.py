"""Turns rules into what a patch for LLVM needs: plain defs, a MIR test and an Alive2 proof."""
