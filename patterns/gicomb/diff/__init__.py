"""Compares two sets of rules: by their lowered forms, and by what they do to functions in llc.

`driver` reads as the whole job. For runs, `comparison` finds the functions that come out
differently, `parting` finds the rules that cause each difference, and `reduction` finds a small
input for each cause.
"""
