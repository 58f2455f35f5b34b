"""Python's own guards, used on every system. They stop ordinary code and say why; hostile code can get round them."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from .runtime import within

_NETWORK = "The sandbox has no network."
_PROCESSES = "The sandbox cannot start or signal other processes. Compute in this one."
_WRITES = "The sandbox cannot write or change files. Keep values in variables, or print them."
_READS = "The sandbox cannot read files outside its Python installation. Put the data into the code."
_SYSTEM = "The sandbox cannot call the operating system directly."

# By an event's full name, or else by the part before its first dot.
_REFUSED = {
    "socket": _NETWORK,
    **dict.fromkeys(("subprocess", "pty", "webbrowser", "_posixsubprocess", "_winapi.CreateProcess"), _PROCESSES),
    **dict.fromkeys(("os.system", "os.exec", "os.fork", "os.forkpty", "os.spawn", "os.posix_spawn"), _PROCESSES),
    **dict.fromkeys(("os.startfile", "os.kill", "os.killpg"), _PROCESSES),
    **dict.fromkeys(("os", "tempfile", "sqlite3", "syslog"), _WRITES),
    **dict.fromkeys(("ctypes", "fcntl", "resource", "winreg", "_winapi", "msvcrt", "os.chdir"), _SYSTEM),
    "cpython.PyInterpreterState_New": _SYSTEM,
}
_HARMLESS = frozenset(
    ("os.walk", "os.fwalk", "os.putenv", "os.unsetenv", "os.add_dll_directory", "ctypes.create_string_buffer")
)
_READING = frozenset(("open", "os.listdir", "os.scandir"))
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND | getattr(os, "O_TEMPORARY", 0)

# These reach files or processes without raising an audit event.
_SILENT_MODULES = {
    **dict.fromkeys(("_multiprocessing", "_posixshmem"), _PROCESSES),
    **dict.fromkeys(("readline", "_dbm", "_gdbm", "_tkinter", "_curses"), _SYSTEM),
}
_SILENT_FUNCTIONS = (
    ("os", "mkfifo", _WRITES),
    ("os", "mknod", _WRITES),
    ("posix", "mkfifo", _WRITES),
    ("posix", "mknod", _WRITES),
    ("_posixsubprocess", "fork_exec", _PROCESSES),
)
_COMPILED_MATHEMATICS = frozenset(("numpy", "scipy", "gmpy2", "flint", "symengine"))


def install(standard: list[Path], packages: list[Path], *, kernel_guarded: bool) -> None:
    """Add the hooks for good. Without the kernel's guards, only known compiled packages may load."""
    # Importing ctypes loads a library, which the hook would refuse; SymPy and NumPy import it for its types.
    import ctypes  # noqa: F401

    readable = standard + packages

    def check_import(name: str, compiled_file: str | None) -> None:
        if name in _SILENT_MODULES:
            raise ImportError(_SILENT_MODULES[name], name=name)
        if compiled_file is None or kernel_guarded:
            return
        path = Path(compiled_file)
        known = name.partition(".")[0] in _COMPILED_MATHEMATICS
        if not (known if within(path, packages) else within(path, standard)):
            raise ImportError(f"The sandbox cannot load the compiled module {name}. Use SymPy or mpmath.", name=name)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "import":
            check_import(*arguments[:2])
        elif event in _READING:
            _check_file(arguments[0], event == "open" and bool(arguments[2] & _WRITE_FLAGS), readable)
        elif event not in _HARMLESS and (reason := _REFUSED.get(event) or _REFUSED.get(event.partition(".")[0])):
            raise PermissionError(reason)

    if sys.platform != "win32":
        for module, function, reason in _SILENT_FUNCTIONS:
            setattr(import_module(module), function, _refusal(reason))
    sys.addaudithook(hook)


def _check_file(target: Any, writing: bool, readable: list[Path]) -> None:
    if isinstance(target, int):  # already open, so already checked
        return
    if writing:
        raise PermissionError(_WRITES)
    path = Path(os.fsdecode(target or "."))
    # The event does not say which folder a relative path starts from.
    if not (path.is_absolute() and within(path, readable)):
        raise PermissionError(_READS)


def _refusal(reason: str) -> object:
    def refuse(*arguments: object, **options: object) -> NoReturn:
        raise PermissionError(reason)

    return refuse
