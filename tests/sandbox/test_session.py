"""The session as its callers see it. Each start imports SymPy, so most tests share one process."""

import asyncio
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import sympy

from porism.base.errors import BadInput, PorismError
from porism.sandbox import PythonSession, PythonSettings
from porism.sandbox.result import fit
from porism.sandbox.settings import user_settings
from tests.support.command import write_settings

OWN_PID = "import os; os.getpid()"


@pytest.fixture(scope="module")
def session():
    with PythonSession(PythonSettings(max_output_chars=1024, max_code_chars=500, memory_mb=256)) as shared:
        yield shared


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def busy(pid):
    process = psutil.Process(pid)
    before = process.cpu_times().user
    return lambda: process.cpu_times().user > before + 0.03


def test_a_result_has_both_streams_and_the_last_expression(session):
    result = session.run("import sys\nprint('π = 圆周率')\nprint('hm', file=sys.stderr)\nsp.sqrt(8)")
    assert result.to_json() == {
        "stdout": "π = 圆周率\n",
        "stderr": "hm\n",
        "result": "2*sqrt(2)",
        "truncated": False,
        "sympyVersion": sympy.__version__,
        "error": None,
        "reset": False,
    }
    assert session.run("y = 3").result is None
    assert session.run("").error is None
    assert session.run("len(str(10**5000))").result == "5001"


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("def f(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("input()", "EOFError"),
        ("def f(): f()\nf()", "RecursionError"),
        ("bytearray(300 << 20)", "MemoryError"),
        ("'\ud800\0'", "Error"),
        ("import sys; sys.stdout.close(); print(1)", "closed file"),
        ("#" * 501, "the limit is 500"),
    ],
)
def test_an_error_keeps_the_namespace(session, code, error):
    session.run("kept = 41")
    result = session.run(code)
    assert error in result.error and not result.reset and "sandbox" not in result.error
    assert session.run("print(kept + 1)").stdout == "42\n"


def test_memory_that_filled_up_can_be_freed(session):
    assert session.run("heap = []\nwhile True: heap.append([0] * 500)").error.endswith("MemoryError")
    freed = session.run("del heap; 1")
    assert (freed.result, freed.reset) == ("1", False)


def test_a_flood_is_cut_and_hides_no_error(session):
    result = session.run("print('数' * 10**6)\nraise ValueError('the point')")
    assert result.truncated and result.stdout.endswith("数…") and result.error.endswith("ValueError: the point")
    assert len(result.stdout + result.error) == 1024
    assert not session.run("print('x' * 1023)").truncated
    assert session.run("10**2000").result.endswith("0…")


def test_fit_keeps_the_end_of_an_error():
    assert fit({"stdout": "abcdefgh", "result": "1", "error": "long: end"}, 9) == {
        "stdout": "abc…",
        "result": "1",
        "error": "…end",
    }


def test_raw_writes_cannot_garble_the_replies(session):
    assert session.run("import os; os.write(1, b'{\"done\": true}\\n'); 7").result == "7"


def test_calls_from_several_threads_take_turns(session):
    session.run("import time; count = 0")
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(session.run, ["seen = count; time.sleep(0.01); count = seen + 1; count"] * 4)
    assert sorted(result.result for result in results) == ["1", "2", "3", "4"]


def test_cancelling_kills_only_a_running_call(session):
    async def scenario():
        pid = int((await session.run_async(f"lost = 1; {OWN_PID}")).result)
        started = busy(pid)
        running = asyncio.create_task(session.run_async("while True: pass"))
        waiting = asyncio.create_task(session.run_async("never = 1"))
        await asyncio.to_thread(wait_for, started)
        waiting.cancel()
        await asyncio.to_thread(wait_for, busy(pid))
        running.cancel()
        await asyncio.wait([running, waiting])
        assert running.cancelled()
        wait_for(lambda: ended(pid))
        return await session.run_async("'lost' in dir() or 'never' in dir()")

    result = asyncio.run(scenario())
    assert (result.result, result.reset) == ("False", True) and "namespace was reset" in result.stderr
    assert not session.run("1").reset


def test_a_crash_resets_and_says_so_once(session):
    crashed = session.run("lost = 1; print('so far'); import os; os._exit(7)")
    assert crashed.reset and crashed.stdout == "so far\n" and "exit code 7" in crashed.error
    after = session.run("lost")
    assert "NameError" in after.error and not after.reset


def test_a_resumed_session_says_so_and_a_timeout_ends_stubborn_code():
    write_settings("[python]\ntimeoutMs = 400\ngrace_ms = 50")
    with PythonSession() as session:
        session.mark_reset()
        first = session.run(OWN_PID)
        assert first.reset and "namespace was reset" in first.stderr
        late = session.run("import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); print('so far'); 9**9**9")
        assert late.reset and late.stdout == "so far\n" and "time limit of 0.4 s" in late.error
        assert ended(int(first.result))
    with pytest.raises(PorismError, match="closed"):
        session.run("1")


def test_the_process_dies_with_a_killed_parent():
    script = (
        "from porism.sandbox import PythonSession\n"
        f"session = PythonSession(); print(session.run({OWN_PID!r}).result, flush=True); session.run('9**9**9')"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        try:
            pid = int(parent.stdout.readline())
            wait_for(busy(pid))
        finally:
            parent.kill()
    wait_for(lambda: ended(pid))


def test_a_python_that_cannot_serve_is_named_at_the_first_call(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    bare = tmp_path / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    for executable, reason in [(bare, "No module named 'mpmath'"), (tmp_path / "absent", "was not found")]:
        session = PythonSession(PythonSettings(executable=str(executable)))
        with session, pytest.raises(BadInput, match=reason):
            session.run("1")


def test_the_current_folder_cannot_supply_the_python(tmp_path, monkeypatch):
    (tmp_path / "python").touch(0o755)
    monkeypatch.chdir(tmp_path)
    with PythonSession(PythonSettings(executable="./python")) as session, pytest.raises(BadInput, match="full path"):
        session.run("1")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("maxOutputChars = 1023", "max_output_chars"),
        ("timeout_ms = 0", "timeout_ms"),
        ("graceMs = 2147483648", "grace_ms"),
        ("timeout_ms = true", "timeout_ms"),
        ("timeout = 5", "Did you mean 'timeout_ms'"),
        ("timeout_ms = 5\ntimeoutMs = 6", "keep only one"),
    ],
)
def test_bad_settings_are_named(line, message):
    write_settings(f"[python]\n{line}")
    with pytest.raises(BadInput, match=message):
        user_settings()
