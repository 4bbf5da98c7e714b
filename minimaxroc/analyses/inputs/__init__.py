"""From options and saved files to what is read, and from that to a study."""
