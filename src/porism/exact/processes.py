"""The child processes that run the deciders: started on demand, reused, and killed when time is up."""

import atexit
import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
from typing import Any

from porism.exact.claims.language import out_of_time, say
from porism.exact.decision import Decision

STARTING_SECONDS = 120
"""How long a child may take to start, and to load SymPy and z3."""
_MOST_AT_ONCE = 4
_POLL = 0.02
# Only what Python needs in order to start. In particular, no keys.
_INHERITED = ("PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")


class _Child:
    def __init__(self) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        # The current folder stays off the path: a workspace's files must never be imported.
        folders = [folder for folder in sys.path if folder not in ("", ".", os.getcwd())]  # noqa: PTH109
        environment |= {"PYTHONPATH": os.pathsep.join(folders), "PYTHONHASHSEED": "0"}
        self.owner = os.getpid()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "porism.exact.child", str(self.owner)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("PORISM_DEBUG") else subprocess.DEVNULL,
            env=environment,
            # In a group of its own, Ctrl+C does not reach it.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
            | getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.requests: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self.replies: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        threading.Thread(target=self._relay, daemon=True, name="porism-exact").start()

    def _relay(self) -> None:
        """Does all the reading and writing, so that no caller is ever stuck in a pipe."""
        assert self.process.stdin and self.process.stdout
        # A pipe breaks only when the child has died, which the final None reports.
        with contextlib.suppress(OSError), self.process.stdin as to_child, self.process.stdout as from_child:
            while (request := self.requests.get()) is not None:
                to_child.write(json.dumps(request).encode() + b"\n")
                to_child.flush()
                reply: dict[str, Any] = {}
                while "verdict" not in reply and (line := from_child.readline()).endswith(b"\n"):
                    self.replies.put(reply := json.loads(line))
                if "verdict" not in reply:
                    break
        self.replies.put(None)

    def kill(self) -> None:
        self.process.kill()
        self.requests.put(None)
        self.process.wait()


_idle: list[_Child] = []
_places = threading.Semaphore(_MOST_AT_ONCE)


@atexit.register
def _stop_idle() -> None:
    while child := _reusable():
        child.kill()


def _reusable() -> _Child | None:
    while True:
        try:
            child = _idle.pop()
        except IndexError:
            return None
        if child.owner == os.getpid():
            if child.process.poll() is None:
                return child
            child.kill()


def ask_child(request: dict[str, Any], seconds: float, cancelled: threading.Event) -> dict[str, Any]:
    """A child's reply, or an unknown decision as JSON. `seconds` count once a child is free and started."""
    while not _places.acquire(timeout=_POLL):
        if cancelled.is_set():
            return Decision("unknown", reason=out_of_time()).to_json()
    try:
        return _exchange(_reusable() or _Child(), request, seconds, cancelled)
    finally:
        _places.release()


def _exchange(child: _Child, request: dict[str, Any], seconds: float, cancelled: threading.Event) -> dict[str, Any]:
    end, reading, answered = time.monotonic() + STARTING_SECONDS, "", False
    try:
        child.requests.put({**request, "seconds": seconds})
        while time.monotonic() < end and not cancelled.is_set():
            try:
                reply = child.replies.get(timeout=_POLL)
            except queue.Empty:
                continue
            if reply is None:
                stopped = say(
                    "The exact engine's process ended, perhaps for lack of memory.",
                    "精确引擎的进程已退出，可能是内存不足。",
                )
                return Decision("unknown", reading, reason=stopped).to_json()
            if answered := "verdict" in reply:
                return reply
            if "allow" in reply:
                end = time.monotonic() + reply["allow"]
            reading = reply.get("reading", reading)
        return Decision("unknown", reading, reason=out_of_time()).to_json()
    finally:
        if answered:
            _idle.append(child)
        else:
            child.kill()
