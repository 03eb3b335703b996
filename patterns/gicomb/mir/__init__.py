"""Machine functions as llc prints them: a reader, a printer and their control flow."""
