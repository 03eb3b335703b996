"""Translation validation: decides whether a rewritten function refines the original.

Both functions are translated into one `value_graph`, which shares all that did not change.
`local_proofs` pairs the remaining nodes with many small queries. What it leaves unproved goes to
`refute`, which looks for a counterexample that holds whatever the model leaves out.
"""
