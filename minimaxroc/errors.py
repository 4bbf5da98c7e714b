"""The errors that users are meant to see: a sentence or two, and an exit status."""


class MinimaxrocError(ValueError):
    exit_status = 1


class UsageError(MinimaxrocError):
    """Options that are wrong in themselves, whatever the data."""

    exit_status = 2


class DataError(MinimaxrocError):
    """Anything that depends on the data or the files."""
