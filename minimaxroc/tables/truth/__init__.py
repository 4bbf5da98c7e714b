"""Each row's class: the label column, sample sheets, matching IDs, and --where."""
