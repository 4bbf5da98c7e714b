"""The command line: a file for each command, and one error boundary. No statistics."""
