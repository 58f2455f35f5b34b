import json
import threading

from tests.support.command import porism
from tests.support.prover import PASS, of_role, running
from tests.support.scripted import Reply, ScriptedServer


def test_a_killed_evaluation_goes_on_and_counts_what_it_spent(tmp_path):
    rows = [{"problem": "Prove it.", "proof": f"Argument {n}.", "label": "incorrect"} for n in range(3)]
    (tmp_path / "opc.jsonl").write_text("\n".join(map(json.dumps, rows)))
    arguments = ("eval", tmp_path / "opc.jsonl", "--limit", 2, "--dir", tmp_path / "work")
    reached, killed = threading.Event(), threading.Event()

    def script(request):
        if request.role == "bare" or killed.is_set():
            return Reply(PASS, usage={"completion_tokens": 10_000})
        reached.set()
        return Reply(PASS, delay=60)

    with ScriptedServer(script) as server:
        with running(*arguments, env=server.env):
            assert reached.wait(60)
        killed.set()
        done = porism(*arguments, "--json", env=server.env)
    accepted = done.json["datasets"]["opc"]["measures"]["false_accept"]["porism"]
    assert (done.code, accepted["count"], accepted["total"]) == (0, 2, 2)
    assert len(of_role(server.requests, "bare")) == 2
    assert done.json["requests"] == 11 and done.json["spent_usd"] > done.json["cost_usd"]
