"""The `gas-select` command."""
