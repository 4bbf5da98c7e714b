"""A function for each command, shared by the CLI and the Python API: options in, result out."""
