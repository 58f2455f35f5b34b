"""The child process: started only when needed, bounded, and never left behind."""

import asyncio
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from porism.exact.engine import Decision, decide, decide_async

ENDLESS = "For all real a, b, c, d, (a+b+c+d)^{150} (a^2-b^2)^{50} = (a+b+c+d)^{150} (a-b)^{50} (a+b)^{50}."


def python(code, **options):
    return subprocess.Popen([sys.executable, "-c", f"from porism.exact.engine import *\n{code}"], text=True, **options)


def test_a_decision_survives_json():
    decision = decide("For all integers n, n^2 > 0.")
    assert decision.counterexample == {"n": "0"}
    assert Decision.from_json(json.loads(json.dumps(decision.to_json())) | {"later": 1}) == decision


def test_prose_needs_no_child_and_no_sympy():
    code = (
        "import sys, psutil; print(decide('Every finite group of prime order is cyclic.').verdict,"
        "psutil.Process().children(), {'sympy', 'z3'} & set(sys.modules))"
    )
    assert python(code, stdout=subprocess.PIPE).communicate()[0] == "unknown [] set()\n"


def test_running_out_of_time_is_unknown_and_the_engine_recovers():
    decision = decide(ENDLESS, seconds=0.5)
    assert (decision.verdict, "time limit" in decision.reason) == ("unknown", True)
    assert decide("1 + 1 = 2").verdict == "proved"


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda n: decide(f"Compute {n}^2.").answer, range(8)))
    assert answers == [f"${n * n}$" for n in range(8)]


def test_cancelling_ends_the_work():
    async def cancelled():
        await asyncio.wait_for(decide_async(ENDLESS, seconds=3000), 0.3)

    # asyncio.run waits for its threads, so work that went on would hang here.
    with pytest.raises(TimeoutError):
        asyncio.run(cancelled())


def test_the_child_has_no_keys_and_dies_with_its_parent(monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "secret")
    with python(
        f"decide('1 = 1'); print(flush=True); decide({ENDLESS!r}, seconds=60)", stdout=subprocess.PIPE
    ) as parent:
        parent.stdout.readline()
        child = psutil.Process(parent.pid).children(recursive=True)[-1]
        environment = child.environ()
        parent.kill()
    assert "DEEPSEEK_API_KEY" not in environment
    for _ in range(300):
        try:
            if child.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.1)
    child.kill()
    pytest.fail("The child outlived its parent.")


def test_starting_the_child_is_not_counted(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import time; time.sleep(3.1)")
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); print(decide('1 + 1 = 2', seconds=3).verdict)"
    assert python(code, stdout=subprocess.PIPE).communicate()[0] == "proved\n"


def test_a_refutation_that_rests_on_an_assumption_is_a_doubt():
    decision = decide("x^2 >= x")
    assert decision.verdict == "unknown" and "x = 1/2" in decision.doubts[0]
    assert Decision.from_json(json.loads(json.dumps(decision.to_json()))) == decision
