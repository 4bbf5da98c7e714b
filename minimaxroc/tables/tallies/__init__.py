"""The tally file, and merging several."""
