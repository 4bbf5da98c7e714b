"""Plots, the page and the terminal summary. Draws results; computes none."""
