"""Errors that a user can act on. Each message names the cause and the cure in a sentence or two."""

import errno
from enum import IntEnum


class Exit(IntEnum):
    """The exit codes of every command."""

    DONE = 0
    NOT_SETTLED = 1
    BAD_INPUT = 2
    PROVIDER_FAILURE = 3
    FALSE_STATEMENT = 4
    INTERRUPTED = 130


class PorismError(Exception):
    """Base of every error that is shown as a message instead of a traceback."""

    exit_code = Exit.BAD_INPUT


class BadInput(PorismError):
    """A file, argument or setting cannot be used."""


class Busy(PorismError):
    """Another process holds the lock."""


class Conflict(PorismError):
    """A file changed between reading and writing it, so nothing was written."""


class StorageError(PorismError):
    """The disk or a database refused a read or a write."""


def describe_os_error(error: OSError) -> str:
    """Say in plain words what the operating system refused."""
    where = f" ({error.filename})" if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"The disk is full{where}. Free some space and run the command again; no file was lost."
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return f"Permission was denied{where}. Use a folder that you may read and write, or close the program using it."
    if error.errno in (errno.ENOTDIR, errno.EISDIR, errno.EEXIST):
        return f"A file is where a folder should be, or the other way round{where}. Rename it and try again."
    if error.errno == errno.ENAMETOOLONG:
        return f"A file's name is too long{where}. Use a shorter one."
    return f"{error.strerror or error}{where}."
