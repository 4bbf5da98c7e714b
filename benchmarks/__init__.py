"""Speed, memory and held-out accuracy, measured beside the peers. Run by `make bench`."""
