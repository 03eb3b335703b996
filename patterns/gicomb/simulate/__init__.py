"""Runs candidates on concrete MIR, and finds inputs that they match."""
