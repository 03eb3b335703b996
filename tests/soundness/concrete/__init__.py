"""The judge that compiles the old and the new function, and runs both on concrete values.

Nothing in this package imports gicomb, so it cannot share a mistake with the provers, the opcode
table or the MIR reader.
"""
