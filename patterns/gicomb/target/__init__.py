"""What rules need to know of a target: instructions, intrinsics, types, predicates."""
