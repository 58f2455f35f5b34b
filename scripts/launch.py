"""Make `.venv` from the pinned versions when it is missing or out of date, then run Porism or its tests.

`run` and `run.cmd` call this. It runs on every start, so the usual path imports almost nothing.
PORISM_EXTRAS (such as `cluster,dsh`) names extras to install too.
"""

import os
import sys
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "porism-installed"


def fingerprint() -> str:
    # The path counts: an editable install breaks when the checkout moves.
    pins = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    return f"{zlib.crc32(pins + os.fsencode(ROOT)):08x}"


def install(extras: set[str]) -> None:
    import shutil
    import subprocess

    print("Setting up Porism in .venv. This happens once and takes a minute or two.", file=sys.stderr)
    wanted = ["--quiet", "-c", "constraints.txt", "-e", f".[{','.join(sorted(extras))}]" if extras else "."]
    if uv := shutil.which("uv"):
        create = [uv, "venv", "--quiet", "--seed", "--clear", "--python", sys.executable, str(VENV)]
        fill = [uv, "pip", "install", "--compile-bytecode", "--python", str(PYTHON), *wanted]
    else:
        create = [sys.executable, "-m", "venv", "--clear", str(VENV)]
        fill = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *wanted]
    # A half-made environment has Python but no pip.
    usable = PYTHON.exists() and any(PYTHON.parent.glob("pip*"))
    for step in [fill] if usable else [create, fill]:
        # Our stdout may be a pipe that expects JSON, and our stdin may hold the user's input.
        if subprocess.run(step, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
            print("Set-up failed for the reason above. Mend that and run the command again.", file=sys.stderr)
            sys.exit(2)
    STAMP.write_text(" ".join([fingerprint(), *sorted(extras)]))


def main(arguments: list[str]) -> None:
    testing = arguments[:1] == ["test"]
    extras = set(os.environ.get("PORISM_EXTRAS", "").replace(",", " ").split()) | ({"test"} if testing else set())
    stamp = STAMP.read_text().split() if STAMP.exists() and PYTHON.exists() else []
    if stamp[:1] != [fingerprint()] or not extras <= set(stamp):
        install(extras | set(stamp[1:]))
    if testing:
        os.chdir(ROOT)
        # One more than the cores, because many tests wait for a server. A file's tests share their costly fixtures.
        spread = ["-n", str(min((os.cpu_count() or 1) + 1, 8)), "--dist", "loadfile"]
        command = [str(PYTHON), "-m", "pytest", *spread, *arguments[1:]]
    else:
        # -P: a `porism` or `sympy.py` in the user's folder must not shadow the real one.
        command = [str(PYTHON), "-P", "-m", "porism", *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    import signal
    import subprocess

    # Windows has no exec. Ctrl+C reaches the child too, and it decides how to stop.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.run(command).returncode)


if __name__ == "__main__":
    main(sys.argv[1:])
