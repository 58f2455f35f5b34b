"""Real worker processes on a real Postgres, for the cluster's tests and benchmark."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.command import COMMAND
from tests.support.prover import wait_for


class Process:
    """The real command in the background. `said` is all that it has printed."""

    def __init__(self, arguments, env, folder):
        self._log = Path(folder) / "output"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*COMMAND, *map(str, arguments)],
                env={**os.environ, **env},
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def said(self):
        return self._log.read_text(encoding="utf-8")

    def wait_until_it_says(self, words):
        wait_for(lambda: self.process.poll() is not None or words in self.said)
        assert words in self.said, self.said


@contextmanager
def started(*arguments, env):
    """In a folder of its own, as on another machine. It is killed at the end, so the cluster is not told."""
    with tempfile.TemporaryDirectory() as folder:
        running = Process(arguments, env, folder)
        try:
            yield running
        finally:
            running.process.kill()
            running.process.wait()
        assert "Traceback" not in running.said and "a fault of its own" not in running.said, running.said
