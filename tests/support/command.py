"""Runs the real `porism` command, as a user would."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

COMMAND = [sys.executable, "-P", "-m", "porism"]


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def porism(*arguments, env=None, stdin="", cwd=None, timeout=200):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=timeout,
    )
    result = Finished(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert "Traceback" not in result.err and "a fault of its own" not in result.err, result.err
    return result


def write_settings(text):
    """Write this test's own settings.toml."""
    path = Path(os.environ["PORISM_CONFIG_DIR"]) / "settings.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
