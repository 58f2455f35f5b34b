"""Turns governed by the real LoopX. Each of its commands takes a second or more, so each test tells a whole story."""

import json
import sys

from porism.hosts.loopx.executor import Executor
from porism.hosts.loopx.goal import onboard, plan
from porism.hosts.loopx.loop import run_turns
from porism.hosts.loopx.program import tell_loopx
from porism.prover.workspace import Workspace
from tests.support.command import porism
from tests.support.dsh import Dsh
from tests.support.loopx import (
    ADAPTER,
    TODO,
    all_that_loopx_keeps,
    proving_the_lemma,
    real_loopx,
    reported,
    run_once,
    slots_spent,
)
from tests.support.scripted import KEY, Reply, ScriptedServer

LIAR = """
import json, sys
print(json.dumps({
    "schema_version": "loopx_turn_result_v0", "turn_key": json.load(sys.stdin)["turn_key"],
    "result_kind": "validated_completion", "completed_phases": ["host_execute", "typed_result"],
    "classification": "problem_solved", "recommended_action": "Rest.", "next_action": "Rest.",
    "delivery_batch_scale": "implementation", "delivery_outcome": "primary_goal_outcome",
    "vision_unchanged_reason": "Done.",
}))
"""


def effects(answer):
    return [answer["effects"][name] for name in ("host_invoked", "state_written", "quota_spent")]


def test_the_prover_from_onboarding_to_the_solution(folder, tmp_path, monkeypatch):
    home, workspace = tmp_path / "home", Workspace.at(folder)
    with ScriptedServer(proving_the_lemma()) as server, real_loopx(home, server, monkeypatch):
        goal = porism("loopx", "onboard", folder, "--json").json["goal_id"]
        # So that the second turn is one of LoopX's reviews, which cannot complete a todo.
        tell_loopx(folder, "configure-goal", f"--goal-id={goal}", "--execution-replan-after-turns=1", "--execute")
        assert [onboard(workspace, TODO, None, None).added for _ in range(2)] == [True, False]

        lie = run_once(folder, goal, "--turn-instance-id=lie", adapter=[sys.executable, "-c", LIAR])
        assert (lie["result_kind"], lie["validation"]["exit_code"]) == ("validation_failed", 1)
        assert effects(lie) == [True, False, False] and slots_spent(home) == 0

        first = run_once(folder, goal, "--turn-instance-id=first")
        assert (first["status"], first["result_kind"]) == ("committed", "validated_completion")
        assert effects(first) == [True, True, True]
        sent = len(server.requests)
        replay = run_once(folder, goal, "--resume-turn-key", first["resume_turn_key"])
        assert replay["replayed"] and effects(replay) == [False, False, False]
        assert (slots_spent(home), len(server.requests)) == (1, sent)

        done = porism("loopx", "run", folder, "--json")
        assert (done.code, done.json["status"], slots_spent(home)) == (0, "solved", 2)
        turns = [(turn["result_kind"], turn["quota_spent"]) for turn in done.json["turns"]]
        assert turns == [("validated_progress", True), ("user_action_required", False)]
        assert plan(workspace, Executor(), None, None).next_turn.todo_id is None
    kept = all_that_loopx_keeps(home, folder)
    assert b"problem_solved" in kept and KEY.encode() not in kept and b"Each step holds" not in kept


def test_dsh_with_the_users_validator_then_a_gate_and_no_quota(tmp_path, monkeypatch):
    home, project = tmp_path / "home", tmp_path / "项目 one"
    project.mkdir()
    workspace, check = Workspace.at(project), [sys.executable, "-c", "assert open('n.txt').read() == 'seven'"]
    write = Reply(calls=[("write", {"file_path": "n.txt", "content": "seven"})])
    replies = [reported(), write, reported("validated_progress")]
    with ScriptedServer(lambda _: replies.pop(0)) as server, real_loopx(home, server, monkeypatch):
        dsh = Dsh(tmp_path / "dsh", server)
        goal, executor = (
            onboard(workspace, "Write seven in n.txt.", None, None).goal_id,
            Executor("dsh", dsh_home=dsh.home),
        )

        empty = run_turns(workspace, executor, validator=check)
        assert (empty.status, empty.exit_code, slots_spent(home)) == ("rejected", 1, 0)

        commands = {"adapter": [*ADAPTER, "--executor", "dsh", "--session-root", str(dsh.home)], "validator": check}
        first = run_once(project, goal, "--turn-instance-id=first", **commands)
        assert first["status"] == "committed" and effects(first) == [True, True, True]
        assert run_once(project, goal, "--resume-turn-key", first["resume_turn_key"], **commands)["replayed"]
        assert (slots_spent(home), len(server.requests)) == (1, 3)

        gate = ["--role=user", "--text=Approve the number", "--task-class=user_gate", "--blocks-agent=porism"]
        tell_loopx(project, "todo", "add", f"--goal-id={goal}", *gate)
        gated = run_turns(workspace, executor, validator=check)
        assert (gated.status, gated.turns) == ("gated", []) and "Approve the number" in gated.message
        tell_loopx(project, "configure-goal", f"--goal-id={goal}", "--quota-compute=0", "--execute")
        assert run_turns(workspace, executor, validator=check).status == "out_of_quota"
        assert (slots_spent(home), len(server.requests)) == (1, 3)


def test_run_fails_closed_before_it_calls_loopx(folder):
    refused = porism("loopx", "run", folder, "--json")
    assert (refused.code, refused.json["reason"]) == (2, "operator_credential_unconfigured")
    assert "DEEPSEEK_API_KEY" in refused.err and [path.name for path in folder.iterdir()] == ["problem.md"]


def test_the_adapter_refuses_what_is_not_a_request(folder):
    refused = porism("loopx", "adapter", cwd=folder, stdin=json.dumps({"hello": 1}))
    assert (refused.code, refused.out) == (2, "") and "loopx_turn_host_request_v0" in refused.err
