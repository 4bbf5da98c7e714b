"""Slow checks by simulation and against other tools. A check is a module with `check() -> bool`."""
