"""What a run says beside its result: notices, progress, and the wording that they share."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
ProgressDisplay = Callable[[str, float | None], AbstractContextManager[Advance]]

logger = logging.getLogger("minimaxroc")
quiet: ContextVar[bool] = ContextVar("quiet", default=False)
progress_display: ContextVar[ProgressDisplay | None] = ContextVar("progress", default=None)
_collection: ContextVar[list[str] | None] = ContextVar("collection", default=None)


@contextmanager
def collected() -> Iterator[list[str]]:
    """Gives a list that fills with the notices, even the quiet ones. Only the innermost fills."""
    notices: list[str] = []
    token = _collection.set(notices)
    try:
        yield notices
    finally:
        _collection.reset(token)


@contextmanager
def silenced() -> Iterator[None]:
    """For work whose notices were given already, or were not asked for."""
    token = quiet.set(True)
    try:
        with collected():
            yield
    finally:
        quiet.reset(token)


def notify(message: str) -> None:
    if (notices := _collection.get()) is not None:
        notices.append(message)
    if not quiet.get():
        logger.warning(printable(message))


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Advance]:
    """Gives a function to call with each amount of work done."""
    display = progress_display.get()
    if display is None or quiet.get():
        yield lambda amount: None
    else:
        with display(description, total) as advance:
            yield advance


def printable(text: str) -> str:
    """Spells out control characters, so that text from a file cannot drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def base_name(path: str) -> str:
    return os.path.basename(path.rstrip("/")) or path


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(items: Sequence[str], most: int = 12) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(shortened, items[:most])) + more


def reasons_listed(reasons: Sequence[str], most: int) -> str:
    more = f"; and {len(reasons) - most:,} other kinds" if len(reasons) > most else ""
    return "; ".join(reasons[:most]) + more


def shortened(text: str, most: int = 80) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def split_notes(notes: str | None) -> list[str]:
    return [note for note in re.split("; (?!see )", notes or "") if note]
