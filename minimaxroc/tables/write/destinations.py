"""Output files that appear whole or not at all, and never in place of an input."""

import errno
import os
import re
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, BinaryIO

from minimaxroc.errors import DataError, UsageError

STANDARD_OUTPUT = "-"
_DESCRIPTOR = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/self)/fd/(\d{1,9})")


class Destination:
    """A stream, or a file that takes its place only on `commit`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._target = self._draft = ""
        self._file: BinaryIO
        try:
            self._open()
        except OSError as problem:
            raise self._failure(problem) from None

    def _open(self) -> None:
        path = self.path
        if path == STANDARD_OUTPUT:
            if sys.stdout is None:
                raise OSError(errno.EBADF, "it is closed")
            self._file = sys.stdout.buffer
            return
        if inherited := _DESCRIPTOR.fullmatch(path):
            # Opened anew, it would have its own position, and later output would overwrite ours.
            number = int(inherited[1] or (1 if path == "/dev/stdout" else 2))
            self._file = open(os.dup(number), "wb", buffering=0)  # noqa: SIM115
            return
        if path.endswith(os.sep) or (os.path.exists(path) and not os.path.isfile(path)):
            self._file = open(path, "ab", buffering=0)  # noqa: SIM115
            return
        self._target = os.path.realpath(path)
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, "Permission denied")
        folder = os.path.dirname(self._target)
        self._draft = os.path.join(folder, f".minimaxroc-{os.urandom(8).hex()}")
        try:
            # Where it can, the draft has no name, so not even SIGKILL leaves it behind.
            os.stat("/proc/self/fd")
            descriptor = os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
        except AttributeError, OSError:
            descriptor = os.open(self._draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666)
        self._file = open(descriptor, "wb", buffering=0)  # noqa: SIM115

    def isatty(self) -> bool:
        return self._file.isatty()

    def write(self, data: Any) -> int:
        try:
            # An unbuffered stream may take only part of what it is given.
            view = memoryview(data).cast("B")
            while len(view):
                view = view[self._file.write(view) :]
        except OSError as problem:
            raise self._failure(problem) from None
        return memoryview(data).nbytes

    def flush(self) -> None:
        try:
            self._file.flush()
        except OSError as problem:
            raise self._failure(problem) from None

    def commit(self) -> None:
        if not self._target:
            return
        try:
            if os.path.exists(self._target):
                with suppress(OSError):
                    os.fchmod(self._file.fileno(), stat.S_IMODE(os.stat(self._target).st_mode))
            if not os.path.exists(self._draft):
                # Naming a folder descriptor makes Python follow the link to the open file.
                descriptors = os.open("/proc/self/fd", os.O_RDONLY)
                try:
                    os.link(str(self._file.fileno()), self._draft, src_dir_fd=descriptors)
                finally:
                    os.close(descriptors)
            os.replace(self._draft, self._target)
        except OSError as problem:
            raise self._failure(problem) from None

    def release(self) -> None:
        with suppress(OSError):
            if self.path != STANDARD_OUTPUT:
                self._file.close()
        with suppress(OSError):
            os.unlink(self._draft)

    def _failure(self, problem: OSError) -> Exception:
        if isinstance(problem, BrokenPipeError):
            return problem
        return DataError(f"cannot write {_name(self.path)}: {problem.strerror}.")


class Destinations:
    """All of a run's outputs. They are committed together, once every one is written."""

    def __init__(self, inputs: Sequence[Any]) -> None:
        self._inputs = [source for source in inputs if isinstance(source, str)]
        self._opened: dict[str, Destination] = {}

    def __enter__(self) -> Destinations:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        try:
            if failure is None:
                for destination in self._opened.values():
                    destination.flush()
                for destination in self._opened.values():
                    destination.commit()
        finally:
            for destination in self._opened.values():
                destination.release()

    def reserve(self, path: str) -> None:
        """Opens a path early, so that a run fails before its work and not after."""
        if not path:
            raise UsageError("An output's name is empty.")
        written = _identity(path, 1)
        if path != os.devnull and any(
            os.path.realpath(path) == os.path.realpath(other)
            or (written and written == _identity(other, 1))
            for other in self._opened
        ):
            raise UsageError(f"{_name(path)} is named for two different outputs.")
        if written and any(written == _identity(source, 0) for source in self._inputs):
            raise UsageError(
                f"{_name(path)} is an input, and would be overwritten. Choose another output."
            )
        self._opened[path] = Destination(path)

    def __getitem__(self, path: str) -> Destination:
        if path not in self._opened:
            self.reserve(path)
        return self._opened[path]


def _name(path: str) -> str:
    return "standard output" if path == STANDARD_OUTPUT else path


def _identity(path: str, standard_stream: int) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        found = os.stat(standard_stream if path == "-" else path)
        if stat.S_ISREG(found.st_mode):
            return found.st_dev, found.st_ino
    return None
