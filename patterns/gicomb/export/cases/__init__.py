"""Solves for the inputs that a test of a rule needs."""
