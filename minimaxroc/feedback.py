"""What a run says beside its result: notices, progress, and the wording that they share."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
ProgressDisplay = Callable[[str, float | None], AbstractContextManager[Advance]]

MOST_NAMED = 6

logger = logging.getLogger("minimaxroc")
quiet: ContextVar[bool] = ContextVar("quiet", default=False)
progress_display: ContextVar[ProgressDisplay | None] = ContextVar("progress", default=None)
_collection: ContextVar[list[str] | None] = ContextVar("collection", default=None)
# The notices that may yet repeat: the items so far, by the words before and after them.
_waiting: ContextVar[dict[tuple[str, str], list[str]] | None] = ContextVar("waiting", default=None)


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
    release()
    token = quiet.set(True)
    try:
        with collected(), summed():
            yield
    finally:
        quiet.reset(token)


@contextmanager
def summed() -> Iterator[None]:
    """Within this, `notify_about` waits for repeats until another notice comes, or the end."""
    token = _waiting.set({})
    try:
        yield
    finally:
        release()
        _waiting.reset(token)


def notify(message: str) -> None:
    release()
    if (notices := _collection.get()) is not None:
        notices.append(message)
    _log(message)


def notify_about(*items: str, before: str = "", after: str = ".") -> None:
    """A notice that each file or model may give. Those in the same words share one line."""
    if (waiting := _waiting.get()) is None:
        notify(_sentence(before, items, after))
        return
    known = waiting.setdefault((before, after), [])
    earlier = _sentence(before, known, after)
    known[:] = dict.fromkeys([*known, *items])
    # A report reads its collection before the run ends, so that cannot wait.
    if (notices := _collection.get()) is not None:
        place = notices.index(earlier) if earlier in notices else len(notices)
        notices[place : place + 1] = [_sentence(before, known, after)]


def release() -> None:
    """Gives the notices that were waiting for repeats."""
    if waiting := _waiting.get():
        for (before, after), items in waiting.items():
            _log(_sentence(before, items, after))
        waiting.clear()


def _sentence(before: str, items: Sequence[str], after: str) -> str:
    # A path is not shortened: its end tells it from the others, and a report looks for it whole.
    more = f" and {len(items) - MOST_NAMED:,} more" if len(items) > MOST_NAMED else ""
    return before + ", ".join(items[:MOST_NAMED]) + more + after


def _log(message: str) -> None:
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
    more = f"; and {len(reasons) - most:,} more" if len(reasons) > most else ""
    return "; ".join(reasons[:most]) + more


def shortened(text: str, most: int = 80) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def split_notes(notes: str | None) -> list[str]:
    return [note for note in re.split("; (?!see )", notes or "") if note]
