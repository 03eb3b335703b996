"""Spells checks, guards and actions as C++ that calls only LLVM."""
