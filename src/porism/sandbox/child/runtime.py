"""The only folders that may be read: Python's standard library and its installed packages."""

import sys
import sysconfig
from pathlib import Path


def standard_library() -> list[Path]:
    bases = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    folders = [Path(sysconfig.get_path(name, vars=bases)) for name in ("stdlib", "platstdlib")]
    return _existing([*folders, Path(sys.base_exec_prefix, "DLLs")])


def packages() -> list[Path]:
    # Not all of sys.path, which lists editable projects, nor sys.prefix, which may be the user's project itself.
    found = [path for path in map(Path, sys.path) if path.name in ("site-packages", "dist-packages")]
    # Some installers link each package's files from a store elsewhere.
    linked = [(path / name / "__init__.py").resolve().parent for path in found for name in ("sympy", "mpmath", "numpy")]
    return _existing([*found, *linked])


def within(path: Path, folders: list[Path]) -> bool:
    real = path.resolve()
    return any(real.is_relative_to(folder) for folder in folders)


def _existing(folders: list[Path]) -> list[Path]:
    return list(dict.fromkeys(folder.resolve() for folder in folders if folder.is_dir()))
