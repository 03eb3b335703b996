"""Tests rules in llc on generated inputs, so that their C++ is checked too."""
