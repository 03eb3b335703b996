"""Compares what two versions of some rules do."""
