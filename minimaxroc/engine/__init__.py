"""The arithmetic, on NumPy arrays of sorted class counts."""
