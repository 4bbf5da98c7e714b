"""The tools' own formats."""
