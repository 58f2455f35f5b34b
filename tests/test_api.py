import asyncio

import pytest

import porism
from tests.support.prover import FAIL, THEOREM, cast, make_workspace, serving


def test_the_api_works_inside_a_running_event_loop(tmp_path):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/Trees.md").write_text("A tree is a connected graph without cycles.")

    async def notebook_cell():
        with serving(cast()):
            solved = porism.solve(
                make_workspace(tmp_path / "work"), max_cost=1, max_time="5m", vault=tmp_path / "vault"
            )
        with serving(cast(verifier_stepwise=FAIL)):
            checked = porism.check("It is obvious.", statement=THEOREM)
        with porism.Vault(tmp_path / "vault") as vault:
            found = vault.recall("connected graph")
        return solved, checked, found, porism.decide("For all real x, x^2 >= 0.")

    solved, checked, found, decided = asyncio.run(notebook_cell())
    assert (solved.status, solved.answer, solved.spending["max_cost"]) == ("solved", THEOREM, 1)
    assert (checked.verdict, found.matches[0].path, decided.verdict) == ("fail", "Trees.md", "proved")


def test_bad_input_raises_a_porism_error(tmp_path):
    with pytest.raises(porism.PorismError, match=r"no problem\.md"):
        porism.solve(tmp_path)
