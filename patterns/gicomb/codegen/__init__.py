"""Hands a decision tree to the C++ templates."""
