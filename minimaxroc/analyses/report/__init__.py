"""The `report` command, and the pictures of --plot."""
