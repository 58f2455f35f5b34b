import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from porism.llm.journal import Journal
from tests.support.scripted import ScriptedServer
from tests.support.scripted_runs import in_turn, quick_settings


@pytest.fixture
def journal(tmp_path):
    with Journal.open(tmp_path / "journal.db") as opened:
        yield opened


@pytest.fixture
def serve(monkeypatch):
    """Starts a server from a script or a series of replies, and points the model at it."""
    quick_settings()
    with ExitStack() as servers:

        def start(*replies):
            server = servers.enter_context(ScriptedServer(replies[0] if callable(replies[0]) else in_turn(*replies)))
            for name, value in server.env.items():
                monkeypatch.setenv(name, value)
            return server

        yield start


class PostgresServer:
    """A throwaway server that listens only on a socket in its own folder."""

    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._user = "postgres" if os.geteuid() == 0 else None  # Postgres will not run as root.
        if self._user:
            shutil.chown(folder, self._user)
        self.url = f"postgresql://porism@/postgres?host={folder}"
        self._run("initdb", "--no-sync", "--auth=trust", "--username=porism", "--encoding=UTF8", "--no-locale")

    def control(self, action):
        options = f"-c listen_addresses= -c unix_socket_directories={self._folder} -c fsync=off"
        self._run("pg_ctl", action, "--wait", "--mode=fast", "-o", options, "-l", f"{self._folder}/log")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg", reason="needs the cluster extra")
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")][0]
    if not found or os.name == "nt":
        pytest.skip("needs the Postgres server programs")
    with tempfile.TemporaryDirectory() as folder:
        server = PostgresServer(Path(found).parent, folder)
        server.control("start")
        yield server
        server.control("stop")
