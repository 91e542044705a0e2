"""The engine: trains stacks of same-shaped networks at once, in NumPy alone."""
