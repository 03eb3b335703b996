"""Where llvm-tblgen's matcher would run a rule differently from gicomb's."""
