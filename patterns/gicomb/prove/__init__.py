"""Proofs, on Z3, that a rewrite refines what it replaces."""
