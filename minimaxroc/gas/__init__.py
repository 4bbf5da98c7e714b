"""Greedy AUC Stepwise feature selection: the search, its models and its validation."""
