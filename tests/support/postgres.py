"""A throwaway Postgres server for tests and benchmarks."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "pw-5c1e7a90b3d2"


class PostgresServer:
    """It wants a password, and listens only on a socket in its own folder."""

    def __init__(self, programs, folder, durable):
        self._programs, self.folder = programs, Path(folder)
        self._options = f"-c listen_addresses= -c port=54329 -c unix_socket_directories={folder} -c fsync={durable}"
        self._user = "postgres" if os.geteuid() == 0 else None  # Postgres will not run as root.
        (self.folder / "password").write_text(PASSWORD)
        if self._user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self._user)
        self.url = f"postgresql://porism:{PASSWORD}@/postgres?host={folder}&port=54329"
        login = ("--auth=scram-sha-256", "--username=porism", "--pwfile=password")
        self._run("initdb", "--no-sync", "--encoding=UTF8", "--no-locale", *login)

    def control(self, action, mode="fast"):
        """start, stop or restart. The mode `immediate` is a crash."""
        self._run("pg_ctl", action, "--wait", f"--mode={mode}", "-o", self._options, "-l", f"{self.folder}/log")

    def dump(self):
        """All that the database holds, as text."""
        return subprocess.run([self._programs / "pg_dump", self.url], check=True, capture_output=True).stdout.decode()

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def postgres_server(*, durable=False):
    """A running server. Only a `durable` one waits for the disk, as a real one does."""
    pytest.importorskip("psycopg", reason="needs the cluster extra")
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")][0]
    if not found or os.name == "nt":
        pytest.skip("needs the Postgres server programs")
    with tempfile.TemporaryDirectory() as folder:
        server = PostgresServer(Path(found).parent, folder, durable)
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop")
