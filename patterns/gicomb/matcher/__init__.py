"""Rules lowered to checks and actions, put in order and arranged as a decision tree."""
