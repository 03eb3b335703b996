"""Writes rules as defs for the stock llvm-tblgen."""
