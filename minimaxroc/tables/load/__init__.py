"""Choosing the columns, extracting batches, and counting what was left out."""
