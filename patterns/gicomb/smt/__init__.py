"""What opcodes and builtins mean on Z3, and the solver that is asked about them."""
