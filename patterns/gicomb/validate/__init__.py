"""Decides whether a function, as rules rewrote it, refines the function that they were given.

Both become one `graph`, in which what did not change is shared. `prove` matches up the rest with
many small queries. What it leaves open goes to `refute`, which trusts nothing that is opaque.
"""
