"""What LLVM's own llvm-tblgen would refuse in a rule that gicomb accepts."""
